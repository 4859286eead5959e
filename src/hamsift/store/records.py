"""An entry as bytes: a magic, the length and checksum of what follows, and then MessagePack."""

import struct
from collections.abc import Iterator

from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from hamsift.errors import StoreError
from hamsift.store import format1
from hamsift.store.entries import Damaged, Entry, Written

MAGIC = b"\xc1hs2"  # No MessagePack value begins with this byte.
HEAD = struct.Struct("<4sIQ")

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Written).decode


def encode(entry: Written) -> bytes:
    body = _encode(entry)
    return HEAD.pack(MAGIC, len(body), xxh3_64_intdigest(body)) + body


def decode(number: int, record: object) -> Entry:
    """A store knows an entry's number; its record need not."""
    entry: Written | None = None
    if isinstance(record, bytes):
        entry = _entry_at(record, 0) if record.startswith(MAGIC) else format1.decode(record)
    if entry is None:
        return Damaged(number)
    entry.number = number
    return entry


def found_in(data: bytes) -> Iterator[Written]:
    """Every record that lies whole, and in one piece, anywhere in the data."""
    start = -1
    while (start := data.find(MAGIC, start + 1)) >= 0:
        if entry := _entry_at(data, start):
            yield entry


def _entry_at(data: bytes, start: int) -> Written | None:
    if start + HEAD.size > len(data):
        return None
    _, size, checksum = HEAD.unpack_from(data, start)
    body = data[start + HEAD.size : start + HEAD.size + size]
    if xxh3_64_intdigest(body) != checksum:
        return None
    try:
        entry: Written = _decode(body)
    except ValueError as error:
        # It is as it was written, so it must never be taken for damage, and repaired away.
        raise StoreError(f"the log has an entry from a newer hamsift ({error}): upgrade") from error
    return entry
