# cython: language_level=3, boundscheck=True, infer_types=True
"""Reads the characters that NEC and IBM added to JIS X 0208, such as ① and 髙.

Mail clients take them in every Japanese charset, but Python has them only in Windows' Shift JIS.
"""

import codecs
from functools import cache

import cython
from cython import Py_ssize_t as Index

_HANDLER = "hamsift.vendor-characters"
_ROW_LENGTH = cython.declare(cython.int, 94)


def with_vendor_characters(data: bytes, codec: str) -> str:
    """Decodes ISO-2022-JP or EUC-JP."""
    return data.decode(codec, _HANDLER)


def _replacement(error: UnicodeDecodeError) -> tuple[str, int]:
    data: bytes = error.object
    at: Index = error.start
    if at + 1 < len(data):
        first: cython.int = 0xA1 if error.encoding == "euc_jp" else 0x21
        row, cell = data[at] - first, data[at + 1] - first
        if 0 <= row < _ROW_LENGTH and 0 <= cell < _ROW_LENGTH:
            return _character(row * _ROW_LENGTH + cell), at + 2
    return "\ufffd", error.end


@cache
def _character(number: int) -> str:
    """Shift JIS has two rows for each first byte, and leaves a gap in the range of either byte."""
    lead, trail = divmod(number, 2 * _ROW_LENGTH)
    pair = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return pair.decode("cp932", "replace")[0]


codecs.register_error(_HANDLER, _replacement)  # type: ignore[arg-type]
