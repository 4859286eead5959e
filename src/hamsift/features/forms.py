# cython: language_level=3
"""The forms in which tokens become features, and the name of a feature of each form."""

import cython
from cython.cimports.hamsift.features.forms import FORMS, KEY_MARK, Form, Found, Reach
from cython.cimports.hamsift.features.tokens import (
    STEM_LETTERS,
    Token,
    Tokens,
    length_of,
    start_of,
)
from cython.cimports.libc.stdint import uint32_t, uint64_t

from hamsift.features import alphabet

CAPITAL = cython.declare(uint32_t, alphabet.CAPITAL)
DIGIT = cython.declare(uint32_t, alphabet.DIGIT)
SMALL = cython.declare(uint32_t, alphabet.SMALL)
STEM_DIGITS = cython.declare(uint32_t, 2)
LONGEST_NUMBER = cython.declare(uint32_t, 20)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _join(left: uint64_t, right: uint64_t) -> uint64_t:
    odd: uint64_t = 0xD1342543DE82EF95
    return (left + right) * odd


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add(
    found: cython.pointer[Found],
    key: uint64_t,
    index: cython.Py_ssize_t,
    form: cython.int,
    wanted: cython.bint,
) -> cython.void:
    """Writes the feature in any case and keeps it if wanted, which is quicker than a branch."""
    found.keys[found.size] = _join(key, form) | KEY_MARK
    found.origins[found.size] = index * FORMS + form
    found.size += wanted


def add_words(
    found: cython.pointer[Found],
    tokens: Tokens,
    first: cython.Py_ssize_t,
    space: uint64_t,
    reach: cython.pointer[Reach],
) -> cython.void:
    """Adds words and pairs in the order of the tokens from `first` on, in a field's `space`."""
    local: Found = found[0]  # The compiler can keep this one in registers.
    out: cython.pointer[Found] = cython.address(local)
    items: cython.pointer[Token] = tokens.items
    stop: cython.Py_ssize_t = tokens.size
    i: cython.Py_ssize_t
    marks: cython.bint = reach.marks
    pair: cython.int = Form.PAIR if marks else Form.WORD_PAIR
    last_pair: cython.Py_ssize_t = first + reach.pairs
    previous: uint64_t = 0
    for i in range(first, min(first + reach.words, stop)):
        counts: cython.bint = marks | _is_word(items + i)
        is_pair: cython.bint = counts & (previous != 0) & (i < last_pair)
        _add(out, space + items[i].hash, i, Form.WORD, counts)
        _add(out, _join(space, previous) + items[i].hash, i, pair, is_pair)
        previous = items[i].hash if counts else previous
    found[0] = local


def add_shapes(
    found: cython.pointer[Found],
    tokens: Tokens,
    first: cython.Py_ssize_t,
    space: uint64_t,
    reach: cython.pointer[Reach],
) -> cython.void:
    """Adds the stems, number shapes and chunks of the same tokens."""
    local: Found = found[0]
    out: cython.pointer[Found] = cython.address(local)
    items: cython.pointer[Token] = tokens.items
    stop: cython.Py_ssize_t = tokens.size
    i: cython.Py_ssize_t
    for i in range(first, min(first + reach.stems, stop)):
        length: uint32_t = length_of(items + i)
        if items[i].shape & DIGIT:
            shape: uint64_t = 2 * min(length, LONGEST_NUMBER) + _has_letters(items + i)
            _add(out, _join(space, shape), i, Form.NUMBER, True)
            stem: uint64_t = tokens.hash_chars(start_of(items + i), STEM_DIGITS)
            _add(out, space + stem, i, Form.STEM, length > STEM_DIGITS)
        else:
            stem = tokens.hash_chars(start_of(items + i), STEM_LETTERS)
            _add(out, space + stem, i, Form.STEM, length > STEM_LETTERS)
    chunk: uint64_t = space
    outline: uint64_t = 1  # Then a bit for each token of the chunk, set for a word.
    for i in range(first, min(first + reach.chunks, stop)):
        goes_on: cython.bint = (i + 1 < stop) & (items[i].end == start_of(items + i + 1))
        outline = (outline << 1) | _is_word(items + i)
        is_pair: cython.bint = (outline == 0b1101) & (reach.pairs > 0)
        is_new: cython.bint = (chunk != space) & (not goes_on) & (not is_pair)
        _add(out, chunk + items[i].hash, i, Form.CHUNK, is_new)
        chunk = _join(chunk, items[i].hash) if goes_on else space
        outline = outline if goes_on else 1
    found[0] = local


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _has_letters(token: cython.pointer[Token]) -> cython.bint:
    return (token.shape & (CAPITAL | SMALL)) != 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_word(token: cython.pointer[Token]) -> cython.bint:
    return (token.shape & (CAPITAL | SMALL | DIGIT)) != 0


