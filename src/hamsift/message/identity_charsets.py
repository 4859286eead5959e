"""How the fields that identify a mail are decoded. It must never change, even for the better.

Stores hold digests of the result, and not the mails to make new ones from. So it cannot rest on a
library's labels or guesses, which differ between releases. No feature is made from this text.
"""

from encodings.aliases import aliases

# Senders name a charset and then use its superset, so mail clients read the superset.
_SUPERSETS = {
    "cp1252": ("latin_1", "iso8859_1"),
    "cp1254": ("iso8859_9",),
    "cp874": ("tis_620", "iso8859_11", "windows_874"),
    "gb18030": ("gb2312", "gbk", "x_gbk", "euc_cn", "gb_2312_80"),
    "cp950": ("big5",),
    "cp949": ("euc_kr",),
    "cp932": ("shift_jis", "x_sjis", "windows_31j"),
    "iso2022_jp_ext": ("iso2022_jp",),
    "iso8859_8": ("iso_8859_8_i",),
}
_UNLIKE_ASCII = {"iso2022_jp_ext", "iso2022_kr", "hz", "utf_7", "utf_16", "utf_16_be", "utf_16_le"}
# A sender's word never reaches Python's codec registry, which also holds zlib and punycode.
_CODECS = {
    **{codec: codec for codec in (*_SUPERSETS, *_UNLIKE_ASCII)},
    **{codec: codec for codec in ("utf_8", "euc_jp", "big5hkscs", "koi8_r", "koi8_u", "mac_roman")},
    **{f"cp{page}": f"cp{page}" for page in (437, 850, 866, *range(1250, 1259))},
    **{f"iso8859_{part}": f"iso8859_{part}" for part in (*range(2, 11), *range(13, 17))},
    **{name: codec for codec, names in _SUPERSETS.items() for name in names},
}
_SAMPLE_BYTES = 4096
_FEWEST_WIDE_CHARACTERS = 3
_WIDE_CHARACTERS_PER_ERROR = 8


def decode_for_identity(data: bytes, charset: str) -> str:
    name = charset.replace("-", "_")
    codec = _CODECS.get(aliases.get(name, name), "")
    if codec not in _UNLIKE_ASCII and data.isascii():
        return data.decode()
    try:
        text = data.decode(codec or "utf_8")
    except UnicodeDecodeError:
        return _decode_damaged(data, codec)
    return _without_surrogates(text) if codec == "utf_7" else text


def _decode_damaged(data: bytes, declared: str) -> str:
    sample = data[:_SAMPLE_BYTES]
    if declared and _fits(sample, declared):
        codec = declared
    elif _fits(sample, "utf_8"):
        codec = "utf_8"
    elif _fits(sample, "gb2312"):
        codec = "gb18030"
    elif _fits(sample, "cp932") and _has_kana(sample):
        codec = "cp932"
    else:
        codec = declared or "cp1252"
    return _without_surrogates(data.decode(codec, "replace"))


def _fits(data: bytes, codec: str) -> bool:
    """Whether characters of several bytes far outnumber errors. Accented letters seldom pair up."""
    text = data.decode(codec, "replace")
    wide, errors = len(data) - len(text), text.count("\ufffd")
    return wide >= max(_FEWEST_WIDE_CHARACTERS, errors * _WIDE_CHARACTERS_PER_ERROR)


def _has_kana(data: bytes) -> bool:
    """Most Western text is valid Shift JIS too, but lacks the two bytes that start a kana."""
    return data.count(0x82) + data.count(0x83) >= _FEWEST_WIDE_CHARACTERS


def _without_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()
