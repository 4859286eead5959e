# cython: language_level=3
"""What ships in the package: for each feature a weight, and its share of ordinary good mail.

The file is a hash table that is used as it is read, so loading it takes no work. An entry holds
16 bits of the key, beside the 19 that give its place, and a byte for each number.
"""

from collections.abc import Iterable
from functools import cache
from math import log2
from pathlib import Path

import cython
from cython.cimports.hamsift.model.starter import PLACE_BITS, PLACES, Entry
from cython.cimports.libc.stdint import uint16_t, uint64_t

from hamsift.errors import StoreError

PATH = Path(__file__).with_name("starter.bin")
MOST_FEATURES = PLACES * 2 // 3

# What each byte stands for. A weight's byte is its square root, so that small ones stay apart.
WEIGHTS = cython.declare(cython.float[256])
WEIGHTS[:] = [step * abs(step) / 128 for step in range(-128, 128)]
SHARES = cython.declare(cython.float[256])
SHARES[:] = [0, *(2 ** (-step / 8) for step in range(255))]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _tag(key: uint64_t) -> uint16_t:
    """Never 0, which marks a free entry."""
    return cython.cast(uint16_t, key >> (64 - PLACE_BITS - 16)) | 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _find(entries: cython.pointer[Entry], key: uint64_t) -> cython.pointer[Entry]:
    """The key's entry, or the free one where it would go: that one's numbers are zero."""
    place: uint64_t = key >> (64 - PLACE_BITS)
    while entries[place].tag and entries[place].tag != _tag(key):
        place = (place + 1) % PLACES
    return entries + place


class Starter:
    def __init__(self, data: bytes) -> None:
        if len(data) != PLACES * cython.sizeof(Entry):
            raise StoreError("the starter model is damaged: install hamsift again")
        self.data = data
        self.entries = cython.cast(cython.pointer[Entry], cython.cast(cython.p_char, self.data))

    def gather(
        self,
        keys: cython.pointer[uint64_t],
        size: cython.Py_ssize_t,
        weights: cython.p_float,
        ordinary: cython.p_float,
    ) -> cython.void:
        for i in range(size):
            entry: cython.pointer[Entry] = _find(self.entries, keys[i])
            weights[i] = WEIGHTS[entry.weight + 128]
            ordinary[i] = SHARES[entry.ordinary]


def dump(features: Iterable[tuple[int, float, float]]) -> bytes:
    """The file for some (key, weight, share) rows. Of two that look alike, the first one stays."""
    rows = list(features)
    if len(rows) > MOST_FEATURES:
        raise ValueError(f"a starter holds at most {MOST_FEATURES:,} features")
    data = bytearray(PLACES * cython.sizeof(Entry))
    entries = cython.cast(cython.pointer[Entry], cython.cast(cython.p_char, data))
    for key, weight, share in rows:
        entry: cython.pointer[Entry] = _find(entries, key)
        if not entry.tag:
            entry.tag = _tag(key)
            entry.weight = min(round((128 * abs(weight)) ** 0.5), 127) * (1 if weight > 0 else -1)
            entry.ordinary = min(1 + round(-8 * log2(share)), 255) if share else 0
    return bytes(data)


def load_starter() -> Starter:
    return _load(PATH)


@cache
def _load(path: Path) -> Starter:
    return Starter(path.read_bytes())
