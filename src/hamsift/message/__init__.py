"""Reads plain text and raw mail into a Message, and gives each its identity."""

from hamsift.message.content import Label, Message
from hamsift.message.limits import MAX_MESSAGE_BYTES
from hamsift.message.reading import content_digest, digest, looks_like_mail, read_message

__all__ = [
    "MAX_MESSAGE_BYTES",
    "Label",
    "Message",
    "content_digest",
    "digest",
    "looks_like_mail",
    "read_message",
]
