"""Finds the files in a Maildir or a tree of folders, and what their folders' names say of them."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hamsift.message import Label
from hamsift.sources.labels import WORDS

MAILDIR_PARTS = ("cur", "new", "tmp")
FLAGS_MARK = ":2,"
INDEXES = (".msf", "table_of_contents")
NUMBERED = re.compile(r"^(easy|hard)[ _-]|[ _-]?\d+$")
MAILBOX_SUFFIX = re.compile(r"(\.(mbox|mbx|sbd))?(\.(gz|xz))?$")
NAMES: dict[str, Label] = WORDS | {
    "junk e-mail": "spam",
    "junk email": "spam",
    "junk mail": "spam",
    "bulk mail": "spam",
}
KEPT_MAIL = ("inbox", "archive", "archives")
MIXED = ("trash", "bin", "deleted", "deleted items", "deleted messages", "drafts", "quarantine")
"""Folders that hold spam and ham alike."""


class Folder(NamedTuple):
    path: Path
    label: Label | None
    files: list[Path]
    is_maildir: bool


def is_maildir(folder: Path) -> bool:
    parts = [(folder / part).is_dir() for part in MAILDIR_PARTS]
    # Copies often lose the empty parts, but `new` alone is an ordinary name for a folder.
    return parts[0] or all(parts[1:])


def maildir_files(folder: Path) -> list[Path]:
    """The delivered mail of one Maildir folder. Names begin with the time of delivery."""
    parts = (folder / part for part in MAILDIR_PARTS[:2])
    files = [file for part in parts if part.is_dir() for file in _files(part)]
    return sorted(files, key=_natural_order)


def maildir_folders(root: Path) -> dict[str, Path]:
    """An account's folders by name, in the Maildir++ layout or as nested folders."""
    found = (folder.path for folder in walk(root, None) if folder.is_maildir)
    return {"/".join(path.relative_to(root).parts).lstrip(".") or "INBOX": path for path in found}


def current_name(file: Path) -> Path:
    """A client that reads or flags a mail renames it, keeping only what comes before `:`."""
    if file.exists():
        return file
    unique = glob.escape(file.name.partition(":")[0])
    return next((file.parent.parent / "cur").glob(f"{unique}:*"), file)


def maildir_flags(file: Path) -> str:
    """The letters after `FLAGS_MARK` in a mail's name, such as S for seen."""
    return file.name.partition(FLAGS_MARK)[2]


def is_trashed(file: Path) -> bool:
    """A client that moves mail may leave the original behind, flagged, until it expunges."""
    return "T" in maildir_flags(file)


def folder_label(name: str) -> Label | None:
    """What the name of a mail folder says of its mail. Only a year takes after its parent."""
    parts = [part for part in re.split(r"[./]", name.lower()) if part and not part.isdigit()]
    last = parts[-1] if parts else ""
    return "ham" if last in KEPT_MAIL else _named_label(last)


def belies(name: str, label: Label) -> bool:
    """Whether a name, such as Junk or Trash.mbox, casts doubt on the label of the folder above."""
    stem = MAILBOX_SUFFIX.sub("", name.lower())
    return stem in MIXED or NAMES.get(stem, label) != label


def walk(root: Path, given: Label | None) -> Iterator[Folder]:
    """The root and every folder under it."""
    has_junk = any(
        is_maildir(sub) and folder_label(sub.name) == "spam" for sub in _subfolders(root)
    )
    is_inbox = is_maildir(root) and has_junk and folder_label(root.resolve().name) != "spam"
    return _walk(root, "ham" if is_inbox else given, set())


def _walk(folder: Path, label: Label | None, seen: set[Path]) -> Iterator[Folder]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if is_maildir(folder):
        yield Folder(folder, label, maildir_files(folder), is_maildir=True)
    else:
        yield Folder(folder, label, sorted(_files(folder), key=_natural_order), is_maildir=False)
    for sub in _subfolders(folder):
        yield from _walk(sub, _subfolder_label(sub, label), seen)


def _subfolder_label(folder: Path, inherited: Label | None) -> Label | None:
    # A mail folder with an unknown name may be Junk in another language, so it inherits nothing.
    if is_maildir(folder) and not folder.name.isdigit():
        return folder_label(folder.name)
    if inherited and belies(folder.name, inherited):
        inherited = None
    return _named_label(folder.name) or inherited


def _named_label(name: str) -> Label | None:
    return NAMES.get(NUMBERED.sub("", name.lower()))


def _subfolders(folder: Path) -> list[Path]:
    own_parts = MAILDIR_PARTS if is_maildir(folder) else ()
    found = (path for path in folder.iterdir() if path.name not in own_parts and path.is_dir())
    wanted = (path for path in found if not path.name.startswith((".", "__")) or is_maildir(path))
    return sorted(wanted, key=_natural_order)


def _files(folder: Path) -> list[Path]:
    """Without hidden files, and the indexes of Thunderbird and Apple Mail."""
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return [path for path in paths if not path.name.endswith(INDEXES) and path.is_file()]


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]
