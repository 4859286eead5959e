"""The files in a store's folder, and how a log is drafted there or moved aside."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from hamsift.errors import StoreError
from hamsift.plumbing import files
from hamsift.store.protocol import CheckpointInfo

LOG = "lessons.sqlite"
WAL = f"{LOG}-wal"
NEW = "new.sqlite"
UNFINISHED = "unfinished.sqlite"
"""The log while a restore or a repair fills it. It also keeps an empty store from being made."""
DAMAGED = "damaged"
_CHECKPOINT = re.compile(r"model-(first|[0-9a-f]{16})-\d+\.bin(\..*\.tmp)?")


def checkpoint_path(folder: Path, checkpoint: CheckpointInfo) -> Path:
    return folder / f"model-{checkpoint.build or 'first'}-{checkpoint.number}.bin"


def checkpoints(folder: Path) -> list[Path]:
    """An export that was saved there as model-2024.bin is not among them."""
    return [path for path in folder.glob("model-*") if _CHECKPOINT.fullmatch(path.name)]


def start_draft(path: Path) -> None:
    """Makes an empty file, in place of whatever an interrupted draft left."""
    _drop_journals(path)
    with files.written_whole(path, owner=path.parent):
        pass


def adopt_draft(path: Path) -> None:
    _drop_journals(path.with_name(LOG))
    files.move(path, path.with_name(LOG))


def set_aside(folder: Path) -> Path:
    """Gives the folder that now has the log: that of an interrupted repair, if there is one."""
    if not (folder / LOG).exists():
        earlier = sorted(folder.glob(f"{DAMAGED}-*/{LOG}"))
        if earlier and (folder / UNFINISHED).exists():
            return earlier[-1].parent
        raise StoreError(f"{folder} has no {LOG} to save from: restore a backup there")
    kept = folder / f"{DAMAGED}-{time.time_ns()}"
    start_draft(folder / UNFINISHED)
    kept.mkdir(0o700)
    files.give_owner(kept, folder)
    with suppress(FileNotFoundError):
        os.link(folder / WAL, kept / WAL)
    files.move(folder / LOG, kept / LOG)
    return kept


def put_back(kept: Path) -> None:
    """Undoes `set_aside`."""
    folder = kept.parent
    with suppress(FileNotFoundError):
        (kept / WAL).replace(folder / WAL)
    files.move(kept / LOG, folder / LOG)
    for left in *folder.glob(f"{UNFINISHED}*"), *kept.iterdir():
        left.unlink()
    kept.rmdir()


def _drop_journals(database: Path) -> None:
    """SQLite would take them for those of the next file that has this name."""
    for journal in database.parent.glob(f"{database.name}-*"):
        journal.unlink()
