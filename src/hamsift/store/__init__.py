"""Where lessons live: one ordered log and a checkpoint, in a folder or in Redis."""

import os
from pathlib import Path

from hamsift.errors import StoreError
from hamsift.store.entries import Entry, Lesson
from hamsift.store.folder import FolderStore
from hamsift.store.protocol import State, Store

__all__ = [
    "Entry",
    "Lesson",
    "Location",
    "State",
    "Store",
    "is_export",
    "is_redis",
    "path_of",
    "store_at",
]

Location = str | os.PathLike[str]


def is_redis(location: Location) -> bool:
    return isinstance(location, str) and location.startswith(("redis://", "rediss://", "unix://"))


def path_of(location: Location) -> Path:
    if "://" in str(location) or not str(location):
        raise StoreError("a store is a folder, an exported model or a redis:// URL")
    # Path.expanduser would raise for a user who does not exist.
    return Path(os.path.expanduser(location))  # noqa: PTH111


def is_export(location: Location) -> bool:
    return not is_redis(location) and path_of(location).is_file()


def store_at(location: Location) -> Store:
    """The store in a folder or at a URL. It need not exist yet."""
    if is_redis(location):
        from hamsift.store.redis import RedisStore

        return RedisStore(str(location))
    return FolderStore(path_of(location))
