"""Writes a backup: a zip file with the lessons, the model and a manifest.

It takes no lock, so nobody waits for it, however long it takes.
"""

import os
from collections import Counter
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct, json

from hamsift.errors import UnavailableError
from hamsift.filter.follower import Follower
from hamsift.filter.reports import Saved
from hamsift.model import checkpoint
from hamsift.plumbing.files import refuse_to_replace_other, written_whole
from hamsift.plumbing.logs import warn
from hamsift.store import Store
from hamsift.store.entries import Retraction
from hamsift.store.protocol import FORMAT
from hamsift.store.scanning import PAGE, Losses

LESSONS, MODEL, MANIFEST = "lessons.jsonl", "model.bin", "manifest.json"


class Versioned(Struct):
    format: int


class Manifest(Versioned):
    settings: dict[str, Any]
    sequence: int
    """The number of the last entry of the log."""
    lessons: int
    erased: set[int]
    """Lessons that were written to the file, and taken back before it was finished."""
    positions: dict[str, str] = {}
    exact: bool = True
    """If not, the model is left out, and a lesson may be followed by one that replaced it."""


def write_backup(store: Store, follower: Follower, path: Path) -> Saved:
    """`follower` is a copy of the model, which is brought along so that the two agree."""
    refuse_to_replace_other(path, b"PK\x03\x04", "a backup")
    copier = _Copier(store, follower)
    with written_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
        with zip.open(LESSONS, "w", force_zip64=True) as member:
            manifest = copier.copy_to(member)
        copier.losses.refuse_if_most()
        with zip.open(MODEL, "w", force_zip64=True) as member:
            pieces = checkpoint.dump(follower.model, follower.number) if manifest.exact else []
            manifest.exact &= follower.is_sound()
            for piece in pieces:
                member.write(piece)
        zip.writestr(MANIFEST, json.encode(manifest))
        if copier.losses:
            copier.losses.warn()
            _keep_earlier(path)
    return copier.saved()


def _keep_earlier(path: Path) -> None:
    """The last backup may be all that is left of the lessons that this one lacks."""
    kept = path.with_name(f"{path.name}.before-damage")
    if path.exists() and not kept.exists():
        os.link(path, kept)
        warn(f"the earlier backup is kept as {kept}")


class _Copier:
    def __init__(self, store: Store, follower: Follower) -> None:
        self._store = store
        self._follower = follower
        self._state = follower.state
        self._number = 0
        self._erased: set[int] = set()
        self._labels = Counter[str]()
        self._in_step = True
        self.losses = Losses(store, store.missing())

    def copy_to(self, file: IO[bytes]) -> Manifest:
        self._copy_to_end(file)
        # Positions must not be ahead of the lessons, or the events between would be lost.
        positions = self._store.positions()
        self._copy_to_end(file)
        state, count = self._state, self.losses.readable
        exact = self._in_step and self._follower.number == state.head and not self.losses
        return Manifest(FORMAT, state.settings, state.head, count, self._erased, positions, exact)

    def saved(self) -> Saved:
        """Lessons that changed during the backup may be counted under both labels."""
        left_out = self.losses.total - self.losses.readable
        return Saved(self._labels["spam"], self._labels["ham"], left_out)

    def _copy_to_end(self, file: IO[bytes]) -> None:
        while True:
            generation = self._state.generation
            self._state, entries = self._store.read(self._number, PAGE)
            if self._state.generation != generation:
                raise UnavailableError("the store was replaced during the backup: try again")
            lessons = list(self.losses.lessons_among(entries))
            file.write(json.Encoder().encode_lines(lessons))
            self._labels.update(lesson.label for lesson in lessons if lesson.copy)
            for entry in entries:
                if isinstance(entry, Retraction) and entry.lesson:
                    self._erased.add(entry.lesson.number)
                if self._in_step and entry.number > self._follower.number:
                    self._in_step = self._follower.apply(entry)
            self._number = entries[-1].number if entries else self._state.head
            if self._number >= self._state.head:
                return
