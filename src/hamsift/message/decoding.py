# cython: language_level=3, boundscheck=True, infer_types=True
"""Undoes MIME's encodings of bodies, fields and parameters, as forgivingly as a mail client."""

import re
from binascii import a2b_qp
from collections.abc import Callable
from functools import cache

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.scan import BLANKS, Buffer, ByteSet, find

from hamsift.message.charsets import decode_text
from hamsift.message.limits import MAX_ENCODED_WORDS

Decoder = Callable[[bytes, str], str]  # From bytes and the label of their charset.

_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_SEXTETS = cython.declare(cython.int[256], [_ALPHABET.find(byte) for byte in range(256)])
_BASE64 = cython.declare(ByteSet, ByteSet(_ALPHABET + b"= \t\r\n"))
_TOKEN_END = cython.declare(ByteSet, ByteSet(b" ;(\"',="))
_PARAMETER_END = cython.declare(ByteSet, ByteSet(b";="))
_LONGEST_TOKEN = cython.declare(Index, 80)


def decode_body(body: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return _decode_base64_body(body)
    return a2b_qp(body) if encoding == "quoted-printable" else body


@cython.cfunc
def _decode_base64_body(body: bytes) -> bytes:
    """Base64 may be salted with junk, end in a list's plain footer, or be decoded already."""
    foreign = _BASE64.skip(body, 0, len(body))
    if foreign == len(body):
        return _decode_base64(body)
    line: Index = body.rfind(b"\n", 0, foreign) + 1
    rest = body[line:]
    return _decode_base64(body if _is_like_base64(rest) else body[:line]) + b"\n" + rest


@cython.cfunc
def _is_like_base64(data: bytes) -> cython.bint:
    """Base64 is largely letters, with about as many capitals as small ones. Prose is not."""
    capitals = len(data) - len(data.translate(None, _ALPHABET[:26]))
    small = len(data) - len(data.translate(None, _ALPHABET[26:52]))
    return 3 * min(capitals, small) > max(capitals, small, len(data) // 4)


@cython.cfunc
def _decode_base64(data: bytes) -> bytes:
    """Unlike binascii's, this survives a missing end and reads on after padding."""
    decoded = Buffer()
    bits: cython.uint = 0
    count: Index = 0
    byte: cython.uchar
    for byte in data:
        if _SEXTETS[byte] >= 0:
            bits = bits << 6 | _SEXTETS[byte]
            count += 6
            if count >= 8:
                count -= 8
                decoded.add_byte(bits >> count & 0xFF)
        elif byte == ord("="):
            count = 0
    return decoded.take()


def decode_field(value: bytes, charset: str, decode: Decoder) -> str:
    """The text of a field, with its RFC 2047 encoded words. Raw 8-bit text may be in charset."""
    end = len(value)
    if find(value, 0, end, ord("?")) == end or b"=?" not in value:
        return _decode_raw(value, charset, decode)
    pieces: list[bytes] = _encoded_word().split(value, MAX_ENCODED_WORDS)
    texts = [_decode_raw(pieces[0], charset, decode)]
    pending = b""
    for at in range(1, len(pieces), 4):
        label, encoding, payload, gap = pieces[at], pieces[at + 1], pieces[at + 2], pieces[at + 3]
        pending += _decode_base64(payload) if encoding in b"bB" else a2b_qp(payload, header=True)
        is_adjacent = at + 4 < len(pieces) and not gap.strip()
        # A character may be split between two words.
        if not is_adjacent or pieces[at + 4] != label:
            texts.append(decode(pending, token(label.partition(b"*")[0])))
            pending = b""
        if not is_adjacent:
            texts.append(_decode_raw(gap, charset, decode))
    return " ".join("".join(texts).replace("\0", "").split())


@cython.cfunc
def _decode_raw(value: bytes, charset: str, decode: Decoder) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return decode(value, charset)


@cache
def _encoded_word() -> re.Pattern[bytes]:
    return re.compile(rb"=\?([^?]*)\?([bBqQ])\?([^?]*)\?=")


def token(value: bytes) -> str:
    """The first word of a field or parameter, in lower case."""
    if not value:
        return ""
    start = _TOKEN_END.skip(value, 0, len(value))
    word = Buffer()
    word.add_name(value, start, _TOKEN_END.find(value, start, len(value)))
    word.cut(_LONGEST_TOKEN)
    return word.take().decode("latin-1")


def parameters(value: bytes) -> dict[bytes, bytes]:
    """The `name=value` pairs that follow a field's first word. Of two, the first counts."""
    found: dict[bytes, bytes] = {}
    scratch = Buffer()
    end = len(value)
    at = _TOKEN_END.find(value, 0, end)
    equals: Index
    while (equals := _PARAMETER_END.find(value, at, end)) < end:
        if value[equals] == ord(";"):
            at = equals + 1
            continue
        scratch.add_name(value, at, equals)
        name = scratch.take()
        start = BLANKS.skip(value, equals + 1, end)
        if start < end and value[start] == ord('"'):
            at = _add_quoted(scratch, value, start + 1)
        else:
            at = find(value, start, end, ord(";"))
            scratch.add(value, start, BLANKS.trim(value, start, at))
        found.setdefault(name, scratch.take())
    return _with_sections_joined(found) if find(value, 0, end, ord("*")) < end else found


@cython.cfunc
def _add_quoted(target: Buffer, value: bytes, at: Index) -> Index:
    end = len(value)
    while at < end and value[at] != ord('"'):
        if value[at] == ord("\\") and at + 1 < end and value[at + 1] in b'\\"':
            at += 1
        target.add_byte(value[at])
        at += 1
    return min(at + 1, end)


@cython.cfunc
def _with_sections_joined(found: dict[bytes, bytes]) -> dict[bytes, bytes]:
    """RFC 2231 spreads a value over `name*0`, `name*1`...; a last `*` marks percent-encoding."""
    for name in (b"boundary", b"charset", b"name", b"filename"):
        sections: list[bytes] = []
        charset = b""
        if name + b"*" in found:
            found[name + b"*0*"] = found[name + b"*"]
        while (key := b"%b*%d" % (name, len(sections))) in found or key + b"*" in found:
            if key in found:
                sections.append(found[key])
                continue
            encoded = found[key + b"*"]
            if not sections and encoded.count(b"'") >= 2:
                charset, _language, encoded = encoded.split(b"'", 2)
            sections.append(a2b_qp(encoded.replace(b"=", b"%3D").replace(b"%", b"=")))
        if sections:
            found[name] = decode_text(b"".join(sections), token(charset)).encode()
    return found
