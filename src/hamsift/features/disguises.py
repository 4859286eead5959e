# cython: language_level=3, infer_types=True
"""Rewrites text that a person reads in one way and a program in another."""

import re
import unicodedata

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.features.links import unwrapped
from cython.cimports.hamsift.features.native import PyUnicode_DATA, PyUnicode_KIND

Char = cython.fused_type(cython.uchar, cython.ushort, cython.uint)

# What a quick look finds signs of, as bits.
_BROKEN_WORDS = cython.declare(cython.uchar, 1)
_ESCAPED_LINK = cython.declare(cython.uchar, 2)

_MOST_LINES = 10_000  # Any further ones are taken as one.
_OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}"
_OVERRIDDEN = _OVERRIDE + "([^\n\N{POP DIRECTIONAL FORMATTING}]*)"
_LINK = r'https?://[^\s<>"]{1,2048}'
_CHARACTER, _LETTER = r"[^\W_]", r"[^\W\d_]"
_SEPARATOR = r"[\s!-/:-@_|~·•]"
_LONE_CHARACTERS = rf"(?<!{_CHARACTER})(?<!\w['’])(?:{_CHARACTER}(?!{_CHARACTER})[\W_]*+){{4,999}}"
# Four letters, because three are often an abbreviation.
_BROKEN_WORD = rf"{_LETTER}({_SEPARATOR}){_LETTER}\1{_LETTER}\1{_LETTER}"


def undisguised(text: str) -> str:
    """The text in the order shown, with broken words whole and wrapped links unwrapped."""
    if _OVERRIDE in text:
        text = re.sub(_OVERRIDDEN, _as_shown, text)
    signs = _signs(text)
    if not (signs & _ESCAPED_LINK or (signs & _BROKEN_WORDS and _has_lone_letters(text))):
        return text
    return "\n".join([_plain_line(line) for line in text.split("\n", _MOST_LINES)])


@cython.cfunc
def _plain_line(line: str) -> str:
    signs = _signs(line)
    if signs & _ESCAPED_LINK:
        line = re.sub(_LINK, _unescaped, line)
    if signs & _BROKEN_WORDS and _has_lone_letters(line):
        line = re.sub(_LONE_CHARACTERS, _joined, line)
    return line


def _as_shown(overridden: re.Match[str]) -> str:
    """An override changes nothing in a script that runs from right to left anyway."""
    directions = [unicodedata.bidirectional(char) for char in overridden[1][:100]]
    is_natural = directions.count("R") + directions.count("AL") > directions.count("L")
    return overridden[1] if is_natural else "".join(reversed(overridden[1]))


def _unescaped(link: re.Match[str]) -> str:
    return unwrapped(link[0]) if _signs(link[0]) & _ESCAPED_LINK else link[0]


def _joined(lone_characters: re.Match[str]) -> str:
    """One broken word shows the separator, which then comes out of the short words near it too."""
    text: str = lone_characters[0]
    word = re.search(_BROKEN_WORD, text)
    if word is None:
        return text
    separator: str = word[1]
    pieces: list[str] = text.split(separator)
    joined = pieces[:1]
    for at in range(1, len(pieces)):
        before, after = pieces[at - 1][len(pieces[at - 1]) - 1 :], pieces[at][:1]
        starts_word = before.islower() and after.isupper()
        is_inside_word = before.isalnum() and after.isalnum() and not starts_word
        joined.append(pieces[at] if is_inside_word else separator + pieces[at])
    return "".join(joined)


@cython.cfunc
def _has_lone_letters(text: str) -> cython.bint:
    """A closer look: whether four characters stand alone, with the same thing between them."""
    end = len(text)
    for at in range(end - 6):
        separator: cython.Py_UCS4 = text[at + 1]
        if separator == text[at + 3] and separator == text[at + 5] and not separator.isalnum():
            starts = at == 0 or not text[at - 1].isalnum()
            if starts and text[at].isalpha() and (at + 7 == end or not text[at + 7].isalnum()):
                return True
    return False


@cython.cfunc
def _signs(text: str) -> cython.uchar:
    """Patterns are slow, so this rules out nearly all text first."""
    chars, width = PyUnicode_DATA(text), PyUnicode_KIND(text)
    if width == 1:
        return _signs_in(cython.cast(cython.p_uchar, chars), len(text))
    if width == 2:
        return _signs_in(cython.cast(cython.p_ushort, chars), len(text))
    return _signs_in(cython.cast(cython.p_uint, chars), len(text))


@cython.cfunc
@cython.exceptval(check=False)
def _signs_in(chars: cython.pointer[Char], length: Index) -> cython.uchar:
    """It has no branch, so the compiler tests many characters at once."""
    signs: cython.uchar = 0
    for at in range(length - 4):
        first, second, third = chars[at], chars[at + 1], chars[at + 2]
        repeats: cython.uchar = (first == third) & (first == chars[at + 4]) & (first != second)
        has_letters: cython.uchar = (second >= ord("A")) & (chars[at + 3] >= ord("A"))
        is_not_small: cython.uchar = (first < ord("a")) | (first > ord("z"))
        signs |= (repeats & has_letters & is_not_small) * _BROKEN_WORDS
        is_escape: cython.uchar = (first == ord("%")) | (first == ord("-"))
        is_colon: cython.uchar = (second == ord("3")) & ((third | 0x20) == ord("a"))
        is_slash: cython.uchar = (second == ord("2")) & ((third | 0x20) == ord("f"))
        signs |= (is_escape & (is_colon | is_slash)) * _ESCAPED_LINK
    return signs
