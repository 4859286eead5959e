"""The Filter: classifies from a model in memory, and learns through a store."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import structs

from hamsift.errors import InputError, StoreError
from hamsift.features.extract import Extractor
from hamsift.filter import importing, publishing
from hamsift.filter.follower import settings_of
from hamsift.filter.known import Known
from hamsift.filter.opening import open_store
from hamsift.filter.replica import Replica
from hamsift.filter.reports import Learned, Saved, Status, Tally
from hamsift.filter.requests import Forget, Input, Learn, Request
from hamsift.filter.scorer import Scorer
from hamsift.filter.teaching import Effect
from hamsift.filter.verdict import Verdict
from hamsift.model import indicators
from hamsift.model.kinds.workings import Workings
from hamsift.model.model import Model
from hamsift.model.settings import ABOUT, Settings
from hamsift.plumbing.forks import ForkSafe
from hamsift.plumbing.logs import Complaints
from hamsift.store import Lesson, Location, Store, scanning
from hamsift.store.protocol import Move
from hamsift.store.temporary import TemporaryStore

if TYPE_CHECKING:
    from hamsift.filter.upkeep import Upkeep

REFRESH_SECONDS = 0.25
RELEARN_SECONDS = 5
"""How long a lesson's reply may wait for the store's lock. Past that, the next lesson tries."""
# The backlog at which closing writes a checkpoint, so that the next process starts quickly.
TEACHER_BACKLOG, READER_BACKLOG = 200, 5000
QUICK_CHECKPOINT_BYTES = 32_000_000


class Filter(ForkSafe):
    """A spam filter. A `str` message is plain text, and `bytes` are raw mail.

    `Filter()` keeps nothing; `Filter.open` is durable. Threads may share one, and after a fork
    both processes may go on using it. Both take these options:
    """

    __doc__ = f"{__doc__}\n" + "".join(
        f"        {field.name}={field.default!r}: {ABOUT[field.name].help}\n"
        for field in structs.fields(Settings)
    )

    interface = "library"
    """Recorded in each lesson that is taught through this filter."""

    def __init__(self, **options: Any) -> None:
        store = TemporaryStore()
        store.create(structs.asdict(Settings().with_options(**options)))
        self._attach(store, {}, shared=False)

    @classmethod
    def open(cls, location: Location, *, create: bool = True, **options: Any) -> Self:
        """Opens a folder, a redis:// URL or an exported model.

        A new store keeps the options. On an existing one, alpha, threshold and starter apply to
        this filter alone, and any other option must agree with the store.
        """
        self = cls.__new__(cls)
        store = open_store(location, Settings().with_options(**options) if create else None)
        try:
            self._attach(store, settings_of(store, store.state()).overrides(options), shared=True)
        except BaseException:
            store.close()
            raise
        return self

    def _attach(self, store: Store, overrides: dict[str, Any], *, shared: bool) -> None:
        self._store = store
        self._replica = Replica(store, overrides)
        self._refresh_at = time.monotonic() + REFRESH_SECONDS if shared else inf
        self._closing_backlog = READER_BACKLOG if shared else inf
        self._follows = False
        self._upkeep: Upkeep | None = None
        self._following = Complaints("follow the store")
        self._relearning = Complaints("rebuild the model")
        self.watch_forks()

    def after_fork(self, *, in_child: bool) -> None:
        """The child has lost the threads of `follow`. Its first verdict starts them again."""
        if in_child and self._upkeep:
            self._upkeep, self._refresh_at = None, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is KeyboardInterrupt:
            self._closing_backlog = inf  # Don't keep the user waiting for a checkpoint.
        self.close()

    def close(self) -> None:
        """Lets go of the store. Every lesson was already durable when it was acknowledged."""
        if self._upkeep:
            self._upkeep.stop()
        if self._replica.backlog >= self._closing_backlog:
            with suppress(StoreError):
                self._replica.checkpoint()
        self._closing_backlog = self._refresh_at = inf
        self._store.close()

    # Classifying

    def classify(self, message: Input, user: str | None = None) -> Verdict:
        """The verdict and its evidence. Never changes the model."""
        return self.scorer().classify(message, user)

    def classify_many(self, messages: Iterable[Input], user: str | None = None) -> list[Verdict]:
        return self.scorer().classify_many(messages, user)

    def score_many(self, messages: Iterable[Input], user: str | None = None) -> list[float]:
        """P(spam) of each message: the fast way through a batch."""
        return self.scorer().score_many(messages, user)

    def workings(self, message: Input) -> Workings | None:
        """For the textbook kinds: each class's prior, likelihoods and log-score."""
        return self.scorer().workings(message)

    def scorer(self) -> Scorer:
        """The current model, apart from its store."""
        if time.monotonic() > self._refresh_at:
            self._refresh_unless_busy()
        return self._replica.scorer

    def _refresh_unless_busy(self) -> None:
        """Whatever is wrong with the store, the last model still gives verdicts."""
        writing = self._replica.writing
        if not writing.acquire(blocking=False):
            return
        try:
            self._replica.refresh()
            self._following.succeeded()
        except StoreError as error:
            self._following.failed(error)
        finally:
            self._refresh_at = time.monotonic() + REFRESH_SECONDS
            if self._follows:
                self.follow()
            writing.release()

    # Learning

    def learn(
        self, message: Input, label: str, id: str | None = None, user: str | None = None
    ) -> Learned:
        """Learns one message, durably and at once. The opposite label replaces an earlier one."""
        return self._learn(Learn.of(message, label, id, user))

    def learn_many(self, pairs: importing.Pairs, user: str | None = None) -> Tally:
        """Learns (message, label) pairs in batches. Giving the same ones again changes nothing."""
        self._checkpoint_at_close(TEACHER_BACKLOG)
        tally = importing.import_lessons(self._replica, pairs, user, self.interface)
        self._straighten(True)
        return tally

    def forget(
        self, message: Input | None = None, id: str | None = None, user: str | None = None
    ) -> bool:
        """Erases a lesson's text and takes back what it taught. False if it was not known."""
        return self._teach([Forget.of(message, id, user)])[0].changed

    def rebuild(self, **options: Any) -> None:
        """Makes the model again from the surviving lessons. The store keeps any new options."""
        self.refresh()
        self._replica.rebuild(options)

    def set_threshold(self, threshold: float) -> None:
        """Changes the threshold for everyone who uses the store."""
        self.refresh()
        publishing.change_settings(self._store, {"threshold": threshold})
        self._replica.drop_overrides(["threshold"])

    def _learn(self, request: Learn) -> Learned:
        with self._replica.writing:
            self.refresh()
            [before] = self._replica.scorer.score_many([request.message], request.user)
            [effect] = self._commit([request], None)
        self._straighten(effect.previous_label is not None)
        [after] = self._replica.scorer.score_many([request.message], request.user)
        return Learned(effect.id, effect.previous_label, before, after)

    def _teach(
        self, requests: Sequence[Request], moves: Mapping[str, Move] | None = None
    ) -> list[Effect]:
        self.refresh()
        effects = self._commit(requests, moves)
        self._straighten(any(effect.previous_label for effect in effects))
        return effects

    def _commit(
        self, requests: Sequence[Request], moves: Mapping[str, Move] | None
    ) -> list[Effect]:
        replica = self._replica
        teaching, state = replica.commit(
            requests, self.interface, moves=moves, misjudges=self._misjudges
        )
        replica.absorb(teaching, state)
        forgot = teaching.edit.erased and isinstance(requests[-1], Forget)
        # Only a checkpoint drops the hashes of what was forgotten.
        is_quick = forgot and replica.follower.model.bytes() <= QUICK_CHECKPOINT_BYTES
        self._checkpoint_at_close(1 if is_quick else TEACHER_BACKLOG)
        return teaching.effects

    def _misjudges(self, request: Learn) -> bool:
        if not self.settings.kind.corrects or request.features:
            return False
        verdict = self._replica.scorer.classify(request.message, request.user)
        return not verdict.guess and verdict.verdict.lower() != request.label

    def _straighten(self, met_known_lessons: bool) -> None:
        """Rebuilds what forgetting has skewed. Under `follow`, a thread does that."""
        if met_known_lessons and self._upkeep is None:
            try:
                self._replica.relearn(Model.skewed_layers, RELEARN_SECONDS)
            except StoreError as error:  # The lesson itself is safe.
                self._relearning.failed(error)

    def _checkpoint_at_close(self, backlog: int) -> None:
        if self._closing_backlog < inf:
            self._closing_backlog = min(self._closing_backlog, backlog)

    # Looking inside

    @property
    def settings(self) -> Settings:
        return self._replica.scorer.settings

    def status(self) -> Status:
        follower, settings = self.scorer().follower, self.settings
        model = follower.model
        spam, ham = model.lessons()
        return Status(
            spam_lessons=spam,
            ham_lessons=ham,
            features=model.features(),
            table_bytes=model.bytes(),
            model_version=follower.number,
            updated=follower.state.updated,
            lag=max(follower.state.head - follower.number, 0),
            **structs.asdict(structs.replace(settings, starter=settings.uses_starter)),
        )

    def word_counts(self, word: str) -> tuple[int, int]:
        """How often a word of message text has been counted in spam, and in ham."""
        model = self.scorer().follower.model
        key = Extractor(model.settings.scheme).key_of(word)
        if key is None:
            raise InputError(f"{word!r:.60} is not one word or a pair of words")
        spam, ham = model.shared.table.counts(key)
        return spam, ham

    def top(self, count: int = 20, by: indicators.Ranking = "ratio") -> indicators.Indicators:
        """The strongest indicators, by log-likelihood ratio or by mutual information."""
        messages = (lesson.message for lesson in self.lessons() if lesson.user is None)
        extractor = Extractor(self.settings.scheme)
        return indicators.top(
            self._model(), count, by, lambda keys: extractor.names(keys, messages)
        )

    def lessons(self, newest_first: bool = False) -> Iterator[Lesson]:
        """The lessons; a row that was imported several times comes once for each."""
        self._store.require_log()
        found = scanning.lessons(self._store, newest_first=newest_first)
        return (lesson for lesson in found if lesson.copy)

    def lesson(
        self, message: Input | None = None, id: str | None = None, user: str | None = None
    ) -> Lesson | None:
        """The lesson that `forget` would find."""
        request = Forget.of(message, id, user if self.settings.per_user else None)
        found = Known(self._store, ()).matching(request.key, request.content_digest, request.user)
        return found[-1] if found else None

    def _model(self) -> Model:
        """A copy of the shared layer, with this filter's own settings."""
        shared = self._replica.snapshot().model.shared
        return Model(self.settings, shared)

    # The store

    def refresh(self) -> None:
        """Takes in now what other processes have taught; otherwise that takes up to a second."""
        self._replica.refresh()

    def follow(self) -> None:
        """For servers: follows and looks after the store in the background, until `close`."""
        from hamsift.filter.upkeep import Upkeep

        self._follows, self._refresh_at = True, inf
        self._upkeep = self._upkeep or Upkeep(self._replica)

    def backup(self, path: Location) -> Saved:
        """Writes the lessons and the model to a private file, while the store stays in use."""
        from hamsift.filter.backup import write_backup

        return write_backup(self._store, self._replica.snapshot(), Path(path))

    @staticmethod
    def restore(path: Location, location: Location, overwrite: bool = False) -> None:
        """Makes a store from a backup."""
        from hamsift.filter.restore import restore

        restore(Path(path), location, overwrite=overwrite)

    def export(self, path: Location, max_features: int = 50_000) -> None:
        """Writes a small read-only model, with no text, that `Filter.open` accepts."""
        from hamsift.filter.exports import write_export

        write_export(self._model(), Path(path), max_features)
