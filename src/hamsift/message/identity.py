# cython: language_level=3, boundscheck=True, infer_types=True
"""What stays the same in a mail between the filter and the folder that it ends up in."""

import cython
from cython.cimports.hamsift.message.decoding import decode_field
from cython.cimports.hamsift.message.headers import mail_header
from cython.cimports.hamsift.message.scan import BLANKS, Buffer, ByteSet, find

from hamsift.message.identity_charsets import decode_for_identity
from hamsift.message.subject import without_filter_tags

_IDENTIFYING = cython.declare(
    dict, {name.encode(): name for name in ("message-id", "from", "subject", "date")}
)
_QUOTES = cython.declare(ByteSet, ByteSet(b">"))


def lasting_content(mail: bytes) -> bytes:
    """Four fields without their blanks, a line each, then the body. Stored digests rest on this."""
    header = mail_header(mail, 0, _IDENTIFYING)
    content = Buffer()
    for name in _IDENTIFYING.values():
        text: str = decode_field(header.first.get(name, b""), "", decode_for_identity)
        if name == "subject":
            text = without_filter_tags(text)
        value: bytes = "".join(text.split()).encode()
        content.add(value, 0, len(value))
        content.add_byte(ord("\n"))

    line = header.body
    end = BLANKS.trim(mail, line, len(mail))
    while line < end:
        line_end = find(mail, line, end, ord("\n"))
        unquoted = _QUOTES.skip(mail, line, line_end)
        if unquoted > line and mail.startswith(b"From ", unquoted):
            line = unquoted
        content.add(mail, line, BLANKS.trim(mail, line, line_end))
        content.add_byte(ord("\n"))
        line = line_end + 1
    return content.take()
