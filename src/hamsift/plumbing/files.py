"""Private files that appear whole or not at all."""

import fcntl
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hamsift.errors import InputError

PRIVATE = 0o600
NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL


@contextmanager
def written_whole(path: Path, *, owner: Path | None = None) -> Iterator[BinaryIO]:
    """A file that replaces `path` durably if the block succeeds, and vanishes if not.

    On Linux it has no name until it is whole, so not even `kill -9` leaves a part of it behind.
    """
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        descriptor = _nameless_in(path.parent) or os.open(draft, NEW_FILE, PRIVATE)
        with os.fdopen(descriptor, "wb") as file:
            if owner:
                give_owner(descriptor, owner)
            yield file
            file.flush()
            make_durable(descriptor)
            if not draft.exists():
                # Only with a dir_fd does Python ask the kernel to follow the link.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        move(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    for left in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            left.unlink()


def _nameless_in(folder: Path) -> int | None:
    """None where the system, or this file system, has no such files."""
    with suppress(AttributeError, OSError):
        if Path("/proc/self/fd").is_dir():
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, PRIVATE)
    return None


def give_owner(made: int | Path, owner: Path) -> None:
    """Has what root made belong to whoever owns `owner`, who could not use it otherwise."""
    if os.geteuid() == 0:
        facts = owner.stat()
        with suppress(PermissionError):  # Some file systems give everything one owner.
            os.chown(made, facts.st_uid, facts.st_gid, follow_symlinks=isinstance(made, int))


def move(source: Path, target: Path) -> None:
    """Renames a file, durably."""
    source.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        make_durable(folder)
    finally:
        os.close(folder)


def make_durable(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Only some file systems flush that."""
    os.fsync(descriptor)
    if flush_drive := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):
            fcntl.fcntl(descriptor, flush_drive)


def refuse_to_replace_other(path: Path, magic: bytes, kind: str) -> None:
    """Guards against a mistyped name: only an earlier file of the same kind may be replaced."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(magic)) in (b"", magic):
                return
    if path.exists():
        raise InputError(f"{path} exists and is not {kind}: choose another name")
