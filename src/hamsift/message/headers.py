# cython: language_level=3, boundscheck=True, infer_types=True, auto_pickle=False
"""Finds the wanted fields in the header of a mail or of one of its parts."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.scan import BLANKS, Buffer, ByteSet, find

from hamsift.message.limits import MAX_HEADER_BYTES, MAX_HEADERS

# Only what the sender or a relay writes. Whatever a filter, the final delivery or the recipient's
# mail client adds comes after the verdict, and a model that learned it would learn the label.
ALLOWED = frozenset(
    {
        *("from", "sender", "reply-to", "errors-to", "organization", "to", "cc"),
        *("date", "message-id", "in-reply-to", "references", "received", "x-originating-ip"),
        *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
        *("list-id", "list-unsubscribe", "precedence", "auto-submitted"),
        *("mime-version", "content-type", "content-transfer-encoding", "content-language"),
    }
)

_READ_APART = {"subject", "content-disposition", "authentication-results"}
KNOWN = {name.encode(): name for name in ALLOWED | _READ_APART}
_NAME = cython.declare(ByteSet, ByteSet(bytes(range(ord("!"), 127)).replace(b":", b"")))
_INDENT = cython.declare(ByteSet, ByteSet(b" \t"))
_BYTE_ORDER_MARK = cython.declare(bytes, b"\xef\xbb\xbf")


class Header:
    """The wanted fields, unfolded but not decoded, and where the body starts.

    The header ends at a blank line, or where lines stop being fields.
    """

    def __init__(self, data: bytes, start: Index, wanted: dict[bytes, str]) -> None:
        self.fields: list[tuple[str, bytes]] = []
        self.first: dict[str, bytes] = {}
        self.limits: tuple[str, ...] = ()
        scratch = Buffer()
        at, end = start, len(data)
        colon = _colon(data, at)
        while colon < end:
            scratch.add_name(data, at, colon)
            name = wanted.get(scratch.take())
            at = _field_end(data, colon)
            if name is not None:
                scratch.add_words(data, colon + 1, BLANKS.trim(data, colon + 1, at))
                self.keep(name, scratch)
            colon = _colon(data, at)
            if colon == end:
                at = _past_stray_line(data, at)
                colon = _colon(data, at)
        text_at = at + 1 if at < end and data[at] == ord("\r") else at
        self.is_closed = text_at < end and data[text_at] == ord("\n")
        if self.is_closed:
            self.body = text_at + 1
        else:
            # Without a wanted field or a blank line, this was prose with a colon in it.
            self.body = at if self.fields else start

    def keep(self, name: str, value: Buffer) -> cython.int:
        if value.size > MAX_HEADER_BYTES:
            value.cut(MAX_HEADER_BYTES)
            self.note("limit:header-length")
        unfolded = value.take()
        if name not in self.first:
            self.first[name] = unfolded
        elif len(self.fields) >= MAX_HEADERS:
            return self.note("limit:headers")
        self.fields.append((name, unfolded))
        return 0

    def note(self, limit: str) -> cython.int:
        if limit not in self.limits:
            self.limits += (limit,)
        return 0


def mail_header(data: bytes, start: Index, wanted: dict[bytes, str]) -> Header:
    """The header of a whole mail, past what saving it to a file may have put first."""
    end = len(data)
    if data.startswith(_BYTE_ORDER_MARK, start):
        start += len(_BYTE_ORDER_MARK)
    at = start
    while data.startswith((b"From ", b">From "), at) and _colon(data, at) == end:
        at = min(find(data, at, end, ord("\n")) + 1, end)
    return Header(data, at if _colon(data, at) < end else start, wanted)


def starts_with_header(data: bytes) -> bool:
    """It takes two known fields, or one and the blank line that ends a header."""
    header = mail_header(data, 0, KNOWN)
    return len(header.first) + header.is_closed >= 2


@cython.cfunc
def _colon(data: bytes, line: Index) -> Index:
    """Where the name of the field on this line ends, or the end of the data if it is no field."""
    end = len(data)
    name_end = _NAME.skip(data, line, end)
    colon = _INDENT.skip(data, name_end, end)
    # A boundary may hold a colon, and its delimiter must still end the part.
    is_field: cython.bint = (
        line < name_end and colon < end and data[colon] == ord(":") and data[line] != ord("-")
    )
    return colon if is_field else end


@cython.cfunc
def _past_stray_line(data: bytes, line: Index) -> Index:
    """A field folded without its indent must not turn the fields after it into body text."""
    end = len(data)
    if line == end or data[line] in b"\r\n-":
        return line
    after = _field_end(data, line)
    colon = _colon(data, after)
    if colon == end:
        return line
    name = data[after:colon].lower()
    return after if name in KNOWN or b"-" in name else line


@cython.cfunc
def _field_end(data: bytes, at: Index) -> Index:
    end = len(data)
    while True:
        at = min(find(data, at, end, ord("\n")) + 1, end)
        if at == end or data[at] not in b" \t":
            return at
