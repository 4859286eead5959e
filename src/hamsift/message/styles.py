# cython: language_level=3, boundscheck=True, infer_types=True
"""Reads from CSS whether text can be seen. Whatever is in doubt counts as seen."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.scan import BLANKS, ByteSet, find, spells
from cython.cimports.hamsift.message.styles import Look

UNKNOWN = -1

_LARGEST_UNREADABLE_PIXELS = cython.declare(cython.double, 2)
_LARGEST_UNREADABLE_OPACITY = cython.declare(cython.double, 0.05)
_NEAREST_OFF_SCREEN_PIXELS = cython.declare(cython.double, -999)
_FAINTEST_CONTRAST = cython.declare(cython.int, 12)  # In any one channel, of 255.
_NOT_A_NUMBER = cython.declare(cython.double, float("nan"))
_NUMBER = cython.declare(ByteSet, ByteSet(b"0123456789.+-"))
_DIGITS = cython.declare(ByteSet, ByteSet(b"0123456789"))
_HEX_DIGITS = cython.declare(ByteSet, ByteSet(b"0123456789abcdefABCDEF"))
_SEPARATORS = cython.declare(ByteSet, ByteSet(b" ,"))


def plain_look() -> Look:
    return Look(
        is_block=False,
        is_undisplayed=False,
        is_gone=False,
        is_transparent=False,
        is_on_picture=False,
        is_invisible=False,
        is_tiny=False,
        is_right_to_left=False,
        overrides_direction=False,
        colour=0x000000,
        background=0xFFFFFF,
    )


def hides(look: cython.pointer[Look]) -> cython.bint:
    if look.is_gone or look.is_transparent or look.is_invisible or look.is_tiny:
        return True
    if look.is_on_picture or look.colour == UNKNOWN or look.background == UNKNOWN:
        return False
    contrast = 0
    for channel in range(3):
        shift = 8 * channel
        difference = (look.colour >> shift & 0xFF) - (look.background >> shift & 0xFF)
        contrast = max(contrast, difference, -difference)
    return contrast < _FAINTEST_CONTRAST


def apply_style(look: cython.pointer[Look], css: bytes, start: Index, end: Index) -> cython.int:
    """Changes a look by the declarations in the range."""
    positioned = clipped = False
    opacity = left = height = _NOT_A_NUMBER
    colon: Index
    while (colon := find(css, start, end, ord(":"))) < end:
        name = BLANKS.skip(css, start, colon)
        name_end = BLANKS.trim(css, name, colon)
        stop = find(css, colon, end, ord(";"))
        value = BLANKS.skip(css, colon + 1, stop)
        value_end = BLANKS.trim(css, value, find(css, value, stop, ord("!")))
        start = min(stop + 1, end)
        if spells(css, name, name_end, b"display"):
            _apply_display(look, css, value, value_end)
        elif spells(css, name, name_end, b"opacity"):
            opacity = _number(css, value, value_end)
        elif spells(css, name, name_end, b"position"):
            positioned = not spells(css, value, value_end, b"static")
        elif spells(css, name, name_end, b"left"):
            left = _number(css, value, value_end)
        elif spells(css, name, name_end, b"height") or spells(css, name, name_end, b"max-height"):
            height = _number(css, value, value_end)
        elif spells(css, name, name_end, b"overflow"):
            clipped = spells(css, value, value_end, b"hidden")
        elif not spells(css, value, value_end, b"inherit"):
            _apply_inherited(look, css, name, name_end, value, value_end)
    look.is_transparent |= opacity <= _LARGEST_UNREADABLE_OPACITY
    look.is_gone |= positioned and left <= _NEAREST_OFF_SCREEN_PIXELS
    look.is_gone |= look.is_block and clipped and height == 0
    return 0


@cython.cfunc
def _apply_display(look: cython.pointer[Look], css: bytes, value: Index, end: Index) -> cython.void:
    look.is_undisplayed = spells(css, value, end, b"none")
    # Columns are inline blocks, with nothing between the words of one and of the next.
    if not look.is_undisplayed and not spells(css, value, end, b"inline-block"):
        look.is_block = not spells(css, value, end, b"inline")


@cython.cfunc
def _apply_inherited(
    look: cython.pointer[Look], css: bytes, name: Index, name_end: Index, value: Index, end: Index
) -> cython.void:
    if spells(css, name, name_end, b"visibility"):
        look.is_invisible = spells(css, value, end, b"hidden")
    elif spells(css, name, name_end, b"font-size") or spells(css, name, name_end, b"font"):
        look.is_tiny = _is_tiny(css, value, end, look.is_tiny)
    elif spells(css, name, name_end, b"direction"):
        look.is_right_to_left = spells(css, value, end, b"rtl")
    elif spells(css, name, name_end, b"unicode-bidi"):
        look.overrides_direction = css[value:end].lower().endswith(b"override")
    elif spells(css, name, name_end, b"color"):
        is_clear = spells(css, value, end, b"transparent")
        look.colour = look.background if is_clear else colour(css, value, end)
    elif spells(css, name, name_end, b"background-image"):
        look.is_on_picture = True
    elif (
        spells(css, name, name_end, b"background")
        or spells(css, name, name_end, b"background-color")
    ) and not spells(css, value, end, b"transparent"):
        look.background = colour(css, value, end)


@cython.cfunc
def _is_tiny(css: bytes, start: Index, end: Index, parent_is_tiny: cython.bint) -> cython.bint:
    size = _number(css, start, end)
    unit = _NUMBER.skip(css, start, end)
    if spells(css, unit, end, b"%"):
        size /= 100
    if spells(css, unit, end, b"%") or spells(css, unit, end, b"em"):
        return size * 16 <= _LARGEST_UNREADABLE_PIXELS or (parent_is_tiny and size <= 2)
    unit_end = min(unit + 2, end)
    if spells(css, unit, unit_end, b"px") or spells(css, unit, unit_end, b"pt"):
        return 0 <= size <= _LARGEST_UNREADABLE_PIXELS
    return size == 0


@cython.cfunc
def _number(css: bytes, at: Index, end: Index) -> cython.double:
    """The number that a value starts with; else NaN, for which every comparison is false."""
    sign = -1.0 if at < end and css[at] == ord("-") else 1.0
    if at < end and css[at] in b"+-":
        at += 1
    start = at
    number, scale, is_fraction = 0.0, 1.0, False
    while at < end and css[at] in b"0123456789.":
        if css[at] == ord("."):
            is_fraction = True
        else:
            number = number * 10 + (css[at] - ord("0"))
            scale *= 10 if is_fraction else 1
        at += 1
    return sign * number / scale if at > start else _NOT_A_NUMBER


def colour(css: bytes, start: Index, end: Index) -> cython.int:
    """0xRRGGBB for white, black, hexadecimal and rgb() colours; UNKNOWN for any other."""
    if spells(css, start, end, b"white"):
        return 0xFFFFFF
    if spells(css, start, end, b"black"):
        return 0
    if spells(css, start, min(start + len(b"rgb("), end), b"rgb("):
        return _rgb(css, start + len(b"rgb("), end)
    if start < end and css[start] == ord("#"):
        start += 1
    if end - start not in (3, 6) or _HEX_DIGITS.skip(css, start, end) < end:
        return UNKNOWN
    value = 0
    for place in range(6):
        digit = css[start + place * (end - start) // 6] | 0x20
        value = value << 4 | (digit - ord("0") if digit <= ord("9") else digit - ord("a") + 10)
    return value


@cython.cfunc
def _rgb(css: bytes, at: Index, end: Index) -> cython.int:
    value = 0
    for _ in range(3):
        at = _SEPARATORS.skip(css, at, end)
        channel = _number(css, at, end)
        if not 0 <= channel <= 255:
            return UNKNOWN
        value = value << 8 | cython.cast(cython.int, channel)
        at = _DIGITS.skip(css, at, end)
    return value if spells(css, at, end, b")") else UNKNOWN
