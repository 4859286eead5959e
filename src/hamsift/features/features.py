# cython: language_level=3
"""The features of one message: all that the model is given of it."""

from __future__ import annotations

import cython
from cython.cimports.hamsift.features.features import Part
from cython.cimports.hamsift.features.forms import KEY_MARK
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memcpy

from hamsift.features.scheme import Packed, Scheme


class Features:
    """Keys, in named parts. They hold no words: the extractor that made them can name them."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.content = self.whole = self.envelope = Part(0, 0)
        self._memory = Scratch()

    def reserve(self, count: cython.Py_ssize_t) -> cython.int:
        """Drops the keys, and makes room for this many."""
        self.keys = cython.cast(cython.pointer[uint64_t], self._memory.reserve(8 * count))
        self.size = 0
        return 0

    def key_list(self) -> list[int]:
        return [self.keys[i] for i in range(self.size)]

    def pack(self) -> Packed:
        content, envelope = self._bytes(self.content), self._bytes(self.envelope)
        return Packed(self.scheme, content, envelope, self.sender)

    @staticmethod
    def unpack(packed: Packed) -> Features:
        self: Features = Features(packed.scheme)
        self.reserve((len(packed.content) + len(packed.envelope)) // 8)
        self.content = self._append(packed.content)
        self.whole = Part(max(self.size - packed.scheme.whole, 0), self.size)
        self.envelope = self._append(packed.envelope)
        self.sender = packed.sender % 2**64
        return self

    def _bytes(self, part: Part) -> bytes:
        return cython.cast(cython.p_char, self.keys)[8 * part.start : 8 * part.stop]

    def _append(self, keys: bytes) -> Part:
        part: Part = Part(self.size, self.size + len(keys) // 8)
        memcpy(self.keys + part.start, cython.cast(cython.p_char, keys), len(keys) // 8 * 8)
        for i in range(part.start, part.stop):
            self.keys[i] |= KEY_MARK  # They come from a file, and a table cannot hold the key 0.
        self.size = part.stop
        return part
