# cython: language_level=3
"""Reads the fields of a message into features."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import cython
from cython.cimports.hamsift.features.features import Features, Part
from cython.cimports.hamsift.features.forms import (
    FORMS,
    KEY_MARK,
    Form,
    Found,
    Reach,
    add_forms,
    add_summary,
    name_of,
)
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.features.tokens import MAX_CHARS, Tokens, hash_text
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from msgspec.structs import asdict, astuple

from hamsift.features import fields
from hamsift.features.scheme import Scheme
from hamsift.message import Message

# Secret, so that no text can be written to pile its features onto one place.
SCATTER = cython.declare(uint64_t, int.from_bytes(os.urandom(8)) | 1)
MOST_FEATURES = 6 * MAX_CHARS  # A token gives at most five.


@cython.cfunc
def _undated(name: str, value: str) -> str:
    """Junk folders are recent and inboxes old, so today's date would count as a sign of spam."""
    if name == "received":
        return value.rpartition(";")[0] or value
    if name == "date":
        return value.rpartition(":")[2][2:] if ":" in value else ""  # The time zone.
    return value


class _Field:
    """A field in the form that the compiled loops read."""

    def __init__(
        self, prefix: str, reach: fields.Reach, text_of: Callable[[Message], str] | None = None
    ) -> None:
        self.prefix = prefix
        self.space = hash_text(prefix)
        as_struct: Reach = asdict(reach)
        self.reach = as_struct
        self.text_of = text_of


