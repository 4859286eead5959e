"""What requests and replies hold. These types both validate requests and make /openapi.json."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from hamsift.filter.requests import MAX_NAME_CHARS
from hamsift.filter.verdict import Evidence, Summary
from hamsift.message import Label

MAX_BATCH_MESSAGES = 1000
MAX_BATCH_BYTES = 16 << 20

NO_CONTROLS = r"^[^\x00-\x1f\x7f]+"

Name = Annotated[
    str,
    Meta(min_length=1, max_length=MAX_NAME_CHARS),
    # Python's `$` would let a final line break through, and JSON Schema has no `\Z`.
    Meta(pattern=rf"{NO_CONTROLS}\Z", extra_json_schema={"pattern": f"{NO_CONTROLS}$"}),
]
Count = Annotated[int, Meta(ge=1, le=200)]


class Strict(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A misspelt field is refused: ignored, it would change the answer without a word."""


class NoQuery(Strict, frozen=True):
    pass


class UserQuery(Strict, frozen=True):
    user: Name | None = None


class ClassifyQuery(UserQuery, frozen=True):
    explain: bool = False


class FeedbackQuery(UserQuery, frozen=True):
    label: Label | UnsetType = UNSET
    id: Name | None = None


class CountQuery(Strict, frozen=True):
    count: Count = 20


class TopQuery(CountQuery, frozen=True):
    by: Literal["ratio", "information"] = "ratio"


class Text(Strict, frozen=True):
    """A plain-text message."""

    text: str
    user: Name | None = None


class Batch(Strict, frozen=True):
    # The bound is only stated here, since breaking it is a 413 and not a 400.
    messages: Annotated[list[Text], Meta(extra_json_schema={"maxItems": MAX_BATCH_MESSAGES})]


class Feedback(Strict, frozen=True):
    """A plain-text message and its right label. Without an id, its content identifies it."""

    text: str
    label: Label
    id: Name | None = None
    user: Name | None = None


class Explained(Summary):
    """The bias and the weights add up to log_odds."""

    log_odds: float
    threshold: float
    bias: float
    evidence: list[Evidence]


class Reading(Struct):
    """The start of the message, as the filter read it."""

    sender: str
    subject: str
    text: str


class ExplainedReading(Explained):
    message: Reading


class Results(Struct):
    results: list[Summary]


class Forgotten(Struct):
    id: str
    forgotten: Literal[True] = True


class RecentLesson(Struct):
    id: str
    label: Label
    user: str | None
    time: float
    excerpt: str


class RecentLessons(Struct):
    lessons: list[RecentLesson]


class Health(Struct):
    status: Literal["alive", "ready"]


class Problem(Struct):
    error: str
