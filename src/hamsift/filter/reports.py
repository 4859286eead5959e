"""What a filter answers when it is taught, or asked about itself."""

from msgspec import Struct

from hamsift.filter.teaching import Effect
from hamsift.message import Label
from hamsift.model.settings import Settings


class Learned(Struct, frozen=True):
    id: str
    previous_label: Label | None
    score_before: float
    score_after: float


class Tally(Struct):
    """The rows of one import, by what became of them."""

    added: int = 0
    relabelled: int = 0
    unchanged: int = 0

    def count(self, label: Label, effect: Effect) -> None:
        if effect.previous_label not in (None, label):
            self.relabelled += 1
        elif effect.changed:
            self.added += 1
        else:
            self.unchanged += 1


class Saved(Struct):
    spam_lessons: int
    ham_lessons: int
    left_out: int
    """Records that are damaged or missing."""


class Status(Settings, frozen=True, kw_only=True):
    """The settings in force, and what the model holds."""

    spam_lessons: int
    ham_lessons: int
    features: int
    table_bytes: int
    model_version: int
    """The number of the last change that the model holds."""
    updated: float
    lag: int
    """Changes that the store is known to have, and the model does not hold yet."""
