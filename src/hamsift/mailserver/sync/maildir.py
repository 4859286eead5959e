"""A Maildir and its sub-folders as an account."""

import os
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from hamsift.errors import InputError
from hamsift.mailserver.sync.account import Fetched, Folder
from hamsift.message import MAX_MESSAGE_BYTES
from hamsift.sources.folders import (
    FLAGS_MARK,
    is_trashed,
    maildir_files,
    maildir_flags,
    maildir_folders,
)

READ = "S"
# mbsync and OfflineIMAP write a mail's UID into its name, which is wrong in any other folder.
_FOLDER_UID = re.compile(r",(U=\d+|FMD5=\w+)")
_ENCODED_RUN = re.compile(r"&([A-Za-z0-9+,]*)-")


class Maildir:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[str, Path] = {}
        self._files: dict[str, dict[str, Path]] = {}

    def folders(self) -> list[Folder]:
        self._folders = maildir_folders(self._root) if self._root.is_dir() else {}
        if not self._folders:
            raise InputError(f"{self._root} is not a Maildir")
        return [Folder(name, _readable_path(name)) for name in self._folders]

    def listing(self, folder: str) -> dict[str, bool]:
        files = maildir_files(self._folders[folder])
        live = {_key(file): file for file in files if not is_trashed(file)}
        self._files[folder] = live
        return {key: READ in maildir_flags(file) for key, file in live.items()}

    def fetch(self, folder: str, keys: Collection[str]) -> Iterator[Fetched]:
        for key in keys:
            file = self._files[folder][key]
            try:
                status = file.stat()
                mail = file.read_bytes() if status.st_size <= MAX_MESSAGE_BYTES else None
            except FileNotFoundError:
                continue  # A mail client renamed it; the next listing will have it.
            yield Fetched(key, mail, status.st_mtime)

    def move(self, folder: str, key: str, target: str) -> bool:
        source = self._files[folder][key]
        # Lower-case flags are keywords, whose letters mean something else in each folder.
        flags = "".join(filter(str.isupper, maildir_flags(source)))
        name = _FOLDER_UID.sub("", key) + (FLAGS_MARK + flags if FLAGS_MARK in source.name else "")
        destination = self._folders[target] / source.parent.name / name
        destination.parent.mkdir(mode=0o700, exist_ok=True)
        while os.path.lexists(destination):
            destination = destination.with_name(f"0{destination.name}")
        try:
            source.rename(destination)
        except FileNotFoundError:
            return False
        return True

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)


def _key(file: Path) -> str:
    return file.name.partition(FLAGS_MARK)[0]


def _readable_path(name: str) -> tuple[str, ...]:
    """IMAP servers keep folder names on disk in their modified UTF-7."""

    def decode(run: re.Match[str]) -> str:
        return (
            f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace") if run[1] else "&"
        )

    return tuple(_ENCODED_RUN.sub(decode, part) for part in re.split(r"[./]", name) if part)
