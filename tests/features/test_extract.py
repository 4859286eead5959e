import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamsift.features.extract import Extractor
from hamsift.features.features import Features
from hamsift.features.scheme import Scheme
from hamsift.message import Message, read_message

HEADERS = b"From: Ann <ann@example.org>\nSubject: Hello there\n"


def named(message):
    extractor = Extractor(Scheme())
    keys = extractor.read(read_message(message)).key_list()
    return {key: extractor.name(i) for i, key in enumerate(keys)}


def names(message):
    return set(named(message).values())


def test_text_gives_words_pairs_stems_numbers_and_a_summary():
    assert names("Claim 500 NOW!") == {
        *("claim", "500", "now", "!", "claim 500", "500 now", "now!"),
        *("clai…", "50…", "digits:3"),
        *("length:12-15", "capitals:2", "numbers:1", "first:claim", "last:!"),
        "(this very message)",
    }


def test_each_part_of_a_mail_has_features_of_its_own():
    mail = HEADERS + b'Content-Type: text/html\n\n<a href="http://shop.example/buy">hello</a>'
    assert {
        *("hello", "subject:hello", "subject:hello there", "url:shop.example"),
        *("from:ann", "from:example.org", "from:<ann@example.org>", "mime:type:text/html"),
    } <= names(mail)
    assert "from:@" not in names(mail)


def test_a_mail_that_is_only_an_attachment_has_features():
    mail = b'Content-Type: application/zip; name="invoice.zip"\n\nUEsDBA==\n'
    assert {"attachment:invoice", "attachment:zip"} <= names(mail)


def test_other_filters_leave_no_features():
    marked = HEADERS.replace(b"Hello", b"[SPAM] Hello") + b"X-Spam-Flag: YES\nStatus: RO\n"
    assert named(marked + b"\nbody") == named(HEADERS + b"\nbody")


def test_unseen_text_counts_only_where_there_is_little_else():
    assert "unseen:pitch" in names(Message(text="Hi", unseen="pitch"))
    assert "unseen:padding" not in names(Message(text="pitch " * 50, unseen="padding"))


@pytest.mark.parametrize(
    "disguised",
    [
        "Free Pills",
        "ｆｒｅｅ ｐｉｌｌｓ",
        "𝐟𝐫𝐞𝐞 𝐩𝐢𝐥𝐥𝐬",
        "frее рills",
        "fréé pïlls",
        "fr\u200bee pi\u00adlls",
    ],
)
def test_disguised_words_are_the_plain_ones(disguised):
    plain = {
        key for key, name in named("free pills").items() if ":" not in name and "(" not in name
    }
    assert plain <= named(disguised).keys()


@pytest.mark.parametrize(
    ("one", "other"), [("STRASSE", "straße"), ("ﬁne", "fine"), ("ΟΔΟΣ", "οδος")]
)
def test_case_and_ligatures_fold(one, other):
    assert next(iter(named(one))) == next(iter(named(other)))


@pytest.mark.parametrize("text", ["thé", "한국어 메일", "がぎぐ"])
def test_composed_and_decomposed_text_have_the_same_features(text):
    composed, decomposed = (named(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert composed.keys() == decomposed.keys()
    assert text.split()[0] in composed.values() or text[:2] in composed.values()


@pytest.mark.parametrize("text", ["免费发票", "むりょう", "ฟรีเง"])
def test_scripts_without_spaces_give_character_pairs(text):
    assert {text[i : i + 2] for i in range(len(text) - 1)} <= names(text)


@pytest.mark.parametrize("padding", ["word " * 5000, " " * 50_000, "\u200b \n" * 50_000])
def test_padding_on_one_side_does_not_hide_the_pitch(padding):
    assert "cheap pills" in names(f"{padding} cheap pills")
    assert "cheap pills" in names(f"cheap pills {padding}")


def test_anagrams_and_swapped_pairs_differ():
    words = ["listen", "silent", "enlist", "aab", "aba", "baa", "a", "aa", "aaa"]
    assert len({next(iter(named(word))) for word in words}) == len(words)
    assert named("a b").keys() != named("b a").keys()


ANY_TEXT = st.text(st.characters() | st.sampled_from("aB1 .@ﷺ한\u200b"))


@settings(derandomize=True, deadline=None)
@given(ANY_TEXT, ANY_TEXT, st.integers(1, 200))
def test_any_message_has_distinct_features_with_short_printable_names(text, value, times):
    message = Message(text * times, value, (("received", value * times),) * times, (value,))
    extractor = Extractor(Scheme())
    features = extractor.read(message)
    keys = features.key_list()
    taught = Features.unpack(features.pack()).key_list()
    has_middle = len(message.text) > 2000
    assert taught == (keys[: len(taught)] if has_middle else keys)
    assert len(keys) == len(set(keys))
    for index in range(len(keys)):
        name = extractor.name(index)
        assert 0 < len(name) < 200
        assert not {unicodedata.category(char) for char in name} & {"Cc", "Cf", "Cs"}


def test_the_day_on_which_a_mail_came_is_no_feature():
    def mail(day):
        return (
            f"Received: from a.example ([192.0.2.1]) by b; {day} 09:30:00 +0100\n"
            f"Date: {day} 09:29:00 +0200\n\nHi"
        )

    april, may = (named(mail(day).encode()) for day in ("Mon, 5 Apr 2021", "Tue, 6 May 2025"))
    assert april == may
    assert {"received:a.example", "date:0200"} <= set(april.values())
    assert len(set(april.values())) == len(april)
