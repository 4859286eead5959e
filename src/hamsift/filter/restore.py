"""Makes a store from a backup of any format."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

from msgspec import json

from hamsift.errors import InputError, StoreError
from hamsift.filter.backup import LESSONS, MODEL, UNREADABLE, Manifest, read_manifest
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.model import checkpoint
from hamsift.model.settings import Settings
from hamsift.store import Lesson, Location, format1, is_export, store_at
from hamsift.store.entries import lasts
from hamsift.store.protocol import CheckpointInfo, Contents, new_id

MAX_LINE_BYTES = 7 * MAX_MESSAGE_BYTES  # JSON may spend six bytes on a character.
MODEL_BYTES_PER_LESSON = 1_000_000
"""Beside the shared table. It only keeps a small, false backup from filling the memory."""


def restore(path: Path, location: Location, *, overwrite: bool) -> None:
    """Checks the whole backup before it touches the store."""
    if is_export(location):
        raise StoreError(f"{location} is a file: a backup is restored to a folder or to Redis")
    with path.open("rb") as file, _readable(path), ZipFile(file) as zip:
        manifest = read_manifest(zip)
        settings = Settings.stored(manifest.settings)
        for _ in _read_lessons(zip, manifest):
            pass
        lessons = (it for it in _read_lessons(zip, manifest) if it.number not in manifest.erased)
        contents = Contents(manifest.settings, manifest.sequence, lessons, manifest.positions)
        if model := _read_model(zip, manifest, settings):
            contents.pieces = [model]
            contents.checkpoint = CheckpointInfo(manifest.sequence, new_id(), checkpoint.VERSIONS)
        with closing(store_at(location)) as store:
            if not store.replace(contents, overwrite=overwrite):
                raise StoreError("the store has lessons already: pass --overwrite to replace it")


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f"{path} is not a whole hamsift backup: {error}") from error


def _read_lessons(zip: ZipFile, manifest: Manifest) -> Iterator[Lesson]:
    decode = json.Decoder(Lesson).decode
    count = previous = 0
    with zip.open(LESSONS) as member:
        while line := member.readline(MAX_LINE_BYTES):
            lesson = decode(line)
            in_order = previous < lesson.number <= manifest.sequence
            if not (in_order and 0 <= lesson.copy < 2**61 and lasts(lesson)):
                raise ValueError("its lessons are out of order")
            count, previous = count + 1, lesson.number
            yield format1.completed(lesson) if manifest.format == 1 else lesson
    if count != manifest.lessons:
        raise ValueError(f"it has {count} of {manifest.lessons} lessons")


def _read_model(zip: ZipFile, manifest: Manifest, settings: Settings) -> memoryview | None:
    """None if this version cannot use it: the store then makes its own."""
    most = settings.table_mb * 1_000_000 + (manifest.lessons + 1) * MODEL_BYTES_PER_LESSON
    with zip.open(MODEL) as member:
        source = memoryview(member.read(most))
    try:
        model, number = checkpoint.load(source, trusted=False)
    except checkpoint.UnusableCheckpointError:
        return None
    fits = (model.settings, number) == (settings, manifest.sequence)
    return source if fits else None
