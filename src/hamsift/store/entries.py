"""The entries of a store's log. Applying them in order of their numbers gives the model."""

from typing import Annotated, Any, TypeGuard

from msgspec import Meta, Struct

from hamsift.features.scheme import Packed
from hamsift.message import Label, Message

Probability = Annotated[float, Meta(gt=0, lt=1)]
NO_TEXT = Message()


class Lesson(Struct, tag="lesson", omit_defaults=True, gc=False):
    """A labelled message: its text, or only its features. It lasts until it is forgotten."""

    id: str
    digest: str
    """The identity of the mail or text, as it was given."""
    label: Label
    message: Message
    time: float
    user: str | None = None
    """Whose layer learns it; None for the shared one."""
    copy: int = 1
    """Which repeat of a row this is; or 0, for a lesson given again that only takes a step."""
    threshold: Probability = 0.5
    """Of the filter that was taught. The model leaves the message on the right side of it."""
    number: int = 0
    content_digest: str = ""
    """The identity of `message`, by which it is found when only that is given."""
    teacher: str | None = None
    interface: str = ""
    """How it came: library, cli, http, spamd, sync or kafka. Empty if that is not known."""
    features: Packed | None = None
    """If these are here, `message` is empty."""
    forgotten: bool = False
    """Whether this only stands in for an erased lesson, for a process that has yet to reach it."""
    had_no_text: bool = False
    """Of a stand-in: whether its features are the very ones that the lesson was stored with."""

    @property
    def adds_counts(self) -> bool:
        return self.copy > 0

    @property
    def names(self) -> tuple[str, ...]:
        """What a store finds it by."""
        if self.forgotten:
            return ()
        name = name_of(self.id, self.user)
        if self.copy == 1:
            keys = dict.fromkeys(filter(None, (self.id, self.digest, self.content_digest)))
            names = [name_of(key, self.user) for key in keys]
        else:
            names = (
                [sequel_of(name), sequel_of(name, self.copy)] if self.copy else [sequel_of(name)]
            )
        return (*names, taught_by(self.teacher)) if self.teacher else tuple(names)

    def stand_in(self, features: Packed) -> "Lesson":
        """All that learning it or taking it back needs, and nothing of its text or its origin."""
        return Lesson(
            id="",
            digest="",
            label=self.label,
            message=NO_TEXT,
            time=0,
            user=self.user,
            copy=self.copy,
            threshold=self.threshold,
            number=self.number,
            features=features,
            forgotten=True,
            had_no_text=self.features is not None,
        )


class Retraction(Struct, tag="retraction", omit_defaults=True, gc=False):
    """Takes a lesson back."""

    lesson: Lesson | None = None
    """Its stand-in. Without one, the model must be learned again from the other lessons."""
    continues: bool = False
    """Whether a lesson comes next, as in a change of label. Readers then see both or neither."""
    number: int = 0


class SettingsChange(Struct, tag="settings", omit_defaults=True, gc=False):
    values: dict[str, Any]
    """Only those that change, so that two changes at once both hold."""
    number: int = 0


class Damaged(Struct, gc=False):
    """What a store gives in place of an entry that it cannot read."""

    number: int


Written = Lesson | Retraction | SettingsChange
Entry = Written | Damaged


def lasts(entry: Entry) -> TypeGuard[Lesson]:
    """Only lessons do. The other entries are dropped once a checkpoint holds them."""
    return isinstance(entry, Lesson) and not entry.forgotten


def text_size(message: Message) -> int:
    """Roughly what it takes to store."""
    return len(message.text) + len(message.unseen)


# The separators are control characters, which no id or user may hold.


def name_of(key: str, user: str | None) -> str:
    """An id or a digest, within its layer."""
    return key if user is None else f"{key}\x1f{user}"


def sequel_of(name: str, copy: int | str = "") -> str:
    """The name of one later copy of a lesson, or the name that all its later entries share."""
    return f"{name}\x1e{copy}"


def taught_by(teacher: str) -> str:
    return f"\x1d{teacher}"
