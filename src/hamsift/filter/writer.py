"""The way that every lesson takes: decide on an edit, have the store append it, and follow."""

from collections.abc import Callable, Mapping, Sequence

from hamsift.filter.replica import Replica
from hamsift.filter.reports import Learned
from hamsift.filter.requests import Forget, Learn, Request
from hamsift.filter.teaching import Effect, Teaching, Terms
from hamsift.filter.upkeep import Upkeep
from hamsift.store import State
from hamsift.store.indexing import complete_index
from hamsift.store.protocol import Move


class Writer:
    def __init__(self, replica: Replica, upkeep: Upkeep) -> None:
        self.replica = replica
        self.upkeep = upkeep
        self.interface = "library"
        """Recorded in each lesson whose request names none."""

    def learn(self, request: Learn) -> Learned:
        self.replica.refresh()
        [before] = self.replica.scorer.score_many([request.message], request.user)
        [effect] = self._carry_out([request], {})
        [after] = self.replica.scorer.score_many([request.message], request.user)
        return Learned(effect.id, effect.previous_label, before, after)

    def teach(self, requests: Sequence[Request], moves: Mapping[str, Move]) -> list[Effect]:
        self.replica.refresh()
        return self._carry_out(requests, moves)

    def commit(
        self,
        requests: Sequence[Request],
        *,
        copies: Sequence[int] = (),
        moves: Mapping[str, Move] = {},
        misjudges: Callable[[Learn], bool] = lambda _: False,
    ) -> tuple[Teaching, State]:
        """If the store changes under the decision, it is made anew. The model is left behind."""
        replica, store = self.replica, self.replica.store
        with replica.writing:
            while True:
                follower = replica.follower
                terms = Terms(replica.scorer.settings, self.interface, misjudges)
                teaching = Teaching(store, terms, requests, copies)
                teaching.edit.moves |= moves
                basis = teaching.edit.basis
                is_another_log = basis.generation != follower.state.generation
                if is_another_log or basis.settings_number > follower.number:
                    replica.refresh()
                elif not basis.indexed:
                    complete_index(store)
                elif state := store.commit(teaching.edit):
                    return teaching, state

    def _carry_out(self, requests: Sequence[Request], moves: Mapping[str, Move]) -> list[Effect]:
        with self.replica.writing:
            teaching, state = self.commit(requests, moves=moves, misjudges=self._misjudges)
            self.replica.absorb(state, teaching.edit.appended)
        self.upkeep.note_teaching()
        if teaching.edit.erased:
            self.upkeep.note_erasing(forgot=isinstance(requests[-1], Forget))
        return teaching.effects

    def _misjudges(self, request: Learn) -> bool:
        return not request.features and self.replica.scorer.would_gain_from(
            request.message, request.label, request.user
        )
