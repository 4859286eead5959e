"""The entry points: a str is plain text, and bytes are raw mail."""

from hashlib import sha256

from msgspec import msgpack

from hamsift.errors import InputError, TooLargeError
from hamsift.message.content import Message
from hamsift.message.headers import starts_with_header
from hamsift.message.identity import lasting_content
from hamsift.message.limits import MAX_MESSAGE_BYTES
from hamsift.message.mime import read_mail

_WIDEST_CHARACTER_BYTES = 4
_DIGEST_DIGITS = 32


def read_message(message: str | bytes | Message) -> Message:
    """The readable content of a text or mail. Any bytes within the size limit give some."""
    if isinstance(message, Message):
        return message
    if isinstance(message, str):
        return Message(_checked_text(message))
    return read_mail(_checked_mail(message))


def digest(message: str | bytes) -> str:
    """The identity of a lesson. A mail keeps it through delivery, filtering and filing."""
    if isinstance(message, str):
        content = b"text\n" + _utf8(_checked_text(message))
    else:
        content = b"mail\n" + lasting_content(_checked_mail(message))
    return sha256(content).hexdigest()[:_DIGEST_DIGITS]


def content_digest(message: Message) -> str:
    """The identity of what was read of a message. For plain text, it is the text's `digest`."""
    if message == Message(message.text):
        return digest(message.text)
    # A field at its default is left out, so one that is added to Message changes no identity.
    return sha256(b"read\n" + msgpack.encode(message)).hexdigest()[:_DIGEST_DIGITS]


def looks_like_mail(data: bytes) -> bool:
    """Whether data starts with mail headers, rather than with prose that holds a colon."""
    return starts_with_header(_with_line_feeds(data))


def _checked_text(text: str) -> str:
    if len(text) * _WIDEST_CHARACTER_BYTES > MAX_MESSAGE_BYTES:
        _check_size(len(text))
        _check_size(len(_utf8(text)))
    return text if type(text) is str else str(text)


def _checked_mail(mail: bytes) -> bytes:
    if type(mail) is not bytes:
        if not isinstance(mail, bytes | bytearray | memoryview):
            raise InputError(f"a message is str (text) or bytes (mail), not {type(mail).__name__}")
        mail = bytes(mail)
    _check_size(len(mail))
    return _with_line_feeds(mail)


def _check_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        raise TooLargeError(f"the message is larger than {MAX_MESSAGE_BYTES >> 20} MiB")


def _with_line_feeds(mail: bytes) -> bytes:
    """Mail that was saved with a bare CR after each line gets line ends that the reader knows."""
    return mail if ord("\n") in mail else mail.replace(b"\r", b"\n")


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
