"""Learns a stream of labelled messages, in batches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import structs

from hamsift.errors import InputError, StoreError
from hamsift.filter.publishing import is_newer
from hamsift.filter.rebuilding import rebuild, rebuild_layers
from hamsift.filter.reports import Tally
from hamsift.filter.requests import Input, Learn, checked_label, checked_name
from hamsift.filter.writer import Writer
from hamsift.plumbing.batches import batched
from hamsift.store.entries import lasts, text_size

Pairs = Iterable[tuple[Input, str] | Learn]

BATCH_LESSONS = 4000
BATCH_CHARS = 8 << 20


def import_lessons(writer: Writer, pairs: Pairs, user: str | None) -> Tally:
    """Ends by mixing the labels in each of its layers whose lessons have come sorted."""
    replica = writer.replica
    replica.refresh()
    writer.upkeep.note_teaching()
    model, tally, repeats = replica.follower.model, Tally(), _Repeats()
    # With one layer, a model that is sure to be rebuilt need not learn the batches as they come.
    may_skip = not (model.settings.per_user or is_newer(replica.follower.state))
    foreseen, users = model.shared.history.copy(), set()
    try:
        for batch in _batches(_requests(pairs, user)):
            teaching, state = writer.commit(batch, copies=list(map(repeats.count, batch)))
            for request, effect in zip(batch, teaching.effects, strict=True):
                tally.count(request.label, effect)
                users.add(request.user if model.settings.per_user else None)
            for lesson in filter(lasts, teaching.edit.appended):
                foreseen.meet(lesson.label == "spam", model.kind.longest_run)
            if not (may_skip and foreseen.is_sorted):
                replica.absorb(state, teaching.edit.appended)
    except Exception:
        with suppress(StoreError):
            replica.refresh()
        raise
    if users and may_skip and foreseen.is_sorted:
        replica.take_over(rebuild(replica.store, {}))
    else:
        rebuild_layers(replica, lambda current: current.sorted_layers() & users)
    writer.upkeep.note_erasing(forgot=False)
    return tally


def _batches(requests: Iterable[Learn]) -> Iterator[list[Learn]]:
    """Groups of a size that is worth one commit."""
    return batched(
        requests, BATCH_LESSONS, size=lambda it: text_size(it.message), full_size=BATCH_CHARS
    )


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
