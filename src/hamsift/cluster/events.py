"""The JSON that travels on Kafka. Other programs write it too: docs/events.md is its contract."""

from typing import Final, Literal, TypeVar

from msgspec import DecodeError, Struct, json, structs

from hamsift.errors import InputError
from hamsift.features.scheme import Packed
from hamsift.filter import Forget, Learn
from hamsift.filter.requests import checked_name
from hamsift.message import Label, Message

Decoded = TypeVar("Decoded")

VERSION: Final = 2


class Carrier(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A record that holds a message: plain text, or raw mail, which JSON carries in base64."""

    text: str | None = None
    mail: bytes | None = None
    user: str | None = None

    def message(self) -> str | bytes:
        if self.mail is None and self.text is not None:
            return self.text
        if self.text is None and self.mail is not None:
            return self.mail
        raise InputError("expected exactly one of `text` and `mail`")


# Unknown fields are refused: a misspelt `user` would otherwise teach everybody's model.
class LearnEvent(Carrier, tag_field="action", tag="learn", forbid_unknown_fields=True):
    version: Literal[1, 2]
    label: Label
    interface: str = "kafka"
    read: Message | None = None
    """What was read of a mail, in place of the mail."""
    features: Packed | None = None
    """For a lesson without text."""
    digest: str | None = None
    """Goes with `read` or `features`: the identity of the message that they came from."""


class ForgetEvent(
    Struct, tag_field="action", tag="forget", forbid_unknown_fields=True, omit_defaults=True
):
    version: Literal[1, 2]
    user: str | None = None


_carrier = json.Decoder(Carrier)
_feedback: json.Decoder[LearnEvent | ForgetEvent] = json.Decoder(LearnEvent | ForgetEvent)


def _decode(decoder: json.Decoder[Decoded], value: bytes | None) -> Decoded:
    try:
        return decoder.decode(value or b"")
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"the value is not the JSON expected: {error}") from error


def record_of(request: Learn | Forget) -> tuple[str, bytes]:
    """A key and a value. Attachments were never read, so they stay off Kafka."""
    if isinstance(request, Forget):
        return request.key, json.encode(ForgetEvent(VERSION, request.user))
    event = LearnEvent(VERSION, request.label, request.interface or "kafka", user=request.user)
    if request.features:
        event.features, event.digest = request.features, request.digest
    elif request.digest == request.content_digest and request.message == Message(
        request.message.text
    ):
        event.text = request.message.text
    else:
        event.read, event.digest = request.message, request.digest
    return request.id or request.digest, json.encode(event)


def read_feedback(key: bytes | None, value: bytes | None) -> Learn | Forget:
    event = _decode(_feedback, value)
    if not key:
        raise InputError("the record has no key: it must be the lesson's id")
    id = key.decode(errors="surrogateescape")  # Bytes that are not UTF-8 fail as unprintable.
    if isinstance(event, ForgetEvent):
        return Forget.of(id=id, user=event.user)
    request = _request(event, id)
    # One that came without an id also corrects lessons that have one.
    return structs.replace(request, id=None) if id == request.digest else request


def _request(event: LearnEvent, id: str) -> Learn:
    forms = event.text, event.mail, event.read, event.features
    if sum(form is not None for form in forms) != 1:
        raise InputError("expected exactly one of `text`, `mail`, `read` and `features`")
    is_raw = event.read is None and event.features is None
    if is_raw != (event.digest is None):
        raise InputError("expected a `digest` with `read` or `features`, and only with those")
    message = event.message() if is_raw else event.read or Message()
    request = Learn.of(message, event.label, id, event.user, checked_name(event.interface) or "")
    if digest := checked_name(event.digest):
        of_content = digest if event.features else request.content_digest
        return structs.replace(
            request, digest=digest, content_digest=of_content, features=event.features
        )
    return request


def read_carrier(value: bytes) -> tuple[str | bytes, str | None]:
    carrier = _decode(_carrier, value)
    return carrier.message(), carrier.user
