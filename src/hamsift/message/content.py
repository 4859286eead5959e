"""What is kept of a mail or text: all that features are made from, and all that a lesson stores."""

from typing import Literal

from msgspec import Struct

Label = Literal["spam", "ham"]


class Message(Struct, frozen=True, omit_defaults=True, gc=False):
    """The readable content of a message. Stores keep these fields by name."""

    text: str = ""
    """What a reader sees: of two alternatives, the HTML one. Then the text of attached files."""
    subject: str = ""
    """Decoded, without the tags of other filters."""
    headers: tuple[tuple[str, str], ...] = ()
    """The allow-listed headers, as lower-case name and decoded value."""
    links: tuple[str, ...] = ()
    """The distinct targets of HTML links and images."""
    attachments: tuple[tuple[str, str], ...] = ()
    """File name and media type."""
    unseen: str = ""
    """Text that a reader is not shown: hidden HTML, and the alternatives not chosen."""
    structure: tuple[str, ...] = ()
    """Distinct facts of construction: media types, charsets, encodings, defects, bounds reached."""
    shown_links: tuple[tuple[str, str], ...] = ()
    """The text and target of HTML links whose text could be an address."""
    authentication: tuple[tuple[str, str, str], ...] = ()
    """From Authentication-Results, newest first: the server's authserv-id, method and result."""
