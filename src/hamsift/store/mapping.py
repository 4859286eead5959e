"""A checkpoint's file, mapped into memory."""

import mmap
from pathlib import Path

from hamsift.plumbing.logs import warn


class _MappedFile(mmap.mmap):
    path: Path
    stamp: tuple[int, int, int]


def mapped(path: Path) -> memoryview | None:
    flags = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)
    try:
        stamp = _stamp(path)
        with path.open("rb") as file:
            mapping = _MappedFile(file.fileno(), 0, flags, mmap.PROT_READ)
    except (FileNotFoundError, ValueError):
        return None
    except OSError as error:
        warn(f"{path}: {error.strerror}; learning the model again from the lessons")
        return None
    mapping.path, mapping.stamp = path, stamp
    return memoryview(mapping)


def was_written_to(checkpoint: memoryview) -> bool:
    """Whether its file has changed since it was mapped. Reading past a new end would be fatal."""
    if not isinstance(mapping := checkpoint.obj, _MappedFile):
        return False
    try:
        now = _stamp(mapping.path)
    except OSError:
        return False  # A file that is removed lives on, unchanged, for those who have it mapped.
    return now[0] == mapping.stamp[0] and now != mapping.stamp


def _stamp(path: Path) -> tuple[int, int, int]:
    facts = path.stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns
