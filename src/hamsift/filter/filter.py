"""The Filter: classifies from a model in memory, and learns through a store."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from hamsift.errors import InputError
from hamsift.features.extract import Extractor
from hamsift.filter import importing, publishing, rebuilding
from hamsift.filter.follower import settings_of
from hamsift.filter.known import Known
from hamsift.filter.opening import open_store
from hamsift.filter.replica import Replica
from hamsift.filter.reports import Learned, Saved, Status, Tally
from hamsift.filter.requests import Forget, Input, Learn
from hamsift.filter.scorer import Scorer
from hamsift.filter.upkeep import Upkeep
from hamsift.filter.verdict import Verdict
from hamsift.filter.writer import Writer
from hamsift.model import indicators
from hamsift.model.kinds.workings import Workings
from hamsift.model.model import Model
from hamsift.model.settings import ABOUT, Settings
from hamsift.store import Lesson, Location, Store, scanning
from hamsift.store.temporary import TemporaryStore


class Filter:
    """A spam filter. A `str` message is plain text, and `bytes` are raw mail.

    `Filter()` keeps nothing; `Filter.open` is durable. Threads may share one, and after a fork
    both processes may go on using it. Both take these options:
    """

    __doc__ = f"{__doc__}\n" + "".join(
        f"        {field.name}={field.default!r}: {ABOUT[field.name].help}\n"
        for field in structs.fields(Settings)
    )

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
        self._upkeep = Upkeep(self._replica, shared=shared)
        self._writer = Writer(self._replica, self._upkeep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._upkeep.close(hurry=failure is KeyboardInterrupt)
        self._store.close()

    def close(self) -> None:
        """Lets go of the store. Every lesson was already durable when it was acknowledged."""
        self.__exit__(None)

    # Classifying

    def classify(self, message: Input, user: str | None = None) -> Verdict:
        """The verdict and its evidence. Never changes the model."""
        return self._upkeep.scorer().classify(message, user)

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
        return self._upkeep.scorer()

    # Learning

    def learn(
        self, message: Input, label: str, id: str | None = None, user: str | None = None
    ) -> Learned:
        """Learns one message, durably and at once. The opposite label replaces an earlier one."""
        return self._writer.learn(Learn.of(message, label, id, user))

    def learn_many(self, pairs: importing.Pairs, user: str | None = None) -> Tally:
        """Learns (message, label) pairs in batches. Giving the same ones again changes nothing."""
        return importing.import_lessons(self._writer, pairs, user)

    def forget(
        self, message: Input | None = None, id: str | None = None, user: str | None = None
    ) -> bool:
        """Erases a lesson's text and takes back what it taught. False if it was not known."""
        return self._writer.teach([Forget.of(message, id, user)], {})[0].changed

    def rebuild(self, **options: Any) -> None:
        """Makes the model again from the surviving lessons. The store keeps any new options."""
        self.refresh()
        self._replica.take_over(rebuilding.rebuild(self._store, options))
        self._replica.drop_overrides(name for name in options if options[name] is not None)

    def set_threshold(self, threshold: float) -> None:
        """Changes the threshold for everyone who uses the store."""
        self.refresh()
        publishing.change_settings(self._store, {"threshold": threshold})
        self._replica.drop_overrides(["threshold"])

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
        return (lesson for lesson in found if lesson.adds_counts)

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
        self._upkeep.follow()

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
