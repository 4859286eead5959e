"""Learns a stream of labelled messages, in batches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import structs

from hamsift.errors import InputError, StoreError, UnavailableError
from hamsift.filter.publishing import LOCK_SECONDS, is_newer
from hamsift.filter.replica import Replica
from hamsift.filter.reports import Tally
from hamsift.filter.requests import Input, Learn, checked_label, checked_name
from hamsift.model.model import Model
from hamsift.plumbing.batches import batched
from hamsift.store import Lesson

Pairs = Iterable[tuple[Input, str] | Learn]

BATCH_LESSONS = 4000
BATCH_CHARS = 8 << 20


def import_lessons(replica: Replica, pairs: Pairs, user: str | None, interface: str) -> Tally:
    """Ends by mixing the labels in each of its layers whose lessons have come sorted."""
    replica.refresh()
    model, tally, repeats = replica.follower.model, Tally(), _Repeats()
    # With one layer, a model that is sure to be rebuilt need not learn the batches as they come.
    may_skip = not (model.settings.per_user or is_newer(replica.follower.state))
    history, teachers = model.shared.history.copy(), set()
    try:
        for batch in batched(
            _requests(pairs, user), BATCH_LESSONS, size=_size, full_size=BATCH_CHARS
        ):
            teaching, state = replica.commit(
                batch, interface, copies=list(map(repeats.count, batch))
            )
            for request, effect in zip(batch, teaching.effects, strict=True):
                tally.count(request.label, effect)
                teachers.add(request.user if model.settings.per_user else None)
            for entry in teaching.edit.appended:
                if isinstance(entry, Lesson):
                    history.meet(entry.label == "spam", model.kind.longest_run)
            if not (may_skip and history.is_sorted):
                replica.absorb(teaching, state)
    except Exception:
        with suppress(StoreError):
            replica.refresh()
        raise
    if teachers and may_skip and history.is_sorted:
        replica.rebuild({})
    elif not replica.relearn(lambda current: _sorted(current, teachers), LOCK_SECONDS):
        raise UnavailableError("the lessons are stored, but not yet mixed: import them again")
    return tally


def _sorted(model: Model, users: set[str | None]) -> set[str | None]:
    return {user for user, layer in model.layers() if user in users and layer.history.is_sorted}


def _size(request: Learn) -> int:
    return len(request.message.text) + len(request.message.unseen)


def _requests(pairs: Pairs, user: str | None) -> Iterator[Learn]:
    if isinstance(pairs, Sequence):  # Then a bad label can be refused before anything is stored.
        for pair in pairs:
            checked_label(pair.label if isinstance(pair, Learn) else _split(pair)[1])
    for pair in pairs:
        if not isinstance(pair, Learn):
            yield Learn.of(*_split(pair), None, user)
        elif user is None or pair.user:
            yield pair
        else:
            yield structs.replace(pair, user=checked_name(user))


def _split(pair: tuple[Input, str]) -> tuple[Input, str]:
    try:
        message, label = pair
    except (TypeError, ValueError):
        raise InputError("give (message, label) pairs") from None
    return message, label


class _Repeats:
    """Numbers the repeats of a row. Each counts, but a second import finds them all known."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}  # Positive for spam and negative for ham.

    def count(self, request: Learn) -> int:
        """A new label starts over."""
        key = hash((request.digest, request.id, request.user))
        sign = 1 if request.label == "spam" else -1
        copy = max(sign * self._counts.get(key, 0), 0) + 1
        self._counts[key] = sign * copy
        return copy
