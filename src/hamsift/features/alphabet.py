"""What a character counts as: its role in a token, and the letter that it stands for."""

import unicodedata
from functools import cache

# The roles of a character, as bits. One that has none separates tokens, as a space does.
VISIBLE = 1
JOINS = 2  # A run of these is one token; any other visible character is a token by itself.
CAPITAL = 4
SMALL = 8
DIGIT = 16
IGNORED = 32  # It shows nothing, so it neither splits a word nor changes it.
COMPOUND = 64  # It stands for several characters, as a ligature does.
MARK = 128  # It is part of a word in its own script, and a decoration on any other.

# Thai, Lao, Myanmar, Khmer, kana and Han. Each character is a token, so token pairs are
# character pairs.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x2E80, 0x30FF),
    (0x31F0, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)

# Accents, fillers and variation selectors, which are not in the "format" category, and marks that
# writers often leave out.
_BLANK = (
    (0x0300, 0x036F),
    (0x0640, 0x0640),  # The stroke that stretches an Arabic word.
    (0x064B, 0x065F),  # Arabic vowels, and the hamza and madda on a letter.
    (0x0670, 0x0670),
    *((nukta, nukta) for nukta in (0x093C, 0x09BC, 0x0A3C, 0x0ABC, 0x0B3C, 0x0C3C, 0x0CBC)),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x1AB0, 0x1AFF),
    (0x1DC0, 0x1DFF),
    (0x20D0, 0x20FF),
    (0x3099, 0x309A),
    (0xFE00, 0xFE0F),
    (0xE0100, 0xE01EF),
)

# Each Latin letter, with the case-folded Cyrillic, Greek and phonetic letters that pass for it.
_LOOK_ALIKES = (
    "aаαɑᴀ bвβʙ cсᴄ dԁᴅđ eеεᴇ fꜰ gɡɢ hһнηʜ iіιıɪ jјϳᴊ kкκᴋ lӏʟł mмμᴍ nɴ oоοᴏօø pрρᴘ qԛꞯ rʀ "
    "sѕꜱ tтτᴛ uᴜս vνѵᴠ wԝωᴡ xхχ yуүυʏ zζᴢ"
)
_LATIN = {twin: group[0] for group in _LOOK_ALIKES.split() for twin in group[1:]}

# Where A is: twice in brackets, in a black circle and in a black square.
_ENCLOSED_ALPHABETS = (0x249C, 0x1F110, 0x1F150, 0x1F170)
# Characters that are read as others, beyond what Unicode decomposes.
_SPELLINGS = {
    "ß": "ss",
    "ẞ": "SS",
    # Arabic, Persian and Urdu keyboards: alef, yeh, kaf and heh.
    **dict.fromkeys("\u0671", "\u0627"),
    **dict.fromkeys("\u0649\u06cc", "\u064a"),
    **dict.fromkeys("\u06a9", "\u0643"),
    **dict.fromkeys("\u0629\u06be\u06c0\u06c1\u06c2\u06c3\u06d5", "\u0647"),
    # Indic nasal signs: candrabindu and Gurmukhi's tippi, as anusvara.
    **{chr(sign): chr(sign + 1) for sign in (0x0901, 0x0981, 0x0A81, 0x0B01)},
    "\u0a70": "\u0a02",
    # Final consonants of Bengali and Malayalam, also written as a consonant with no vowel.
    "ৎ": "ত্",
    **{final: f"{consonant}\u0d4d" for final, consonant in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},
    **{chr(a + n): chr(ord("A") + n) for a in _ENCLOSED_ALPHABETS for n in range(26)},
}


def describe(code: int) -> tuple[int, int]:
    """A character's roles, and the code of the letter that it counts as."""
    parts = _parts(chr(code))
    if len(parts) != 1:
        return COMPOUND if parts else IGNORED, 0
    folded = parts.casefold()[0]
    return _role(parts), ord(_LATIN.get(folded, folded))


@cache
def expansion(char: str) -> str:
    """What a compound character stands for."""
    return _parts(char)


def readable(spelling: str) -> str:
    """Puts together again what `expansion` took apart."""
    return unicodedata.normalize("NFKC", spelling)


def _parts(char: str) -> str:
    # Decomposing needs no context, so text in any normal form is read alike, in one pass.
    usual = str(int(char)) if char.isdecimal() else _SPELLINGS.get(char, char)
    parts = unicodedata.normalize("NFKD", usual)
    if parts != usual:
        return "".join(map(_parts, parts))
    return "".join(p for p in parts if unicodedata.category(p) != "Cf" and not _within(p, _BLANK))


def _role(char: str) -> int:
    category = unicodedata.category(char)
    if char.isspace() or category in ("Cc", "Cs"):
        return 0
    if category[0] not in "LMN":
        return VISIBLE
    mark = MARK if category[0] == "M" else 0
    if _within(char, _UNSPACED):
        return VISIBLE | SMALL | mark
    case = CAPITAL if char.isupper() else DIGIT if char.isdigit() else SMALL
    return VISIBLE | JOINS | case | mark


def _within(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= ord(char) <= last for first, last in ranges)
