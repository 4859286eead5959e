import pytest

from tests.features.test_extract import named


def words(text):
    """Without the features of length and capitals, in which two spellings may differ."""
    summary = ("length:", "capitals:", "(this")
    return {key for key, name in named(text).items() if not name.startswith(summary)}


@pytest.mark.parametrize(
    ("variant", "usual"),
    [
        ("ꜰʀᴇᴇ ꞯᴜɪᴢ", "free quiz"),
        ("🅵🆁🅴🅴 🅒🅐🅢🅗 ⒩⒪⒲ 🄶🄾", "free cash now go"),
        ("f\u0489r\u0489ee c\u0e31a\u0e49sh n\u064eo\u0951w\u05b0", "free cash now"),
        ("с\u0e31ки\u0f71дка", "скидка"),
        ("مَجّـــاني", "مجاني"),
        ("أهلا إلى آخر جائزة", "اهلا الي اخر جايزه"),
        ("کلیک", "كليك"),
        ("\ufedb\ufee0\ufbff\ufb8f", "كليك"),
        ("मु\u095e्त ज\u093cरूर हाँ", "मुफ्त जरूर हां"),
        ("അവൻ", "അവന്\u200d"),
        ("٥٠٠ ۵۰۰ ५०० ৫০০ ๕๐๐", "500 500 500 500 500"),
    ],
)
def test_spelling_variants_are_one_word(variant, usual):
    assert words(variant) == words(usual)


@pytest.mark.parametrize(("one", "other"), [("काम", "कम"), ("กัน", "กน"), ("🇩🇪", "de")])
def test_what_changes_the_meaning_is_kept(one, other):
    assert words(one) != words(other)
