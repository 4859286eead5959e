"""What each route does. A handler's docstring is its description in /openapi.json."""

from itertools import islice

from msgspec import UNSET, structs

from hamsift.backend import Backend, Queued
from hamsift.errors import InputError, TooLargeError
from hamsift.filter import Filter, Learned, Status, Verdict
from hamsift.filter.verdict import Summary
from hamsift.message import Label
from hamsift.model.indicators import Indicators
from hamsift.service import metrics, schema
from hamsift.service.exchange import Refusal, Reply, Request
from hamsift.service.metrics import Metrics

SHOWN_CHARACTERS = 100_000
EXCERPT_CHARACTERS = 200


class Api:
    def __init__(self, backend: Backend, metrics: Metrics) -> None:
        self._backend = backend
        self._metrics = metrics

    async def classify(self, request: Request) -> Summary:
        """Give the verdict on one message. `explain` adds the evidence."""
        return await self._backend.sized(len(request.body), self._classify, request)

    def _classify(self, request: Request) -> Summary:
        verdict = self._backend.classify(*_message_and_user(request))
        return _explained(verdict) if request.query.explain else verdict.summary()

    async def classify_batch(self, request: Request) -> schema.Results:
        """Give the verdict on each text, in order."""
        return await self._backend.aside(len(request.body), self._classify_batch, request)

    def _classify_batch(self, request: Request) -> schema.Results:
        messages = request.json(schema.Batch).messages
        if len(messages) > schema.MAX_BATCH_MESSAGES:
            raise TooLargeError(f"a batch holds at most {schema.MAX_BATCH_MESSAGES} messages")
        classify = self._backend.classify
        results = [classify(message.text, message.user).summary() for message in messages]
        return schema.Results(results)

    async def explain(self, request: Request) -> schema.ExplainedReading:
        """Give the verdict and its evidence, with the text that the filter found in the message."""
        return await self._backend.aside(len(request.body), self._explain, request)

    def _explain(self, request: Request) -> schema.ExplainedReading:
        raw, user = _message_and_user(request)
        message = self._backend.read(raw)
        parts = dict(message.headers).get("from", ""), message.subject, message.text
        reading = schema.Reading(*(part[:SHOWN_CHARACTERS] for part in parts))
        explained = _explained(self._backend.filter.classify(message, user))
        return schema.ExplainedReading(**structs.asdict(explained), message=reading)

    async def learn(self, request: Request) -> Learned | Queued:
        """Teach one lesson, or correct its label. The reply comes once that is durable."""
        lesson = await self._backend.sized(len(request.body), _lesson, request)
        return await self._backend.learn(*lesson, interface="http")

    async def forget(self, request: Request) -> schema.Forgotten | Queued:
        """Take a lesson back and erase its text."""
        reply = await self._backend.forget(None, request.id, request.query.user)
        if not reply:
            raise Refusal(404, "no lesson has this id")
        return reply if isinstance(reply, Queued) else schema.Forgotten(request.id)

    async def status(self, request: Request) -> Status:
        """Describe the model that this worker holds."""
        return self._backend.filter.status()

    async def top(self, request: Request) -> Indicators:
        """List the strongest indicators of each class. This reads the lessons, and is slow."""
        query = request.query
        return await self._backend.inspect(lambda f: f.top(query.count, by=query.by))

    async def lessons(self, request: Request) -> schema.RecentLessons:
        """List the newest lessons."""
        return await self._backend.inspect(lambda f: _recent_lessons(f, request.query.count))

    async def alive(self, request: Request) -> schema.Health:
        """Succeed while the worker answers at all."""
        return schema.Health("alive")

    async def ready(self, request: Request) -> schema.Health:
        """Succeed once a model is loaded, even if its store has since gone away."""
        self._backend.filter.scorer()
        return schema.Health("ready")

    async def metrics(self, request: Request) -> Reply:
        """Give Prometheus the counts of all workers."""
        status = self._backend.filter.status() if self._backend.engine else None
        return Reply(200, self._metrics.render(status), metrics.MEDIA_TYPE)


def _recent_lessons(spam_filter: Filter, count: int) -> schema.RecentLessons:
    recent = []
    for lesson in islice(spam_filter.lessons(newest_first=True), count):
        start = (lesson.message.subject or lesson.message.text.lstrip())[:EXCERPT_CHARACTERS]
        excerpt = " ".join(start.split())
        recent.append(
            schema.RecentLesson(lesson.id, lesson.label, lesson.user, lesson.time, excerpt)
        )
    return schema.RecentLessons(recent)


def _message_and_user(request: Request) -> tuple[str | bytes, str | None]:
    if request.is_mail:
        return request.body, request.query.user
    body = request.json(schema.Text)
    return body.text, _agreed("user", body.user, request.query.user)


def _lesson(request: Request) -> tuple[str | bytes, Label, str | None, str | None]:
    """The message, label, id and user."""
    query = request.query
    if not request.is_mail:
        body = request.json(schema.Feedback)
        _agreed("label", body.label, query.label or None)
        id, user = _agreed("id", body.id, query.id), _agreed("user", body.user, query.user)
        return body.text, body.label, id, user
    if query.label is UNSET:
        raise InputError("a mail needs ?label=spam or ?label=ham")
    return request.body, query.label, query.id, query.user


def _agreed(name: str, in_body: str | None, in_query: str | None) -> str | None:
    if in_body and in_query and in_body != in_query:
        raise Refusal(409, f"the body and the query give a different {name}")
    return in_body or in_query


def _explained(verdict: Verdict) -> schema.Explained:
    return schema.Explained(
        **structs.asdict(verdict.summary()),
        log_odds=verdict.log_odds,
        threshold=verdict.threshold,
        bias=verdict.bias,
        evidence=verdict.evidence,
    )
