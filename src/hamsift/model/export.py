"""An export: one layer's chosen features, with short keys and rounded numbers, and no text.

A magic line, then one zlib stream: a line of JSON, and columns with the gaps between the sorted
32-bit keys (a column for each byte), spam counts, ham counts and corrections (a byte each).
"""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from hamsift.errors import StoreError
from hamsift.model.history import History
from hamsift.model.layer import Layer
from hamsift.model.slots import expand
from hamsift.model.table import Table

MAGIC = b"hamsift export "
FORMAT = 2
READABLE = b"1", b"2"
MAX_FEATURES = 5_000_000
KEY_BITS = 32
BYTES_PER_FEATURE = 7
MAX_BYTES = (BYTES_PER_FEATURE + 1) * MAX_FEATURES

# What each byte stands for. Small counts are exact; the rest are within 4%.
COUNTS = array("i", [*range(32), *(round(32 * 1.08**step) for step in range(224))])
CORRECTIONS = array("i", [64 * step * abs(step) for step in range(-128, 128)])

Count = Annotated[int, Meta(ge=0, lt=2**31)]


class Header(Struct):
    settings: dict[str, Any]
    lessons: tuple[Count, Count]
    versions: tuple[int, int] = (1, 1)
    """Of the features and of learning. Format 1 leaves them out."""
    features: int = 0


def dump(header: Header, entries: Sequence[tuple[int, int, int, int]]) -> bytes:
    """`entries` are a table's, the best first: of two that share a short key, that one stays."""
    rows = sorted({key >> (64 - KEY_BITS): numbers for key, *numbers in reversed(entries)}.items())
    gaps = [b - a for a, b in pairwise([0, *(key for key, _ in rows)])]
    columns = [bytes((gap >> shift) & 255 for gap in gaps) for shift in (24, 16, 8, 0)]
    for column, levels in enumerate((COUNTS, COUNTS, CORRECTIONS)):
        columns.append(bytes(_nearest(levels, numbers[column]) for _, numbers in rows))
    line = msgspec.json.encode(msgspec.structs.replace(header, features=len(rows)))
    return b"%b%d\n" % (MAGIC, FORMAT) + zlib.compress(b"".join([line, b"\n", *columns]), 9)


def _nearest(levels: "array[int]", value: int) -> int:
    above = bisect_left(levels, value, 1, len(levels) - 1)
    return above - (value - levels[above - 1] <= levels[above] - value)


def load(data: bytes) -> tuple[Header, Layer]:
    first_line, _, compressed = data.partition(b"\n")
    if not first_line.startswith(MAGIC):
        raise StoreError("it is not a model that `hamsift export` wrote")
    if first_line.removeprefix(MAGIC) not in READABLE:
        raise StoreError("it was exported by a newer hamsift: upgrade to open it")
    inflater = zlib.decompressobj()
    try:
        line, _, columns = inflater.decompress(compressed, MAX_BYTES).partition(b"\n")
        header = msgspec.json.decode(line, type=Header)
    except (ValueError, zlib.error) as error:
        raise StoreError(f"the exported model is damaged: {error}") from error
    if not inflater.eof or len(columns) != BYTES_PER_FEATURE * header.features:
        raise StoreError("the exported model is damaged or cut short")
    slots = expand(columns, COUNTS, CORRECTIONS)
    table = Table(slots.capacity, slots, slots.census()[1:], KEY_BITS)
    return header, Layer(table, header.lessons, History(is_first_release=header.versions[1] == 1))
