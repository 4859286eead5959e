"""What a store does. It keeps a log and a checkpoint, and knows nothing of what they mean."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from msgspec import Struct, field

from hamsift.errors import StoreError, UnavailableError
from hamsift.store.entries import Entry, Lesson, SettingsChange, Written, lasts

FORMAT = 2
PAGE_BYTES = 8 << 20
LOCK_SECONDS = 60
"""The longest that anyone waits for another process."""

Index = Sequence[tuple[str, int]]
"""Names, each with the number of a lesson that has it."""


def new_id() -> str:
    return os.urandom(8).hex()


def new_token() -> str:
    return os.urandom(24).hex()


class CheckpointInfo(Struct, frozen=True):
    """What a store knows of its checkpoint without loading it."""

    number: int
    """Of the last entry that it holds. Up to there, only the lessons are left in the log."""
    build: str
    """Changes with each rebuild. Checkpoints of one build continue one another."""
    versions: tuple[int, int]
    """Of the features and of learning."""


NO_CHECKPOINT = CheckpointInfo(0, "", (0, 0))
"""Older than any process, so the first one that opens the store rebuilds the model."""


class State(Struct, frozen=True):
    """The defaults are right for a store of format 1, which lacks the later fields."""

    settings: dict[str, Any]
    generation: str
    """Changes when the same numbers may come to mean other entries, as after a restore."""
    head: int = 0
    """The number of the last entry. Numbers start at 1 and leave no gaps."""
    updated: float = 0
    checkpoint: CheckpointInfo | None = field(name="model", default=NO_CHECKPOINT)
    """None until one is written: the log is then whole, and the model begins empty."""
    settings_number: int = 0
    """The number of the last change of the settings."""
    lessons: int = 0
    """How many the log should hold."""
    indexed: bool = False
    """Whether the names and the count of lessons are complete. A migration ends by setting it."""
    birth: str = ""
    """An id of its own if the store began empty, rather than from a backup."""

    @property
    def checkpoint_number(self) -> int:
        return self.checkpoint.number if self.checkpoint else 0

    @property
    def build(self) -> str:
        return self.checkpoint.build if self.checkpoint else ""

    @property
    def lineage(self) -> tuple[str, str]:
        """While this stays the same, a model can go on following the log."""
        return self.generation, self.build


class Erasure(Struct, gc=False):
    number: int
    names: Sequence[str]
    stand_in: Lesson | None
    """Takes the lesson's place, unless the checkpoint holds the lesson already."""


class Move(Struct, frozen=True):
    """Progress in a source of feedback: from the position stored, if any, to the next."""

    stored: str | None
    next: str


class Edit(Struct):
    """A decision, and what it rests on. It holds only while all of that is unchanged."""

    basis: State
    seen: dict[str, list[int]] = {}
    """The numbers that were found under each name."""
    erased: list[Erasure] = []
    appended: list[Written] = []
    moves: dict[str, Move] = {}

    @property
    def lessons_gained(self) -> int:
        return sum(map(lasts, self.appended)) - len(self.erased)

    @property
    def new_settings(self) -> dict[str, Any] | None:
        """A change of the settings is the last entry of its edit."""
        if self.appended and isinstance(change := self.appended[-1], SettingsChange):
            return self.basis.settings | change.values
        return None


class Contents(Struct):
    """All that a store holds, on its way from a backup or out of a damaged store."""

    settings: dict[str, Any]
    head: int
    lessons: Iterable[Lesson]
    positions: dict[str, str] = {}
    checkpoint: CheckpointInfo = NO_CHECKPOINT
    pieces: Sequence[memoryview] = ()
    """Of the checkpoint."""
    token: str | None = None


class Remains(Struct):
    """What can still be read of a store that is too damaged to use."""

    lessons: Callable[[], Iterator[Lesson]]
    """In log order, with numbers up to `head`."""
    head: int
    state: State | None
    checkpoint: memoryview | None
    positions: dict[str, str]
    token: str | None = None
    kept_at: str | None = None
    """Where the damaged files now are."""


class MissingStoreError(StoreError):
    pass


class LockedError(UnavailableError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is locked by another process: try again")


class DamagedStoreError(StoreError):
    def __init__(self, name: str, cause: object) -> None:
        advice = "run `hamsift check --repair`, or restore a backup as a new store"
        super().__init__(f"{name} is damaged ({cause}): {advice}")
        self.cause = str(cause)


class Store(Protocol):
    """Safe to use from several threads and several processes at once, and across a fork."""

    name: str
    """For messages. It holds no password."""
    maps_checkpoints: bool
    """Whether all who load a checkpoint share its memory, so that loading a new one pays."""

    def create(self, settings: dict[str, Any]) -> None:
        """Makes an empty store, unless there is one."""

    def state(self) -> State: ...

    def close(self) -> None: ...

    # The log

    def require_log(self) -> None:
        """Raises ConflictError if this is a model without its lessons."""

    def read(self, after: int, limit: int, *, backwards: bool = False) -> tuple[State, list[Entry]]:
        """The next entries, with the state at that same instant.

        Gives at least one if there is one, and fewer than `limit` if they are large.
        """

    def look_up(self, names: Sequence[str]) -> tuple[State, dict[str, list[int]]]:
        """The numbers of the lessons that have each name, in order."""

    def fetch(self, numbers: Sequence[int]) -> Iterator[Entry]:
        """Those of these entries that are still there, in the order given."""

    def commit(self, edit: Edit) -> State | None:
        """Makes an edit, atomically and durably, and numbers what it appends.

        Gives None, and changes nothing, if the generation, the settings or anything that it saw
        has changed. Raises UnavailableError if a position is not where it is moved from.
        """

    def positions(self) -> dict[str, str]: ...

    def token(self) -> str:
        """A secret that is made once and then kept."""

    # The checkpoint

    def locked(self, seconds: float) -> AbstractContextManager[None]:
        """The lock for writing a checkpoint; or LockedError, if it is not free within this time.

        No entry is dropped while someone else holds it.
        """

    def load_checkpoint(self, state: State) -> memoryview | None:
        """The checkpoint of that state, or None if it is gone."""

    def save_checkpoint(
        self, basis: State, checkpoint: CheckpointInfo, pieces: Sequence[memoryview]
    ) -> State | None:
        """Publishes a checkpoint, within `locked`, and drops the entries that it makes needless.

        Gives None, and changes nothing, if the store has left the lineage of `basis` or holds a
        later checkpoint.
        """

    # Looking after it

    def replace(self, contents: Contents, *, overwrite: bool) -> bool:
        """Makes the store, or swaps all that it holds, in one step that begins a generation.

        Gives False, and changes nothing, if it has entries that may not be overwritten.
        """

    def missing(self) -> int:
        """How many fewer lessons the log has than it should."""

    def index(self) -> Iterator[tuple[str, int]]: ...

    def reindex(self, added: Index, removed: Index) -> None: ...

    def recount(self, missing: int) -> None:
        """Marks the index complete, and expects the lessons that are there, and `missing` more."""

    def faults(self) -> list[str]:
        """Damage to the structure that holds the entries."""

    def remains(self) -> AbstractContextManager[Remains]:
        """Stops all use of a damaged store. Within the block, `replace` makes it anew."""
