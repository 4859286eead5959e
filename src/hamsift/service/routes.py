"""The table of routes, which both the dispatcher and /openapi.json are made from."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from hamsift.backend import Queued
from hamsift.filter import Learned, Status
from hamsift.filter.verdict import Summary
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.model.indicators import Indicators
from hamsift.service import schema
from hamsift.service.access import Right
from hamsift.service.api import Api
from hamsift.service.exchange import JSON, MAIL, Request


@dataclass(frozen=True, slots=True)
class Body:
    shape: type
    media_types: tuple[bytes, ...] = (JSON, MAIL)
    limit: int = MAX_MESSAGE_BYTES


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    handler: Callable[[Api, Request], Awaitable[object]]
    right: Right | None
    replies: tuple[type, ...]
    """The shapes of a successful reply; none for plain text."""
    query: type = schema.NoQuery
    body: Body | None = None


ROUTES = (
    Route(
        "POST",
        "/v1/classify",
        Api.classify,
        Right.CLASSIFY,
        (Summary, schema.Explained),
        schema.ClassifyQuery,
        Body(schema.Text),
    ),
    Route(
        "POST",
        "/v1/classify/batch",
        Api.classify_batch,
        Right.CLASSIFY,
        (schema.Results,),
        body=Body(schema.Batch, (JSON,), schema.MAX_BATCH_BYTES),
    ),
    Route(
        "POST",
        "/v1/explain",
        Api.explain,
        Right.CLASSIFY,
        (schema.ExplainedReading,),
        schema.UserQuery,
        Body(schema.Text),
    ),
    Route(
        "POST",
        "/v1/feedback",
        Api.learn,
        Right.TEACH,
        (Learned, Queued),
        schema.FeedbackQuery,
        Body(schema.Feedback),
    ),
    Route(
        "DELETE",
        "/v1/feedback/{id}",
        Api.forget,
        Right.TEACH,
        (schema.Forgotten, Queued),
        schema.UserQuery,
    ),
    Route("GET", "/v1/status", Api.status, Right.TEACH, (Status,)),
    Route("GET", "/v1/top", Api.top, Right.TEACH, (Indicators,), schema.TopQuery),
    Route(
        "GET", "/v1/lessons", Api.lessons, Right.TEACH, (schema.RecentLessons,), schema.CountQuery
    ),
    Route("GET", "/metrics", Api.metrics, Right.CLASSIFY, ()),
    Route("GET", "/healthz", Api.alive, None, (schema.Health,)),
    Route("GET", "/readyz", Api.ready, None, (schema.Health,)),
)
