# cython: language_level=3, boundscheck=True, infer_types=True
"""Turns bytes into text under the charset that a mail declares, or else the one that they fit."""

import codecs
from functools import lru_cache

import cython
import webencodings
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.scan import BLANKS, Buffer, ByteSet, find

from hamsift.message.japanese import with_vendor_characters

# A sender's label never reaches Python's codec registry, which also holds zlib and punycode.
# The web has banned these charsets, but mail clients still read them.
_MAIL_ONLY = {"utf-7": "utf-7", "iso-2022-kr": "iso2022_kr", "hz-gb-2312": "hz"}
# Python's codec lacks characters that senders use under these names.
_WIDER = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}
_UNLIKE_ASCII = cython.declare(
    frozenset, frozenset({"iso2022_jp_ext", "utf-16-be", "utf-16-le", *_MAIL_ONLY.values()})
)
_ESCAPE = cython.declare(cython.uchar, 0x1B)
_TELLING = cython.declare(ByteSet, ByteSet(bytes([_ESCAPE, *range(0x80, 0x100)])))
_SAMPLE_BYTES = cython.declare(Index, 256)
_CONTEXT_BYTES = cython.declare(Index, 8)
_WIDE_CHARACTERS_PER_ERROR = cython.declare(Index, 4)


def decode_text(data: bytes, charset: str) -> str:
    """Never fails, and never gives a lone surrogate."""
    return decode_with_charset(data, charset)[0]


def decode_with_charset(data: bytes, charset: str) -> tuple[str, str]:
    """The text, and the charset that it was read in: the given one, unless that does not fit."""
    codec: str = _codec(charset)
    if codec not in _UNLIKE_ASCII and data.isascii():
        # ISO-2022-JP is all ASCII bytes, and is known only by its escapes.
        is_plain = codec or find(data, 0, len(data), _ESCAPE) == len(data)
        if is_plain:
            return data.decode(), charset if codec else ""
    else:
        text = _decode(data, codec or "utf-8")
        if _fits(data, text):
            return text, charset if codec else "utf-8"
    charset = _detect(data)
    return _decode(data, _codec(charset)), charset


@lru_cache(maxsize=256)
def _codec(charset: str) -> str:
    """Empty for a label that is unknown, or ASCII and so no help."""
    encoding = None if "ascii" in charset else webencodings.lookup(charset)
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return _MAIL_ONLY.get(charset, "")
    return _WIDER.get(encoding.codec_info.name, encoding.codec_info.name)


@cython.cfunc
def _decode(data: bytes, codec: str) -> str:
    """As in a browser, a byte order mark outranks the label."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if data.startswith(codecs.BOM_UTF8):
        return data.decode("utf-8-sig", "replace")
    if codec in ("iso2022_jp_ext", "euc_jp"):
        return with_vendor_characters(data, codec)
    text = data.decode(codec, "replace")
    return text.encode(errors="replace").decode() if codec == "utf-7" else text


@cython.cfunc
def _fits(data: bytes, text: str) -> cython.bint:
    """A stray byte among many well-formed characters is damage, and no sign of another charset."""
    errors: Index = text.count("\ufffd")
    return errors * _WIDE_CHARACTERS_PER_ERROR <= len(data) - len(text)


@cython.cfunc
def _detect(data: bytes) -> str:
    from chardetng_py import EncodingDetector  # Few mails need it.

    detector = EncodingDetector()
    detector.feed(_sample(data), last=False)
    name = detector.guess(tld=None, allow_utf8=True).lower()
    return "windows-874" if name == "cp874" else name  # Its one answer that is not a label.


@cython.cfunc
def _sample(data: bytes) -> bytes:
    """The first words that are not plain ASCII. The detector is slow, and others tell it little."""
    sample = Buffer()
    end: Index = 0
    telling: Index
    while sample.size < _SAMPLE_BYTES and (telling := _TELLING.find(data, end, len(data))) < len(
        data
    ):
        start = max(end, telling - _CONTEXT_BYTES)
        end = BLANKS.find(data, telling, min(telling + _SAMPLE_BYTES, len(data)))
        sample.add(data, start, end)
    return sample.take()