class Extractor:
    """For one thread at a time. Features, and their names, last until it reads another message."""

    def __init__(self, scheme: Scheme, read: fields.Fields = fields.FIELDS) -> None:
        self.by_whitespace = scheme.tokenizer == "whitespace"
        self.distinct = scheme.distinct
        self.whole = scheme.whole
        self.text = _Field("", read.text)
        self.ending = _Field("", read.ending)
        self.content = [_Field(*astuple(field)) for field in read.content]
        self.envelope = [_Field(*astuple(field)) for field in read.envelope]
        self.header = read.header
        self.headers: dict[str, _Field] = {}
        self.tokens = Tokens()
        self.prefixes: list[tuple[int, str]] = []
        self.words: list[str] = []
        self.features = Features(scheme)
        self.origins, self.seen = Scratch(), Scratch()
        self.found = Found(cython.NULL, cython.NULL, 0)
        self._reserve(MOST_FEATURES)

    def read(self, message: Any) -> Features:
        """The features of a Message, or of plain text."""
        features: Features = self.features
        self.found.size = 0
        self.tokens.clear()
        if self.prefixes:
            self.prefixes.clear()
        plain: cython.bint = isinstance(message, str)
        if self.by_whitespace:
            self._read_words(str(message) if plain else f"{message.subject} {message.text}")
        elif plain:
            self._read_text(str(message))
        else:
            self._read_text(message.text)
            self._read_fields(self.content, message)
        self._drop_repeats(0)
        if self.whole:
            self._add_whole()
        features.content = Part(0, self.found.size)
        features.whole = Part(self.found.size - self.whole, self.found.size)
        if not (plain or self.by_whitespace):
            self._read_fields(self.envelope, message)
            self._read_headers(message)
            self._drop_repeats(features.content.stop)
        features.envelope = Part(features.content.stop, self.found.size)
        features.size = self.found.size
        return features

    def _read_words(self, text: str) -> cython.int:
        self.words = text.lower().split()
        self._reserve(len(self.words) + 1)
        for word in self.words:
            self.found.keys[self.found.size] = hash_text(word) | KEY_MARK
            self.found.origins[self.found.size] = self.found.size * FORMS + Form.WORD
            self.found.size += 1
        return 0

    def _read_text(self, text: str) -> cython.int:
        self._read_field(self.text, text)
        if self.text.reach.summary:
            add_summary(cython.address(self.found), self.tokens, len(text) + self.tokens.gained)
        if len(text) > self.text.reach.chars:
            text = text.rstrip()
            start = max(len(text) - self.ending.reach.chars, self.text.reach.chars)
            self._read_field(self.ending, text[start:])
        return 0

    def _read_fields(self, some: list[_Field], message: Message) -> cython.int:
        field: _Field
        for field in some:
            if text := field.text_of(message):  # type: ignore[misc]
                self._read_field(field, text)
        return 0

    def _read_headers(self, message: Message) -> cython.int:
        for name, value in message.headers:
            field = self.headers.get(name)
            if field is None:
                field = self.headers[name] = _Field(f"{name}:", self.header)
            self._read_field(field, _undated(name, value))
        return 0

    def _read_field(self, field: _Field, text: str) -> cython.int:
        first: cython.Py_ssize_t = self.tokens.size
        self.tokens.scan(text, field.reach.chars)
        if field.prefix:
            self.prefixes.append((first, field.prefix))
        found = cython.address(self.found)
        add_forms(found, self.tokens, first, field.space, cython.address(field.reach))
        return 0

    def _add_whole(self) -> cython.void:
        """Ends the content with a feature that only the very same content has."""
        total: uint64_t = KEY_MARK + 1  # So that it differs from a lone feature.
        for i in range(self.found.size):
            total += self.found.keys[i]
        self.found.keys[self.found.size] = total | KEY_MARK
        self.found.origins[self.found.size] = Form.WHOLE
        self.found.size += 1

    def _drop_repeats(self, start: cython.Py_ssize_t) -> cython.int:
        stop: cython.Py_ssize_t = self.found.size
        if not self.distinct or start == stop:
            return 0
        bits: cython.int = 8
        while (1 << bits) < 3 * (stop - start):
            bits += 1
        seen = cython.cast(cython.pointer[uint64_t], self.seen.reserve(8 << bits))
        memset(seen, 0, 8 << bits)
        keys: cython.pointer[uint64_t] = self.found.keys
        origins: cython.pointer[uint32_t] = self.found.origins
        scatter: uint64_t = SCATTER
        size: cython.Py_ssize_t = start
        for i in range(start, stop):
            key: uint64_t = keys[i]
            place: uint64_t = (key * scatter) >> (64 - bits)
            # Free or the same key, in one test: which of the two it is cannot be predicted.
            while min(seen[place], seen[place] ^ key):
                place = (place + 1) & ((1 << bits) - 1)
            keys[size] = key
            origins[size] = origins[i]
            size += seen[place] == 0
            seen[place] = key
        self.found.size = size
        return 0

    def _reserve(self, count: cython.Py_ssize_t) -> cython.int:
        """Makes room for this many features. Those found so far are lost."""
        self.features.reserve(count)
        self.found.keys = self.features.keys
        self.found.origins = cython.cast(cython.pointer[uint32_t], self.origins.reserve(4 * count))
        return 0

    def name(self, index: cython.Py_ssize_t) -> str:
        """A feature in the words of the message."""
        if not 0 <= index < self.found.size:
            raise IndexError(index)
        origin: uint32_t = self.found.origins[index]
        if origin == Form.WHOLE:
            return "(this very message)"
        if self.by_whitespace:
            return self.words[origin // FORMS]
        if origin % FORMS < Form.LENGTH:
            for first, prefix in reversed(self.prefixes):
                if first <= origin // FORMS:
                    return prefix + name_of(self.tokens, origin)
        return name_of(self.tokens, origin)

    def credit_words(self, weights: cython.p_double) -> cython.void:
        """Moves the weight of each stem to the word that it was cut from, which reads better."""
        origins: cython.pointer[uint32_t] = self.found.origins
        word: cython.Py_ssize_t = 0
        for i in range(self.found.size):
            if origins[i] % FORMS == Form.STEM:
                # Words and stems are both in the order of their tokens, and the words come first.
                while word < i and origins[word] != origins[i] - Form.STEM + Form.WORD:
                    word += 1
                if word < i:
                    weights[word] += weights[i]
                    weights[i] = 0

    def names(self, keys: set[int], messages: Iterable[Message]) -> dict[int, str]:
        """The names of those of the keys that these messages have."""
        names, wanted = {}, set(keys)
        for message in messages:
            found = self.read(message).key_list()
            for key in wanted.intersection(found):
                names[key] = self.name(found.index(key))
                wanted.remove(key)
            if not wanted:
                break
        return names

    def key_of(self, text: str) -> int | None:
        """The key of one word or one pair of words; None for any other text."""
        self.read(text)
        if self.by_whitespace:
            return self.found.keys[0] if len(self.words) == 1 else None
        form = {1: Form.WORD, 2: FORMS + Form.PAIR}.get(self.tokens.size)
        for i in range(self.found.size):
            if self.found.origins[i] == form:
                return self.found.keys[i]
        return None
