"""Labelled messages, read once and then set aside, to be gone through often and in any order."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct

from hamsift.filter import Learn
from hamsift.message import Label
from hamsift.plumbing.spool import Spool
from hamsift.sources import Entry

Labelled = Iterable[tuple[str | bytes, str] | Entry | Learn]


class Example(Struct, frozen=True, gc=False):
    """All that is held in memory of one labelled message."""

    label: Label
    digest: str
    _spool: Spool[tuple[Learn, str]]
    _position: int

    def load(self) -> tuple[Learn, str]:
        """The message as a lesson to be learned, and where the user can find it."""
        return self._spool.get(self._position)


@contextmanager
def set_aside(messages: Labelled) -> Iterator[list[Example]]:
    with Spool(tuple[Learn, str]) as spool:
        examples = []
        for request, place in _read(messages):
            position = spool.add((request, place.encode(errors="replace").decode()))
            examples.append(Example(request.label, request.digest, spool, position))
        yield examples


def _read(messages: Labelled) -> Iterator[tuple[Learn, str]]:
    for position, item in enumerate(messages, 1):
        if isinstance(item, Entry):
            yield Learn.of(item.message, item.label or ""), item.place
        else:
            yield item if isinstance(item, Learn) else Learn.of(*item), f"Message {position:,}"
