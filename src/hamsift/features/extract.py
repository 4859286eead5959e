# cython: language_level=3
"""Reads the fields of a message into features."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import cython
from cython.cimports.hamsift.features.features import Features, Part, whole_key
from cython.cimports.hamsift.features.forms import (
    FORMS,
    KEY_MARK,
    Form,
    Found,
    Reach,
    add_shapes,
    add_summary,
    add_words,
    name_of,
)
from cython.cimports.hamsift.features.scratch import Scratch
from cython.cimports.hamsift.features.tokens import MAX_CHARS, Tokens, hash_text, start_of
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from msgspec.structs import asdict, astuple

from hamsift.features import fields
from hamsift.features.disguises import undisguised
from hamsift.features.relays import lasting_headers
from hamsift.features.scheme import Scheme
from hamsift.features.sender import combined, fails_dmarc, sender_address, sender_facts
from hamsift.message import Message

# Secret, so that no text can be written to pile its features onto one place.
SCATTER = cython.declare(uint64_t, int.from_bytes(os.urandom(8)) | 1)
MOST_FEATURES = 4 * MAX_CHARS  # A token gives at most three, but for a few hundred with stems.
MOST_UNDISGUISED = cython.declare(cython.Py_ssize_t, 100_000)
FACT_SPACE = cython.declare(uint64_t, hash_text("sender:"))
QUOTED_TOKENS = cython.declare(cython.Py_ssize_t, 5)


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
        self.is_first_version = scheme.version == 1
        self.text = _Field("", read.text)
        # Only a kind that weighs a message as a whole goes on to weigh its passages.
        has_middle = scheme.whole and not self.is_first_version
        self.middle = _Field("", read.middle if has_middle else fields.Reach(0))
        self.sender_facts = read.sender_facts
        self.facts: list[str] = []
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
        features.opening = features.ending = Part(0, 0)
        features.sender = self.origin = 0
        plain: cython.bint = isinstance(message, str)
        has_fields: cython.bint = not (plain or self.by_whitespace)
        middle: str = ""
        if self.by_whitespace:
            self._read_words(str(message) if plain else f"{message.subject} {message.text}")
        else:
            middle = self._read_ends(str(message) if plain else message.text)
        if has_fields:
            self._read_fields(self.content, message)
        features.fields.stop = self.found.size
        self.found.size += self.whole  # Its key is known only at the end.
        features.envelope.start = self.found.size
        if has_fields:
            self._read_envelope(message)
        features.envelope.stop = self.found.size
        if middle:
            self._read_field(self.middle, middle)
        self._drop_repeats()
        if self.whole:
            self._add_whole()
        return features

    def _read_words(self, text: str) -> cython.int:
        self.words = text.lower().split()
        self._reserve(len(self.words) + 1)
        for word in self.words:
            self.found.keys[self.found.size] = hash_text(word) | KEY_MARK
            self.found.origins[self.found.size] = self.found.size * FORMS + Form.WORD
            self.found.size += 1
        return 0

    def _read_ends(self, text: str) -> str:
        """Reads the opening and the ending of a text, and returns what lies between."""
        if len(text) <= MOST_UNDISGUISED:
            text = undisguised(text)
        else:
            text = undisguised(text[:MOST_UNDISGUISED]) + text[MOST_UNDISGUISED:]
        self.features.opening = self._read_field(self.text, text)
        if self.text.reach.summary:
            add_summary(cython.address(self.found), self.tokens, len(text) + self.tokens.gained)
        self.features.ending = Part(self.found.size, self.found.size)
        if len(text) <= self.text.reach.chars:
            return ""
        text = text.rstrip()
        start = max(len(text) - self.ending.reach.chars, self.text.reach.chars)
        self.features.ending = self._read_field(self.ending, text[start:])
        return text[self.text.reach.chars : start]

    def _read_fields(self, some: list[_Field], message: Message) -> cython.int:
        field: _Field
        for field in some:
            if text := field.text_of(message):  # type: ignore[misc]
                self._read_field(field, text)
        return 0

    def _read_envelope(self, message: Message) -> cython.int:
        self._read_fields(self.envelope, message)
        if self.is_first_version:  # An old export has weights for these features, and no others.
            return self._read_headers(message.headers)
        headers, address = lasting_headers(message.headers), sender_address(message)
        is_forged: cython.bint = fails_dmarc(message)
        if is_forged:  # It gets no credit for being familiar, and its owner gets no blame.
            headers = [field for field in headers if field[0] != "from"]
        self._read_headers(headers)
        self.facts.clear()
        if self.sender_facts:
            facts = sender_facts(message, self.features.scheme.authserv_id)
            for fact in facts + combined(facts, message):
                self._add_fact(fact)
        if is_forged:
            self.origin = hash_text(f"forged {address}")
        elif address:
            self.origin = self.features.sender = self._add_fact(f"address={address}")
        return 0

    def _read_headers(self, headers: Iterable[tuple[str, str]]) -> cython.int:
        for name, value in headers:
            if self.tokens.length > MAX_CHARS - self.middle.reach.chars - self.header.chars:
                break  # However many there are, they leave room for the text.
            field = self.headers.get(name)
            if field is None:
                field = self.headers[name] = _Field(f"{name}:", self.header)
            self._read_field(field, _undated(name, value))
        return 0

    def _add_fact(self, fact: str) -> uint64_t:
        key: uint64_t = (FACT_SPACE + hash_text(fact)) | KEY_MARK
        self.found.keys[self.found.size] = key
        self.found.origins[self.found.size] = len(self.facts) * FORMS + Form.FACT
        self.found.size += 1
        self.facts.append(fact)
        return key

    def _read_field(self, field: _Field, text: str) -> Part:
        """Returns the part that its words and pairs take."""
        first: cython.Py_ssize_t = self.tokens.size
        self.tokens.scan(text, field.reach.chars)
        if field.prefix or self.prefixes:
            self.prefixes.append((first, field.prefix))
        found, reach = cython.address(self.found), cython.address(field.reach)
        start: cython.Py_ssize_t = found.size
        add_words(found, self.tokens, first, field.space, reach)
        words: Part = Part(start, found.size)
        add_shapes(found, self.tokens, first, field.space, reach)
        return words

    def _add_whole(self) -> cython.void:
        """Ends the content with a feature that only the same content and sender have."""
        features: Features = self.features
        more: uint64_t = self.origin
        for i in range(features.middle.start, features.middle.stop):
            more += self.found.keys[i]
        self.found.keys[features.whole.start] = whole_key(features.keys, features.whole.start, more)
        self.found.origins[features.whole.start] = Form.WHOLE

    def _drop_repeats(self) -> cython.int:
        """Keeps each feature where it was first found, and marks out the parts of what is left."""
        self.seen_bits = 8
        while self.distinct and (1 << self.seen_bits) < 2 * self.found.size:
            self.seen_bits += 1
        memset(self.seen.reserve(8 << self.seen_bits), 0, 8 << self.seen_bits)
        self.kept = 0
        features: Features = self.features
        shapes: Part = Part(features.opening.stop, features.ending.start)
        rest: Part = Part(features.ending.stop, features.fields.stop)
        middle: Part = Part(features.envelope.stop, self.found.size)
        features.opening = self._keep_new(features.opening)
        self._keep_new(shapes)
        features.ending = self._keep_new(features.ending)
        features.fields = self._keep_new(rest)
        features.whole = Part(self.kept, self.kept + self.whole)
        self.kept += self.whole
        features.content = Part(0, self.kept)
        features.envelope = self._keep_new(features.envelope)
        features.middle = self._keep_new(middle)
        features.size = self.found.size = self.kept
        return 0

    def _keep_new(self, part: Part) -> Part:
        """Moves the part's new features down to follow those kept so far."""
        if not self.distinct:
            self.kept = part.stop
            return part
        kept: Part = Part(self.kept, self.kept)
        seen = cython.cast(cython.pointer[uint64_t], self.seen.memory)
        bits: cython.int = self.seen_bits
        keys: cython.pointer[uint64_t] = self.found.keys
        origins: cython.pointer[uint32_t] = self.found.origins
        scatter: uint64_t = SCATTER
        size: cython.Py_ssize_t = kept.start
        for i in range(part.start, part.stop):
            key: uint64_t = keys[i]
            place: uint64_t = (key * scatter) >> (64 - bits)
            # Free or the same key, in one test: which of the two it is cannot be predicted.
            while min(seen[place], seen[place] ^ key):
                place = (place + 1) & ((1 << bits) - 1)
            keys[size] = key
            origins[size] = origins[i]
            size += seen[place] == 0
            seen[place] = key
        self.kept = kept.stop = size
        return kept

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
        if origin % FORMS == Form.FACT:
            return f"sender:{self.facts[origin // FORMS]}"
        if self.by_whitespace:
            return self.words[origin // FORMS]
        if origin % FORMS < Form.LENGTH:
            for first, prefix in reversed(self.prefixes):
                if first <= origin // FORMS:
                    return prefix + name_of(self.tokens, origin)
        return name_of(self.tokens, origin)

    def quote(self, part: Part) -> str:
        """The words with which a passage begins."""
        first: cython.Py_ssize_t = self.found.origins[part.start] // FORMS
        last: cython.Py_ssize_t = min(first + QUOTED_TOKENS, self.tokens.size) - 1
        start: cython.Py_ssize_t = start_of(self.tokens.items + first)
        return self.tokens.spelling(start, self.tokens.items[last].end)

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
