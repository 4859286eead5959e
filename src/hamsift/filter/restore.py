"""Makes a store from a backup of any format."""

import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from msgspec import json

from hamsift.errors import InputError, StoreError
from hamsift.filter.backup import LESSONS, MANIFEST, MODEL, Manifest, Versioned
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.model import checkpoint
from hamsift.model.settings import Settings
from hamsift.store import Lesson, Location, format1, is_redis, path_of, store_at
from hamsift.store.entries import lasts
from hamsift.store.protocol import FORMAT, Checkpoint, Contents, new_id

MAX_LINE_BYTES = 7 * MAX_MESSAGE_BYTES  # JSON may spend six bytes on a character.
MAX_MANIFEST_BYTES = 16 << 20
MODEL_BYTES_PER_LESSON = 1_000_000
"""Beside the shared table. It only keeps a small, false backup from filling the memory."""


def restore(path: Path, location: Location, *, overwrite: bool) -> None:
    """Checks the whole backup before it touches the store."""
    if not is_redis(location) and path_of(location).is_file():
        raise StoreError(f"{location} is a file: a backup is restored to a folder or to Redis")
    with path.open("rb") as file, _readable(path), ZipFile(file) as zip:
        manifest = _read_manifest(zip)
        settings = Settings.stored(manifest.settings)
        left_out = manifest.erased | _replaced(_read_lessons(zip, manifest), manifest)
        lessons = (it for it in _read_lessons(zip, manifest) if it.number not in left_out)
        contents = Contents(manifest.settings, manifest.sequence, lessons, manifest.positions)
        if model := _read_model(zip, manifest, settings):
            contents.model = [model]
            contents.checkpoint = Checkpoint(manifest.sequence, new_id(), checkpoint.VERSIONS)
        with closing(store_at(location)) as store:
            if not store.replace(contents, overwrite=overwrite):
                raise StoreError("the store has lessons already: pass --overwrite to replace it")


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is not a whole hamsift backup: {error}") from error


def _read_manifest(zip: ZipFile) -> Manifest:
    if any(member.compress_type > ZIP_DEFLATED for member in zip.infolist()):
        raise ValueError("it was packed again by another program")
    with zip.open(MANIFEST) as member:
        text = member.read(MAX_MANIFEST_BYTES)
    if (version := json.decode(text, type=Versioned).format) > FORMAT:
        raise StoreError(f"the backup has format {version}, from a newer hamsift: upgrade first")
    manifest = json.decode(text, type=Manifest)
    if not 0 <= manifest.sequence < 2**53:
        raise ValueError("its manifest is damaged")
    return manifest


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


def _replaced(lessons: Iterator[Lesson], manifest: Manifest) -> set[int]:
    """Reads every lesson, and gives the entries of those that were later taught anew."""
    entries: dict[tuple[str, str | None], list[int]] = {}
    replaced = set()
    for lesson in lessons:
        if not manifest.exact:
            earlier = entries.setdefault((lesson.id, lesson.user), [])
            if lesson.copy == 1:
                replaced.update(earlier)
                earlier.clear()
            earlier.append(lesson.number)
    return replaced


def _read_model(zip: ZipFile, manifest: Manifest, settings: Settings) -> memoryview | None:
    """None if this version cannot use it: the store then makes its own."""
    most = settings.table_mb * 1_000_000 + (manifest.lessons + 1) * MODEL_BYTES_PER_LESSON
    with zip.open(MODEL) as member:
        source = memoryview(member.read(most))
    try:
        model, number = checkpoint.load(source, trusted=False)
    except checkpoint.UnusableCheckpointError:
        return None
    fits = manifest.exact and (model.settings, number) == (settings, manifest.sequence)
    return source if fits else None
