"""What decides which features a message has, and the form in which features are stored."""

from msgspec import Struct

FEATURES_VERSION = 2
"""Raised when features are added or dropped. A key never changes its meaning."""

TOKENIZERS = ("standard", "whitespace")


class Scheme(Struct, frozen=True, gc=False):
    tokenizer: str = "standard"
    distinct: bool = True
    """Whether a feature counts once in a message, however often it occurs."""
    whole: bool = True
    """Whether the content as a whole is a feature too."""
    version: int = FEATURES_VERSION
    authserv_id: str = ""
    """The mail server whose word counts that a sender passed its checks."""


class Packed(Struct, frozen=True, omit_defaults=True, gc=False):
    """Features without their words: the keys that a lesson teaches, eight bytes each."""

    scheme: Scheme
    content: bytes = b""
    envelope: bytes = b""
    sender: int = 0