def add_summary(
    found: cython.pointer[Found], tokens: Tokens, length: cython.Py_ssize_t
) -> cython.void:
    """Adds what holds of a text as a whole. It must be the only field read so far."""
    capitals: cython.Py_ssize_t = 0
    numbers: cython.Py_ssize_t = 0
    for i in range(tokens.size):
        capitals += (tokens.items[i].shape & CAPITAL) != 0
        numbers += (tokens.items[i].shape & DIGIT) != 0
    _add(found, _join(0, _band(length)), _band(length), Form.LENGTH, True)
    _add(found, _join(0, _band(capitals)), _band(capitals), Form.CAPITALS, True)
    _add(found, _join(0, _band(numbers)), _band(numbers), Form.NUMBERS, True)
    if tokens.size:
        _add(found, tokens.items[0].hash, 0, Form.FIRST, True)
        _add(found, tokens.items[tokens.size - 1].hash, tokens.size - 1, Form.LAST, True)


@cython.cfunc
@cython.exceptval(check=False)
def _band(count: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Bands start at 0, 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on."""
    halvings: cython.Py_ssize_t = 0
    while (count >> halvings) > 3:
        halvings += 1
    return 2 * halvings + (count >> halvings)


def _band_start(band: int) -> int:
    halvings = max(band // 2 - 1, 0)
    return (band - 2 * halvings) << halvings


def _band_name(band: int) -> str:
    least, beyond = _band_start(band), _band_start(band + 1)
    return f"{least}-{beyond - 1}" if beyond > least + 1 else str(least)


def name_of(tokens: Tokens, origin: uint32_t) -> str:
    form: cython.int = origin % FORMS
    index: cython.Py_ssize_t = origin // FORMS
    if form == Form.LENGTH:
        return f"length:{_band_name(index)}"
    if form == Form.CAPITALS:
        return f"capitals:{_band_name(index)}"
    if form == Form.NUMBERS:
        return f"numbers:{_band_name(index)}"
    token: cython.pointer[Token] = tokens.items + index
    if form == Form.STEM:
        letters: cython.int = STEM_DIGITS if token.shape & DIGIT else STEM_LETTERS
        return tokens.spelling(start_of(token), start_of(token) + letters) + "…"
    if form == Form.NUMBER:
        kind = "letters and digits" if _has_letters(token) else "digits"
        return f"{kind}:{min(length_of(token), LONGEST_NUMBER)}"
    words: str = tokens.spelling(start_of(_first_of(tokens, token, form)), token.end)
    return {Form.FIRST: "first:", Form.LAST: "last:"}[form] + words if form >= Form.FIRST else words


@cython.cfunc
@cython.exceptval(check=False)
def _first_of(
    tokens: Tokens, token: cython.pointer[Token], form: cython.int
) -> cython.pointer[Token]:
    """The token at which a feature begins, given the one at which it ends."""
    if form == Form.PAIR or form == Form.WORD_PAIR:
        token -= 1
    while form == Form.WORD_PAIR and not _is_word(token):
        token -= 1
    while form == Form.CHUNK and token != tokens.items and (token - 1).end == start_of(token):
        token -= 1
    return token
