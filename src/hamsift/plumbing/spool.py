"""Sets aside more values than memory may hold, to be read back in order or one by one."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Generic, Self, TypeVar

from msgspec import msgpack

from hamsift.errors import HamsiftError

Item = TypeVar("Item")

MEMORY_BYTES = 64 << 20
LENGTH = struct.Struct("<Q")

pack = msgpack.Encoder().encode


class Spool(Generic[Item]):
    """Past `MEMORY_BYTES` it moves to a private temporary file that has no name."""

    def __init__(self, item_type: type[Item]) -> None:
        self._unpack = msgpack.Decoder(item_type).decode
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
        self._end = 0

    def add(self, item: Item) -> int:
        """Gives the position at which `get` finds the item."""
        return self.add_packed(pack(item))

    def add_packed(self, packed: bytes) -> int:
        """Adds an item that has been through `pack` already, as in another process."""
        position = self._end
        try:
            self._file.seek(position)
            self._file.write(LENGTH.pack(len(packed)))
            self._file.write(packed)
            self._file.flush()  # A full disk must show here, and not at some later read.
        except OSError as error:
            raise HamsiftError(
                f"cannot write a temporary file in {gettempdir()}: {error.strerror}; "
                "make room there, or set TMPDIR to another folder"
            ) from error
        self._end += LENGTH.size + len(packed)
        return position

    def get(self, position: int) -> Item:
        return self._unpack(self._read(position))

    def __iter__(self) -> Iterator[Item]:
        position = 0
        while position < self._end:
            packed = self._read(position)
            position += LENGTH.size + len(packed)
            yield self._unpack(packed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # Closing repeats a write that failed, which `add` has reported.
            self._file.close()

    def _read(self, position: int) -> bytes:
        self._file.seek(position)
        [length] = LENGTH.unpack(self._file.read(LENGTH.size))
        return self._file.read(length)
