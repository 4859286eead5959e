# cython: language_level=3, boundscheck=True, infer_types=True
"""Rejoins the lines of `format=flowed` text (RFC 3676), which may break even inside a word."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.scan import Buffer, ByteSet, find, spells

_QUOTES = cython.declare(ByteSet, ByteSet(b">"))
_RETURN = cython.declare(ByteSet, ByteSet(b"\r"))


def rejoined(body: bytes, deletes_space: cython.bint) -> bytes:
    """A line that ends in a space goes on in the next, if that is quoted as deeply."""
    joined = Buffer()
    open_depth: Index = -1  # Of the line that goes on.
    line: Index = 0
    while line < len(body):
        line_end = find(body, line, len(body), ord("\n"))
        end = _RETURN.trim(body, line, line_end)
        depth = _QUOTES.skip(body, line, end) - line
        start = line + depth
        start += start < end and body[start] == ord(" ")  # The sender's stuffing.
        is_signature_mark = spells(body, start, end, b"-- ")
        if depth != open_depth or is_signature_mark:
            if line:
                joined.add_byte(ord("\n"))
            if depth:
                joined.add(body, line, start)
        goes_on = start < end and body[end - 1] == ord(" ") and not is_signature_mark
        joined.add(body, start, end - 1 if goes_on and deletes_space else end)
        open_depth = depth if goes_on else -1
        line = line_end + 1
    return joined.take()
