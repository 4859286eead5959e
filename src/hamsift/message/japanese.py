"""Reads the characters that NEC and IBM added to JIS X 0208, such as ① and 髙.

Mail clients take them in every Japanese charset, but Python has them only in Windows' Shift JIS.
"""

import codecs

# Each such character costs a call into Python, so a longer text goes without them.
_MOST_BYTES = 256 * 1024
_HANDLER = "hamsift.vendor-characters"
_ROW_LENGTH = 94


def with_vendor_characters(data: bytes, codec: str) -> str:
    """Decodes ISO-2022-JP or EUC-JP."""
    return data.decode(codec, _HANDLER if len(data) <= _MOST_BYTES else "replace")


def _vendor_character(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    first = 0xA1 if error.encoding == "euc_jp" else 0x21
    row_and_cell = [byte - first for byte in error.object[error.start : error.start + 2]]
    if len(row_and_cell) < 2 or not all(0 <= place < _ROW_LENGTH for place in row_and_cell):
        return "\ufffd", error.end
    row, cell = row_and_cell
    # Shift JIS has two rows for each first byte, and leaves a gap in the range of either byte.
    lead, trail = divmod(row * _ROW_LENGTH + cell, 2 * _ROW_LENGTH)
    pair = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return pair.decode("cp932", "replace")[0], error.start + 2


codecs.register_error(_HANDLER, _vendor_character)
