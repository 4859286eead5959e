# cython: language_level=3, infer_types=True, auto_pickle=False
"""Searching and copying ranges of bytes.

This is the only module of the reader that uses pointers, and each function checks its range
before it does. The others are compiled with bounds checks, so a mistake there is an IndexError.
A search that finds nothing gives the end of its range.
"""

import cython
from cython import Py_ssize_t as Index
from cython import p_const_uchar, p_uchar, uchar
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Realloc
from cython.cimports.libc.string import memchr, memcpy


@cython.cfunc
@cython.inline
def _checked(data: bytes, start: Index, end: Index) -> p_const_uchar:
    if not 0 <= start <= end <= len(data):
        raise IndexError("range outside the data")
    return data


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _lower(byte: uchar) -> uchar:
    return byte | 0x20 if ord("A") <= byte <= ord("Z") else byte


def find(data: bytes, start: Index, end: Index, byte: uchar) -> Index:
    source = _checked(data, start, end)
    found = cython.cast(p_const_uchar, memchr(source + start, byte, end - start))
    return found - source if found else end


def spells(data: bytes, start: Index, end: Index, word: bytes) -> cython.bint:
    """Whether the range is the lower-case word, in any letter case."""
    if end - start != len(word):
        return False
    source = _checked(data, start, end)
    letters: p_const_uchar = word
    at = start
    while at < end and _lower(source[at]) == letters[at - start]:
        at += 1
    return at == end


class ByteSet:
    members: cython.uchar[256]

    def __init__(self, members: bytes) -> None:
        for byte in members:
            self.members[cython.cast(uchar, byte)] = True

    def skip(self, data: bytes, start: Index, end: Index) -> Index:
        """Where the first byte outside the set is."""
        source = _checked(data, start, end)
        while start < end and self.members[source[start]]:
            start += 1
        return start

    def find(self, data: bytes, start: Index, end: Index) -> Index:
        """Where the first byte of the set is."""
        source = _checked(data, start, end)
        while start < end and not self.members[source[start]]:
            start += 1
        return start

    def trim(self, data: bytes, start: Index, end: Index) -> Index:
        """Where the range ends without its trailing bytes of the set."""
        source = _checked(data, start, end)
        while start < end and self.members[source[end - 1]]:
            end -= 1
        return end


class Buffer:
    """Bytes being written. A blank is a space or any byte below it."""

    memory: p_uchar
    size: Index
    capacity: Index

    def __dealloc__(self) -> None:
        PyMem_Free(self.memory)

    def room_for(self, count: Index) -> p_uchar:
        if self.size + count >= self.capacity:
            capacity = max(self.size + count, 2 * self.capacity) + 256
            memory = cython.cast(p_uchar, PyMem_Realloc(self.memory, capacity))
            if not memory:
                raise MemoryError
            self.memory, self.capacity = memory, capacity
        return self.memory + self.size

    def add_byte(self, byte: uchar) -> cython.int:
        self.room_for(1)[0] = byte
        self.size += 1
        return 0

    def add(self, data: bytes, start: Index, end: Index) -> cython.int:
        source = _checked(data, start, end)
        memcpy(self.room_for(end - start), source + start, end - start)
        self.size += end - start
        return 0

    def add_name(self, data: bytes, start: Index, end: Index) -> cython.int:
        """Adds the range in lower case, without its blanks."""
        source = _checked(data, start, end)
        target = self.room_for(end - start)
        count: Index = 0
        for at in range(start, end):
            target[count] = _lower(source[at])
            count += source[at] > ord(" ")
        self.size += count
        return 0

    def add_words(self, data: bytes, start: Index, end: Index) -> cython.int:
        """Adds the range with one space for each run of blanks."""
        source = _checked(data, start, end)
        target = self.room_for(end - start)
        in_word: cython.int = self.size > 0 and self.memory[self.size - 1] > ord(" ")
        count: Index = 0
        for at in range(start, end):
            byte: uchar = source[at]
            visible: cython.int = byte > ord(" ")
            target[count] = byte if visible else ord(" ")
            count += visible | in_word
            in_word = visible
        self.size += count
        return 0

    def add_break(self, blank: uchar) -> cython.int:
        """Ends the last word with this blank, in place of a space that ends it already."""
        if self.size and self.memory[self.size - 1] == ord(" "):
            self.size -= 1
        if self.size and self.memory[self.size - 1] > ord(" "):
            self.add_byte(blank)
        return 0

    def cut(self, size: Index) -> cython.int:
        self.size = max(0, min(size, self.size))
        return 0

    def checksum(self, start: Index) -> cython.uint:
        """The FNV-1a hash of everything from start on."""
        value: cython.uint = cython.cast(cython.uint, 0x811C9DC5)
        for at in range(max(0, start), self.size):
            value = (value ^ self.memory[at]) * 0x01000193
        return value

    def since(self, start: Index) -> bytes:
        """What was written from start on."""
        return self.memory[start : self.size] if 0 <= start < self.size else b""

    def take(self) -> bytes:
        """What was written, which leaves the buffer empty."""
        size, self.size = self.size, 0
        return self.memory[:size] if size else b""


BLANKS = ByteSet(b" \t\r\n\f")
