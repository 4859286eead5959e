"""Requests to learn and to forget. Making one needs no store, so it can be done anywhere."""

from typing import Self

from msgspec import Struct, msgpack

from hamsift.errors import InputError
from hamsift.features.scheme import Packed
from hamsift.message import Label, Message, content_digest, digest, read_message
from hamsift.store import Lesson

Input = str | bytes | Message
"""Plain text, raw mail, or either of them already read."""

MAX_NAME_CHARS = 256


class Learn(Struct, tag=True, array_like=True, frozen=True, gc=False):
    message: Message
    label: Label
    digest: str
    content_digest: str
    """The same as `digest`, unless the message was given as raw mail."""
    id: str | None = None
    user: str | None = None
    interface: str = ""
    features: Packed | None = None
    """For a lesson without text. `message` is then empty."""

    @classmethod
    def of(
        cls,
        message: Input,
        label: str,
        id: str | None = None,
        user: str | None = None,
        interface: str = "",
    ) -> Self:
        """Reads the message, and checks the rest."""
        content, identity, of_content = _identified(message)
        id, user = checked_name(id), checked_name(user)
        return cls(content, checked_label(label), identity, of_content, id, user, interface)

    @classmethod
    def again(cls, lesson: Lesson) -> Self:
        """The request that would teach another store this lesson."""
        return cls(**{name: getattr(lesson, name) for name in cls.__struct_fields__})


class Forget(Struct, tag=True, array_like=True, frozen=True, gc=False):
    key: str
    """The id of a lesson, or the digest of a message."""
    user: str | None = None
    content_digest: str = ""

    @classmethod
    def of(
        cls, message: Input | None = None, id: str | None = None, user: str | None = None
    ) -> Self:
        if message is not None and id is None:
            _, key, of_content = _identified(message)
            return cls(key, checked_name(user), of_content)
        if message is None and (name := checked_name(id)):
            return cls(name, checked_name(user))
        raise InputError("give either a message or an id")


Request = Learn | Forget


def _identified(message: Input) -> tuple[Message, str, str]:
    """The message as it will be stored, its digest, and the digest of its content."""
    if isinstance(message, Message):
        content = _storable(message)
        identity = content_digest(content)
        return content, identity, identity
    content, identity = read_message(message), digest(message)
    if not isinstance(message, str):
        return content, identity, content_digest(content)
    if message.isascii() or (text := message.encode(errors="replace").decode()) == message:
        return content, identity, identity
    return Message(text), identity, digest(text)  # A lone surrogate cannot be stored.


def _storable(message: Message) -> Message:
    """One made by the caller may hold anything, and a store must be able to read it back."""
    try:
        return msgpack.decode(msgpack.encode(message), type=Message)
    except (TypeError, ValueError) as error:
        raise InputError(f"the message cannot be stored: {error}") from None


def checked_label(label: object) -> Label:
    if label in ("spam", "SPAM"):
        return "spam"
    if label in ("ham", "HAM"):
        return "ham"
    raise InputError(f"the label must be 'spam' or 'ham', not {label!r:.40}")


def checked_name(name: object) -> str | None:
    if name is None:
        return None
    if isinstance(name, str) and 0 < len(name) <= MAX_NAME_CHARS and name.isprintable():
        return name
    raise InputError(f"an id or a user must be 1 to {MAX_NAME_CHARS} printable characters")
