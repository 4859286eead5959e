from base64 import encodebytes

import pytest

from hamsift.message import digest, read_message
from hamsift.message.limits import MAX_TEXT_CHARACTERS
from tests.message.hostile import PITCH, SHAPES


def multipart(kind, *parts, boundary="b"):
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f'Content-Type: multipart/{kind}; boundary="{boundary}"\n\n{body}--{boundary}--\n'


def html(source):
    return f"Content-Type: text/html\n\n{source}"


@pytest.mark.parametrize(
    ("parts", "text", "unseen"),
    [
        (["\nplain", html("rich")], "rich", "plain"),
        ([html("rich"), "\nplain"], "rich", "plain"),
        ([html("decoy"), html("rich")], "rich", "decoy"),
        (["\nplain", html("<img src=x>")], "", "plain"),
        (["\ndecoy", "\nplain"], "plain", "decoy"),
        (["\nplain", "Content-Type: text/enriched\n\nbold"], "plain", "bold"),
        (["\nplain", multipart("related", html("rich"), boundary="c")], "rich", "plain"),
    ],
)
def test_of_alternatives_a_reader_sees_the_html(read, parts, text, unseen):
    message = read(multipart("alternative", *parts))
    assert (message.text, message.unseen) == (text, unseen)


def test_mixed_parts_are_all_seen(read):
    assert read(multipart("mixed", "\none", html("two"), "\nthree")).text == "one\ntwo\nthree"


def test_one_html_part_does_not_hide_the_next(read):
    first = html("<style>.a{display:none}</style><div hidden>one")
    assert read(multipart("mixed", first, html("<p class=a>two"))).text == "two"


def test_only_a_whole_line_is_a_delimiter(read):
    text = "--bb\nsay --b\n--b-- not\n-b"
    assert read(multipart("mixed", f"\n{text}")).text == text


def test_a_delimiter_may_have_trailing_blanks(read):
    assert read(multipart("mixed", "\none\n--b \t\n\ntwo")).text == "one\ntwo"


def test_an_outer_delimiter_ends_an_unclosed_multipart(read):
    inner = multipart("alternative", "\none", boundary="c").removesuffix("--c--\n")
    assert read(multipart("mixed", inner, "\ntwo")).text == "one\ntwo"


def test_a_nested_multipart_may_repeat_its_parents_boundary(read):
    assert read(multipart("mixed", multipart("mixed", "\none"), "\ntwo")).text == "one\ntwo"


def test_a_mail_that_is_cut_short_gives_what_it_has(read):
    assert read(multipart("mixed", "\none", "\ntwo").removesuffix("--b--\n")).text == "one\ntwo"


@pytest.mark.parametrize("parameter", ["; boundary=other", '; boundary=""', ""])
@pytest.mark.parametrize("body", ["just text", f"--b\n{html('<b>just</b> text')}\n--b--"])
def test_a_missing_boundary_loses_no_text(read, parameter, body):
    message = read(f"Content-Type: multipart/mixed{parameter}\n\n{body}")
    assert message.text == "just text"
    assert "defect:missing-boundary" in message.structure


@pytest.mark.parametrize("media_type", ["text", "", "TEXT/PLAIN(note)", "text/x-unheard-of"])
def test_a_doubtful_media_type_is_plain_text(read, media_type):
    assert read(f"Content-Type: {media_type}\n\nhello").text == "hello"


def test_an_attached_text_file_is_named_and_read(read):
    message = read(multipart("mixed", "Content-Disposition: attachment; filename=a.txt\n\nlog"))
    assert (message.text, message.attachments) == ("log", (("a.txt", "text/plain"),))


def test_an_inline_text_file_is_named_and_read(read):
    message = read("Content-Disposition: inline; filename=a.txt\n\nlog")
    assert (message.text, message.attachments) == ("log", (("a.txt", "text/plain"),))


def test_the_headers_that_a_bounce_quotes_are_not_text(read):
    quoted = "Content-Type: text/rfc822-headers\n\nX-Spam-Flag: YES"
    assert read(multipart("report", "\nUndelivered", quoted)).text == "Undelivered"


def test_the_parts_of_a_digest_are_mails(read):
    assert read(multipart("digest", "\nSubject: one\nStatus: O\n\ntwo")).text == "one\ntwo"


def test_an_attached_mail_may_be_encoded(read):
    attached = encodebytes(f"Subject: one\n{html('<b>two</b>')}".encode()).decode()
    part = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{attached}"
    assert read(multipart("mixed", part, "\nthree")).text == "one\ntwo\nthree"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hostile_mail_is_read_within_bounds_and_shows_its_pitch(shape):
    make, fact = SHAPES[shape]
    mail = make()
    message = read_message(mail)
    assert PITCH.decode() in message.text
    assert fact is None or fact in message.structure
    assert max(len(message.text), len(message.unseen)) <= MAX_TEXT_CHARACTERS
    assert len(repr(message)) < 1.2 * MAX_TEXT_CHARACTERS
    assert len(digest(mail)) == 32
