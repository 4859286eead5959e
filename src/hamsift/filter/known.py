"""The lessons that one edit of the log concerns: those in the store, as the edit leaves them."""

from collections import defaultdict
from collections.abc import Iterable

from hamsift.store import Lesson, Store
from hamsift.store.entries import Damaged, lasts, name_of, sequel_of


class Known:
    """Asks the store about each name once, and notes the answer for the commit to check."""

    def __init__(self, store: Store, names: Iterable[str]) -> None:
        self._store = store
        self._lessons: defaultdict[str, list[Lesson]] = defaultdict(list)
        self._removed: set[int] = set()
        self.damaged: defaultdict[int, list[str]] = defaultdict(list)
        """The names that lead to each entry which cannot be read."""
        self.state, self.seen = store.look_up(list(set(names)))
        self._take_in(self.seen)

    def named(self, name: str) -> list[Lesson]:
        if name not in self.seen:
            _, found = self._store.look_up([name])
            self.seen |= found
            self._take_in(found)
        return self._lessons[name]

    def matching(self, key: str, content_digest: str, user: str | None) -> list[Lesson]:
        """The lessons with this id or digest, and those that were given as this content alone."""
        found = self.named(name_of(key, user))
        if content_digest in ("", key):
            return list(found)
        alike = self.named(name_of(content_digest, user))
        return [lesson for lesson in alike if lesson.digest == content_digest] + found

    def entries_of(self, first: Lesson) -> list[Lesson]:
        """A lesson, its later copies, and the times that it was given again."""
        return [first, *self.named(sequel_of(name_of(first.id, first.user)))]

    def add(self, lesson: Lesson) -> None:
        for name in lesson.names:
            self._lessons[name].append(lesson)

    def remove(self, entries: list[Lesson]) -> None:
        """`entries` are all those of one lesson."""
        self._removed.update(entry.number for entry in entries)
        gone = entries[0].id, entries[0].user
        for name in {name for entry in entries for name in entry.names}:
            self._lessons[name] = [it for it in self._lessons[name] if (it.id, it.user) != gone]

    def _take_in(self, found: dict[str, list[int]]) -> None:
        names = defaultdict(list)
        for name, numbers in found.items():
            for number in numbers:
                names[number].append(name)
        for entry in self._store.fetch(sorted(names.keys() - self._removed)):
            if isinstance(entry, Damaged):
                self.damaged[entry.number] += names[entry.number]
            elif lasts(entry):
                for name in names[entry.number]:
                    self._lessons[name].append(entry)
