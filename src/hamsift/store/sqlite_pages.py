"""Reads the rows of a damaged SQLite file page by page, where SQLite itself would give up.

The layout is that of https://www.sqlite.org/fileformat.html, for pages of our one size.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PAGE_BYTES = 16384
TABLE_LEAF = 13
WAL_HEADER, FRAME_HEADER = struct.Struct(">16x8s8x"), struct.Struct(">II8s8x")
# How much of a row lies in its own page; the rest goes to a chain of overflow pages.
MOST_LOCAL, LEAST_LOCAL = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23


def committed_pages(wal: Path) -> dict[int, bytes]:
    """The latest version of each page in a write-ahead log. Checksums are not looked at."""
    pages: dict[int, bytes] = {}
    pending: dict[int, bytes] = {}
    with suppress(FileNotFoundError, struct.error), wal.open("rb") as file:
        (salt,) = WAL_HEADER.unpack(file.read(WAL_HEADER.size))
        while True:
            number, commits, its_salt = FRAME_HEADER.unpack(file.read(FRAME_HEADER.size))
            page = file.read(PAGE_BYTES)
            if its_salt == salt:  # Else it is left from before the log was last emptied.
                pending[number] = page
                if commits:
                    pages |= pending
                    pending.clear()
    return pages


class Pages:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._newer = committed_pages(Path(f"{database}-wal"))

    def __iter__(self) -> Iterator[bytes]:
        last = -(-self._database.stat().st_size // PAGE_BYTES)
        return map(self._page, sorted(self._newer.keys() | range(1, last + 1)))

    def rows(self, page: bytes) -> Iterator[tuple[int, list[bytes]]]:
        """The id and the blobs of each row that can be read, if the page holds rows."""
        if page[:1] == bytes([TABLE_LEAF]):
            for cell in range(min(int.from_bytes(page[3:5]), PAGE_BYTES // 2)):
                with suppress(IndexError):
                    yield self._row(page, int.from_bytes(page[8 + 2 * cell : 10 + 2 * cell]))

    def _page(self, number: int) -> bytes:
        if number in self._newer:
            return self._newer[number]
        with self._database.open("rb") as file:
            file.seek((number - 1) * PAGE_BYTES)
            return file.read(PAGE_BYTES)

    def _row(self, page: bytes, at: int) -> tuple[int, list[bytes]]:
        size, at = _varint(page, at)
        id, at = _varint(page, at)
        local = size
        if size > MOST_LOCAL:
            local = LEAST_LOCAL + (size - LEAST_LOCAL) % (PAGE_BYTES - 4)
            local = local if local <= MOST_LOCAL else LEAST_LOCAL
        payload, link = bytearray(page[at : at + local]), page[at + local : at + local + 4]
        visited = {0}
        while len(payload) < size and (number := int.from_bytes(link)) not in visited:
            visited.add(number)
            overflow = self._page(number)
            link = overflow[:4]
            payload += overflow[4:]
        return id, _blobs(bytes(payload))


def _blobs(payload: bytes) -> list[bytes]:
    """A header of each column's type, and then the values. Ours have no number before a blob."""
    start, at = _varint(payload, 0)
    header_size, blobs = start, []
    while at < header_size:
        column_type, at = _varint(payload, at)
        size = max(column_type - 12, 0) // 2
        if size and column_type % 2 == 0:
            blobs.append(payload[start : start + size])
        start += size
    return blobs


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The value, and where it ends. None of ours is large enough to need a ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = (value << 7) | (data[end] & 0x7F)
        if data[end] < 0x80:
            return value, end + 1
    raise IndexError(at)
