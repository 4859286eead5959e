"""Holds the reader to the standard library's parsers on every mail of the public corpora."""

import email
import re
from email import errors
from html.parser import HTMLParser

import pytest

from benchmarks import corpora
from hamsift.message import digest, looks_like_mail, read_message

MAIL_CORPORA = ["spamassassin", "trec07p-20k", "recent", "chinese"]
WORD = re.compile(r"[A-Za-z]{3,}|[\u4e00-\u9fff]")
# With these, the standard library gives undecoded base64, or header fields, as the text.
DEFEATS = (errors.InvalidBase64LengthDefect, errors.MissingHeaderBodySeparatorDefect)


class TextCollector(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts = []

    def handle_data(self, data):
        if self.cdata_elem not in ("style", "script"):
            self.texts.append(data)


def reference_texts(part):
    """The text of each part that the standard library finds and can decode without doubt."""
    if part.is_multipart():
        if part.get_content_type() != "message/delivery-status":
            for child in part.get_payload():
                yield from reference_texts(child)
        return
    if (
        part.get_content_maintype() != "text"
        or part.get_content_subtype() in ("rfc822-headers", "calendar")
        or part.get_content_disposition() == "attachment"
    ):
        return
    body = part.get_payload(decode=True)
    if any(isinstance(defect, DEFEATS) for defect in part.defects):
        return
    try:
        text = body.decode(part.get_content_charset("ascii"))
    except (LookupError, UnicodeError):
        text = re.sub(rb"\w*[\x80-\xff]+\w*", b" ", body).decode()
    if part.get_content_subtype() == "html":
        collector = TextCollector()
        collector.feed(text)
        text = " ".join(collector.texts)
    yield text


def check_against_reference(mails):
    """Gives the share of mails in which the reference found any words."""
    compared = 0
    for number, mail in enumerate(mails):
        message = read_message(mail)
        text = f"{message.text} {message.unseen}"
        expected = set(WORD.findall(" ".join(reference_texts(email.message_from_bytes(mail)))))
        # The reference ends a word at every tag, so its word may be a piece of ours.
        missing = {word for word in expected - set(WORD.findall(text)) if word not in text}
        assert not missing, f"mail {number}"
        compared += bool(expected)
    return compared / len(mails)


@pytest.mark.parametrize("name", MAIL_CORPORA)
def test_every_word_that_the_standard_library_finds_is_read(corpus, name):
    corpus(name)
    assert check_against_reference([mail for mail, _ in corpora.mails(name)]) > 0.6


def test_the_mime_test_messages_are_read(corpus):
    mails = [path.read_bytes() for path in sorted(corpus("mime").rglob("*.eml"))]
    assert check_against_reference(mails) > 0.6


@pytest.mark.parametrize("name", MAIL_CORPORA)
def test_real_mail_is_known_for_mail_and_loses_no_content_to_a_bound(corpus, name):
    corpus(name)
    for mail, _ in corpora.mails(name):
        assert looks_like_mail(mail)
        reached = {fact for fact in read_message(mail).structure if fact.startswith("limit:")}
        assert reached <= {"limit:link-length"}


def test_real_mail_keeps_its_identity_through_delivery(corpus):
    corpus("spamassassin")
    for mail, _ in corpora.mails("spamassassin"):
        sent = mail.partition(b"\n")[2] if mail.startswith(b"From ") else mail
        delivered = b"X-Spam-Flag: YES\n" + sent.replace(b"\nFrom ", b"\n>From ") + b"\n"
        assert digest(delivered.replace(b"\n", b"\r\n")) == digest(mail)
