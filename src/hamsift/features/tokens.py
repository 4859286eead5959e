# cython: language_level=3
"""Splits text into hashed tokens: words, punctuation marks and characters of unspaced scripts."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.hamsift.features.native import (
    PyUnicode_1BYTE_DATA,
    PyUnicode_4BYTE_KIND,
    PyUnicode_FromKindAndData,
    PyUnicode_IS_ASCII,
)
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.features.tokens import LETTER, MAX_CHARS, ROLES, Token
from cython.cimports.libc.stdint import uint32_t, uint64_t

from hamsift.features import alphabet

VISIBLE = cython.declare(uint64_t, alphabet.VISIBLE)
JOINS = cython.declare(uint64_t, alphabet.JOINS)
IGNORED = cython.declare(uint64_t, alphabet.IGNORED)
COMPOUND = cython.declare(uint64_t, alphabet.COMPOUND)
MARK = cython.declare(uint64_t, alphabet.MARK)
# Latin, Greek and Cyrillic end here. Their own accents are ignored, so any other mark is foreign.
END_OF_CYRILLIC = cython.declare(uint32_t, 0x530)

# Text with fewer tokens than one in this many characters is read again with its gaps closed.
SPARSE = cython.declare(cython.Py_ssize_t, 32)

# For each character met so far: a scrambled code of its letter, and its roles in the low byte.
CODES = cython.declare(uint64_t[0x110000])


@cython.cfunc
@cython.exceptval(check=False)
def _scramble(value: uint64_t) -> uint64_t:
    odd: uint64_t = 0x9E3779B97F4A7C15
    value = (value ^ (value >> 31)) * odd
    value = (value ^ (value >> 29)) * odd
    return value ^ (value >> 32)


def hash_text(text: str) -> uint64_t:
    """A hash of the text exactly as it is spelled."""
    char: cython.Py_UCS4
    value: uint64_t = 1
    for char in text:
        value = _scramble(value + ord(char))
    return value


@cython.cfunc
def _code(char: uint32_t) -> uint64_t:
    if CODES[char]:
        return CODES[char]
    roles: uint64_t
    letter: uint64_t
    roles, letter = alphabet.describe(char)
    CODES[char] = (_scramble(letter + 1) << 8) | roles
    return CODES[char]


for _char in range(128):
    _code(_char)


class Tokens:
    """The tokens of one message, field after field, and the characters that they were read from."""

    if TYPE_CHECKING:  # An array, declared in the .pxd file.
        chars: Any

    def __init__(self) -> None:
        self._memory = Scratch()
        room: cython.p_void = self._memory.reserve((MAX_CHARS + 2) * cython.sizeof(Token))
        self.items = cython.cast(cython.pointer[Token], room)

    def clear(self) -> cython.void:
        self.size = 0
        self.length = 0
        self.gained = 0  # Characters gained by taking compounds apart, less those ignored.

    def scan(self, text: str, limit: cython.Py_ssize_t) -> cython.int:
        """Adds the tokens of the first `limit` characters, as far as there is room."""
        size: cython.Py_ssize_t = self.size
        length: cython.Py_ssize_t = self.length
        limit = min(limit, MAX_CHARS - length)
        if PyUnicode_IS_ASCII(text):
            self._split(self._copy_ascii(text, limit))
            if len(text) <= limit or self.size - size >= limit // SPARSE:
                return 0
            self.size, self.length = size, length
        self._split(self._copy_visible(text, length, length + limit))
        return 0

    def _copy_ascii(self, text: str, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        source: cython.p_uchar = PyUnicode_1BYTE_DATA(text)
        target: cython.pointer[uint32_t] = self.chars + self.length
        count: cython.Py_ssize_t = min(len(text), limit)
        for i in range(count):
            target[i] = source[i]
        return self.length + count

    def _copy_visible(
        self, text: str, at: cython.Py_ssize_t, stop: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Copies any text, with compounds taken apart and one space for each gap."""
        char: cython.Py_UCS4
        previous: uint64_t = VISIBLE
        for char in text:
            if at == stop:
                break
            code: uint64_t = CODES[ord(char)] or _code(ord(char))
            if code & COMPOUND:
                parts: str = alphabet.expansion(char)
                at = self._copy_visible(parts, at, stop)
                self.gained += len(parts) - 1
                previous = VISIBLE
            elif code & IGNORED or (code & MARK and self._ends_in_european(at)):
                self.gained -= 1
            else:
                self.chars[at] = ord(char)
                at += (code | previous) & VISIBLE
                previous = code
        return at

    def _ends_in_european(self, at: cython.Py_ssize_t) -> cython.bint:
        return at > self.length and self.chars[at - 1] < END_OF_CYRILLIC

    def _split(self, stop: cython.Py_ssize_t) -> cython.void:
        # Where a word ends cannot be predicted, so this loop has no branch: every character
        # writes the open token, and a space writes one that the next character overwrites.
        token: cython.pointer[Token] = self.items + self.size
        previous: uint64_t = 0
        value: uint64_t = 0
        shape: uint64_t = 0
        i: cython.Py_ssize_t
        code: uint64_t = CODES[self.chars[self.length]]
        following: uint64_t = CODES[self.chars[self.length + 1]]
        for i in range(self.length, stop):
            ahead: uint64_t = CODES[self.chars[i + 2]]  # Read early, so as not to wait for it.
            same_token: uint64_t = -cython.cast(uint64_t, (code & previous & JOINS) != 0)
            token += previous & ~same_token & VISIBLE
            value = (value & same_token) * 2 + (code >> 8)
            shape = ((shape & same_token) | (code & ROLES)) + LETTER
            token.hash = value
            token.shape = cython.cast(uint32_t, shape)
            token.end = i + 1
            previous, code, following = code, following, ahead
        self.size = token - self.items + (previous & VISIBLE)
        self.length = min(stop + 1, MAX_CHARS)  # A gap, so that no token adjoins the next field.

    def hash_chars(self, start: cython.Py_ssize_t, count: cython.int) -> uint64_t:
        value: uint64_t = 0
        for i in range(start, start + count):
            value = value * 2 + (CODES[self.chars[i]] >> 8)
        return value

    def spelling(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        """Some of the characters, in lower case, with one space for each gap."""
        spelled = cython.declare(uint32_t[64])
        size: cython.Py_ssize_t = 0
        for i in range(start, end):
            if size == 64:
                break
            if CODES[self.chars[i]] & VISIBLE:
                spelled[size] = self.chars[i]
                size += 1
            elif size and spelled[size - 1] != ord(" "):
                spelled[size] = ord(" ")
                size += 1
        text: str = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, spelled, size)
        return (text if PyUnicode_IS_ASCII(text) else alphabet.readable(text)).lower()
