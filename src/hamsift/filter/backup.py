"""Writes a backup: a zip file with the lessons, the model and a manifest.

It takes no lock, so nobody waits for it, however long it takes.
"""

import os
import shutil
import zlib
from collections import Counter
from itertools import count
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from msgspec import Struct, json

from hamsift.errors import StoreError, UnavailableError
from hamsift.filter.follower import Follower
from hamsift.filter.replay import ATTEMPTS
from hamsift.filter.reports import Saved
from hamsift.model import checkpoint
from hamsift.plumbing.batches import batched
from hamsift.plumbing.files import refuse_to_replace_other, written_whole
from hamsift.plumbing.logs import warn
from hamsift.store import Entry, Store
from hamsift.store.entries import Damaged, Retraction, lasts
from hamsift.store.protocol import FORMAT
from hamsift.store.scanning import PAGE, Losses

LESSONS, MODEL, MANIFEST = "lessons.jsonl", "model.bin", "manifest.json"
MAX_MANIFEST_BYTES = 16 << 20
UNREADABLE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


class _Versioned(Struct):
    format: int


class Manifest(_Versioned):
    settings: dict[str, Any]
    sequence: int
    """The number of the last entry of the log."""
    lessons: int
    erased: set[int]
    """Lessons that were written to the file, and taken back before it was finished."""
    positions: dict[str, str] = {}
    left_out: int = 0
    """How many records of the store were damaged or missing."""


def write_backup(store: Store, follower: Follower, path: Path) -> Saved:
    """`follower` is a copy of the model, which is brought along so that the two agree."""
    refuse_to_replace_other(path, b"PK\x03\x04", "a backup")
    with written_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
        with zip.open(LESSONS, "w", force_zip64=True) as member:
            copier = _Copier(store, follower, member)
            manifest = copier.copy()
        with zip.open(MODEL, "w", force_zip64=True) as member:
            for piece in copier.checkpoint():
                member.write(piece)
        zip.writestr(MANIFEST, json.encode(manifest))
        _keep_if_better(path, manifest)
    return copier.saved()


def read_manifest(zip: ZipFile) -> Manifest:
    if any(member.compress_type > ZIP_DEFLATED for member in zip.infolist()):
        raise ValueError("it was packed again by another program")
    with zip.open(MANIFEST) as member:
        text = member.read(MAX_MANIFEST_BYTES)
    if (version := json.decode(text, type=_Versioned).format) > FORMAT:
        raise StoreError(f"the backup has format {version}, from a newer hamsift: upgrade first")
    manifest = json.decode(text, type=Manifest)
    if not 0 <= manifest.sequence < 2**53:
        raise ValueError("its manifest is damaged")
    return manifest


def _keep_if_better(path: Path, new: Manifest) -> None:
    """The earlier backup may be all that is left of the lessons that the new one lacks."""
    try:
        with ZipFile(path) as zip:
            earlier = read_manifest(zip)
    except (*UNREADABLE, StoreError):
        return
    if new.lessons < earlier.lessons / 2 or new.left_out > earlier.left_out:
        names = (f"{path}.before-damage{'' if n == 1 else f'-{n}'}" for n in count(1))
        kept = next(name for name in names if not os.path.lexists(name))
        with path.open("rb") as source, written_whole(Path(kept)) as copy:
            shutil.copyfileobj(source, copy)
        warn(f"the earlier backup has lessons that this one lacks, so it is kept as {kept}")


class _Copier:
    """Copies the lessons that a store has at one moment, while they come and go."""

    def __init__(self, store: Store, follower: Follower, file: IO[bytes]) -> None:
        self._store = store
        self._file = file
        self._state = follower.state
        self._follower: Follower | None = follower
        self._losses = Losses(store, store.missing())
        self._start = follower.number
        self._number = 0
        self._labels: dict[int, str] = {}
        """Of each entry in the file; empty for one that adds no counts."""
        self._erased: set[int] = set()
        self._has_gap = False
        """Whether a checkpoint has dropped entries that came after the start, unread."""

    def copy(self) -> Manifest:
        self._copy_to_end()
        self._losses.refuse_if_most()
        self._losses.warn()
        for _ in range(ATTEMPTS):
            if self._has_gap:
                self._find_erased()
            # Positions must not be ahead of the lessons, or the events between would be lost.
            positions = self._store.positions()
            self._copy_to_end()
            if not self._has_gap:
                return Manifest(
                    format=FORMAT,
                    settings=self._state.settings,
                    sequence=self._state.head,
                    lessons=len(self._labels),
                    erased=self._erased & self._labels.keys(),
                    positions=positions,
                    left_out=self._losses.unreadable,
                )
        raise UnavailableError("lessons keep changing under the backup: try at a quieter time")

    def checkpoint(self) -> list[memoryview]:
        """Of the model of exactly these lessons; or nothing, and a restore makes its own."""
        follower = self._follower
        if follower is None or follower.number != self._state.head or self._losses:
            return []
        pieces = checkpoint.dump(follower.model, follower.number)
        return pieces if follower.is_sound() else []

    def saved(self) -> Saved:
        labels = Counter(label for n, label in self._labels.items() if n not in self._erased)
        return Saved(labels["spam"], labels["ham"], self._losses.unreadable)

    def _find_erased(self) -> None:
        """Asks which lessons are still there. It keeps up meanwhile, so as to miss no more."""
        self._has_gap = False
        for numbers in batched(list(self._labels), PAGE):
            found = self._store.fetch(numbers)
            kept = (it.number for it in found if lasts(it) or isinstance(it, Damaged))
            self._erased.update(set(numbers).difference(kept))
            self._copy_to_end()

    def _copy_to_end(self) -> None:
        while True:
            generation = self._state.generation
            self._state, entries = self._store.read(self._number, PAGE)
            if self._state.generation != generation:
                raise UnavailableError("the store was replaced during the backup: try again")
            lessons = list(self._losses.lessons_among(entries))
            self._file.write(json.Encoder().encode_lines(lessons))
            self._labels |= {it.number: it.label if it.adds_counts else "" for it in lessons}
            for entry in entries:
                self._pass(entry)
            if not entries:
                self._has_gap |= self._state.head > max(self._number, self._start)
                self._number = self._state.head
            if self._number >= self._state.head:
                return

    def _pass(self, entry: Entry) -> None:
        self._has_gap |= entry.number > max(self._number, self._start) + 1
        self._number = entry.number
        if isinstance(entry, Retraction) and entry.lesson:
            self._erased.add(entry.lesson.number)
        if self._follower and entry.number > self._start and not self._follower.apply(entry):
            self._follower = None
