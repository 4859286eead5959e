"""Which parts of a message are read, how far, and in which forms: see docs/how-it-works.md."""

from collections.abc import Callable

from msgspec import Struct

from hamsift.features.disguises import undisguised
from hamsift.features.links import unwrapped
from hamsift.message import Message

ALL = 1 << 20
SCANT_CHARS = 100
MOST_LINKS = 30


class Reach(Struct, frozen=True):
    """How many characters of a field are read, and how many of its tokens give each form."""

    chars: int
    words: int = ALL
    pairs: int = 0
    stems: int = 0
    """The first letters of a long word; the first digits and the length of a number."""
    chunks: int = 0
    """Tokens with no space between them, as in an address."""
    marks: bool = True
    """Whether punctuation counts as words do. If not, pairs reach over it."""
    summary: bool = False
    """The length, the first and last word, and how many tokens have capitals or digits."""


class Field(Struct, frozen=True):
    """A family of features. Those of fields with different prefixes never meet."""

    prefix: str
    reach: Reach
    text_of: Callable[[Message], str]


def _unseen(message: Message) -> str:
    """Beside a text that is not scant, hidden text is a repeat, or padding."""
    return message.unseen if len(message.text) < SCANT_CHARS else ""


def _subject(message: Message) -> str:
    return undisguised(message.subject)


def _links(message: Message) -> str:
    return " ".join(map(unwrapped, message.links[:MOST_LINKS]))


def _attachments(message: Message) -> str:
    return " ".join(map(" ".join, message.attachments))


class Fields(Struct, frozen=True):
    text: Reach = Reach(1200, pairs=ALL, stems=100, summary=True)
    ending: Reach = Reach(800, pairs=ALL)
    """The end of a long text, where a signature or footer says who is writing."""
    middle: Reach = Reach(30_000, pairs=ALL)
    """What lies between. It is only searched for a passage that is worse than the rest."""
    content: tuple[Field, ...] = (
        Field("", Reach(300), _subject),
        Field("subject:", Reach(300, pairs=ALL, stems=ALL), _subject),
        Field("unseen:", Reach(600, marks=False), _unseen),
        Field("url:", Reach(600, pairs=ALL, marks=False), _links),
        Field("attachment:", Reach(200, marks=False), _attachments),
    )
    envelope: tuple[Field, ...] = (
        Field(
            "mime:", Reach(200, words=0, chunks=ALL), lambda message: " ".join(message.structure)
        ),
    )
    header: Reach = Reach(300, pairs=ALL, chunks=ALL, marks=False)
    """Each header is a field of the envelope, with its name as the prefix."""
    sender_facts: bool = True


FIELDS = Fields()
