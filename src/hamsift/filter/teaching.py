"""Decides what some requests to learn and to forget do to the log. It changes nothing itself."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise, repeat

from msgspec import Struct

from hamsift.features.extract import Extractor
from hamsift.filter.known import Known
from hamsift.filter.requests import Forget, Learn, Request
from hamsift.message import Label
from hamsift.model.settings import Settings
from hamsift.store import Lesson, Store
from hamsift.store.entries import Retraction, name_of, sequel_of
from hamsift.store.protocol import Edit, Erasure


class Effect(Struct, gc=False):
    """What became of one request."""

    id: str
    previous_label: Label | None
    changed: bool = False
    """Whether it added a lesson's counts, or erased a lesson."""


class Terms(Struct):
    """Of the filter that the requests were given to."""

    settings: Settings
    interface: str
    misjudges: Callable[[Learn], bool] = lambda _: False
    """A lesson that is known already takes another step only if this says so."""


class Teaching:
    """`edit` is for the store to commit, and `effects` has an item for each request."""

    def __init__(
        self,
        store: Store,
        terms: Terms,
        requests: Sequence[Request],
        copies: Sequence[int] = (),
    ) -> None:
        """`copies` says of each request how many times its row has come in one import."""
        self._terms = terms
        self._now = time.time()
        numbered = list(zip(requests, copies or repeat(1), strict=False))
        self._known = Known(store, (name for pair in numbered for name in self._names(*pair)))
        self.edit = Edit(self._known.state, self._known.seen)
        self._retract_sequels_of_damaged()
        self.effects = [
            self._learn(request, copy) if isinstance(request, Learn) else self._forget(request)
            for request, copy in numbered
        ]
        self._erase_damaged()
        for entry, following in pairwise(self.edit.appended):
            if isinstance(entry, Retraction):
                entry.continues = isinstance(following, Lesson)

    def _user(self, request: Request) -> str | None:
        return request.user if self._terms.settings.per_user else None

    def _names(self, request: Request, copy: int) -> list[str]:
        """Those that will surely be needed, so that the store is asked for them all at once."""
        if isinstance(request, Forget):
            keys = [request.content_digest, request.key]
        else:
            keys = [request.content_digest, request.digest, request.id or ""]
        names = [name_of(key, self._user(request)) for key in keys if key]
        return [*names, sequel_of(names[-1], copy)] if copy > 1 else names

    def _learn(self, request: Learn, copy: int) -> Effect:
        user, known = self._user(request), self._known
        matches = known.matching(request.digest, request.content_digest, user)
        if request.id:
            # A lesson that had no id is the same lesson; one with another id is not.
            matches = [m for m in matches if m.id == m.digest != request.id]
            matches += [m for m in known.named(name_of(request.id, user)) if m.id == request.id]
        if not matches:
            self._add(request, request.id or request.digest, request.digest, 1)
            return Effect(request.id or request.digest, None, True)

        last = matches[-1]
        id = request.id or last.id
        digest = last.digest if _same_message(last, request) else request.digest
        for match in matches:
            same_lesson = _same_message(match, request) and request.id in (None, match.id)
            if not (same_lesson and match.label == request.label):
                self._retract(match)
        name = name_of(id, user)
        if not any(match.id == id for match in known.named(name)):
            self._add(request, id, digest, 1)
        elif copy > 1 and not known.named(sequel_of(name, copy)):
            self._add(request, id, digest, copy)
        else:
            if self._terms.misjudges(request) and self._is_stored(last):
                self._add(request, id, digest, 0)
            return Effect(id, last.label)
        return Effect(id, last.label, True)

    def _is_stored(self, lesson: Lesson) -> bool:
        """False if this edit adds to the lesson already, so that the model's verdict is stale."""
        return all(entry.number for entry in self._known.entries_of(lesson))

    def _forget(self, request: Forget) -> Effect:
        user = self._user(request)
        matches = self._known.matching(request.key, request.content_digest, user)
        for match in matches:
            self._retract(match)
        if matches:
            return Effect(request.key, matches[-1].label, True)
        numbers = self._known.seen[name_of(request.key, user)]
        return Effect(request.key, None, any(map(self._known.damaged.__contains__, numbers)))

    def _add(self, request: Learn, id: str, digest: str, copy: int) -> None:
        lesson = Lesson(
            id,
            digest,
            request.label,
            request.message,
            self._now,
            self._user(request),
            copy,
            self._terms.settings.threshold,
            content_digest=request.content_digest,
            teacher=request.user,
            interface=request.interface or self._terms.interface,
            features=request.features,
        )
        self.edit.appended.append(lesson)
        self._known.add(lesson)

    def _retract(self, first: Lesson) -> None:
        self._retract_entries(self._known.entries_of(first))

    def _retract_entries(self, entries: list[Lesson]) -> None:
        """Takes back the entries of one lesson, the latest first."""
        self._known.remove(entries)
        if unwritten := {id(entry) for entry in entries if not entry.number}:
            self.edit.appended = [it for it in self.edit.appended if id(it) not in unwritten]
        for entry in sorted(entries, key=lambda entry: -entry.number):
            if entry.number:
                features = entry.features or self._extractor.read(entry.message).pack()
                stand_in = entry.stand_in(features)
                self.edit.erased.append(Erasure(entry.number, entry.names, stand_in))
                self.edit.appended.append(Retraction(stand_in))

    def _retract_sequels_of_damaged(self) -> None:
        """The later copies of a lesson go with its first, even if that one cannot be read."""
        for name in [name for names in self._known.damaged.values() for name in names]:
            if sequels := list(self._known.named(sequel_of(name))):
                self._retract_entries(sequels)

    def _erase_damaged(self) -> None:
        """A request that leads to a damaged record has replaced that lesson, or forgotten it."""
        if damaged := self._known.damaged:
            self.edit.erased += [Erasure(number, names, None) for number, names in damaged.items()]
            self.edit.appended.append(Retraction())

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._terms.settings.scheme)


def _same_message(lesson: Lesson, request: Learn) -> bool:
    return lesson.digest == request.digest or lesson.content_digest == request.content_digest
