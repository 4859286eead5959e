"""The messages that the starter learns from, with the artefacts of their corpora masked."""

import json
import re
from email.utils import parseaddr
from functools import cache, partial
from pathlib import Path
from random import Random
from string import digits
from typing import NamedTuple

from msgspec import convert, structs

from benchmarks import corpora
from hamsift.message import Label, Message, read_message
from hamsift.sources import read_labelled
from starter.dressing import FREE_MAIL, Letter, dress
from starter.senders import FAILURES, OPEN_HOSTS, SCAM_ENDINGS

WRITTEN = Path(__file__).with_name("written")
COMMON_ENGLISH = re.compile(r"\b(a|and|are|at|be|for|have|i|in|is|it|of|on|that|the|this|to|you)\b")
ENRON_ROWS = 12_000
PEOPLE = ("maria", "john", "li", "ahmed", "emma", "david", "priya", "tom", "anna", "chris", "kim")
MADE_UP_NUMBER = re.compile(r"\b(555|01\d\d|7700|900\d{3})\b")
SENT_BY_OTHERS = 0.15
"""The share of firms whose mail comes from the domain of a platform or a parent."""
NOBODY = ""
RESERVED = re.compile(r"(?<=\.)(example|test|invalid)$")


class Row(NamedTuple):
    message: Message
    label: Label
    sender: str
    """Tells real people's messages apart by who wrote them. NOBODY sent a template."""
    language: str = "en"


@cache
def rows(source: str) -> list[Row]:
    return list(dict.fromkeys(SOURCES[source](Random(source))))


def _real(source, pairs):
    """Where a corpus does not say who wrote its ham, all of it counts as one sender's."""
    for number, (content, label) in enumerate(pairs):
        message = read_message(content)
        address = parseaddr(dict(message.headers).get("from", ""))[1].lower()
        unknown = source if label == "ham" else f"{source} {number}"
        yield Row(message, label, address if "@" in address else unknown)


def _old(source, pairs):
    """These corpora have other languages, empty texts and https only in their spam."""
    for row in _real(source, pairs):
        if _is_english(row.message) and len(row.message.text.split()) >= 2:
            text = row.message.text.replace("https", "http")
            yield row._replace(message=structs.replace(row.message, text=text))


def _is_english(message):
    text = f"{message.subject} {message.text[:2000]}".lower()
    foreign_letters = sum(char.isalpha() and not char.isascii() for char in text)
    words = len(text.split())
    plain_words = len(COMMON_ENGLISH.findall(text))
    return foreign_letters <= len(text) / 100 and (words < 40 or plain_words >= words / 25)


def _masked(rows, rng, people="", domains="", brands=""):
    """Replaces what stands in for a person, a domain, a brand or a number, each time anew."""
    for row in rows:
        firm = rng.choice(_firms())
        swaps = ((domains, firm.domain), (people, rng.choice(PEOPLE)), (brands, firm.name))
        message = row.message
        for pattern, stand_in in swaps:
            if pattern:
                message = _rewritten(message, partial(re.compile(pattern, re.I).sub, stand_in))
        yield row._replace(message=_rewritten(message, partial(_with_any_number, rng=rng)))


def _rewritten(message, rewrite):
    return structs.replace(
        message,
        text=rewrite(message.text),
        subject=rewrite(message.subject),
        unseen=rewrite(message.unseen),
        links=tuple(map(rewrite, message.links)),
        headers=tuple((name, rewrite(value)) for name, value in message.headers),
    )


@cache
def _written():
    rng = Random(0)
    lines = (line for path in sorted(WRITTEN.glob("*.jsonl")) for line in path.open("rb"))
    rows = [json.loads(line) for line in lines]
    return [row | {"text": _with_any_number(row["text"], rng)} for row in rows]


def _with_any_number(text, rng):
    return MADE_UP_NUMBER.sub(lambda found: "".join(rng.choices(digits, k=len(found[0]))), text)


@cache
def _firms():
    letters = (convert(row, Letter) for row in _written() if row["label"] == "ham")
    return [letter for letter in letters if letter.domain and letter.domain not in FREE_MAIL]


@cache
def _scam_hosts():
    scams = (row for row in _written() if row["label"] == "spam")
    return [row["link_domain"] for row in scams if row.get("link_domain")]


def enron(rng):
    return _old("enron", rng.sample(corpora.enron("train"), ENRON_ROWS))


def spamassassin(_rng):
    return _old("spamassassin", corpora.mails("spamassassin"))


def sms(_rng):
    pairs = corpora.sms("train") + corpora.sms("test") + corpora.modern("train/sms-mishra")
    return _real("sms", pairs)


def youtube(_rng):
    paths = sorted(corpora.folder("short-texts").glob("Youtube*.csv"))
    return _old("youtube", (pair for path in paths for pair in read_labelled(path)))


def as_published(name, _rng):
    return _real(name, corpora.modern(f"train/{name}"))


def household(rng):
    people = r"\b(m?sam|recipient|john doe|user_\d+)\b"
    return _masked(as_published("household", rng), rng, people, r"(example|baddomain)\.com")


def cwl(rng):
    def refanged(text):
        return text.replace("hxxp", "http").replace("[.]", ".")

    found = as_published("cwl", rng)
    restored = (row._replace(message=_rewritten(row.message, refanged)) for row in found)
    return _masked(restored, rng, "redacted", r"redacted\.com")


def glitchy(rng):
    return _masked(as_published("glitchy", rng), rng, r"\[removed\]")


def nazario(rng):
    """Only the text and the sender were published, so the rest is made up."""

    def mail(row):
        name, address = parseaddr(row["sender"])
        text = " ".join(row["text"].removeprefix(row["subject"]).split())
        subject, domain = " ".join(row["subject"].split()), address.rpartition("@")[2]
        letter = Letter(text, subject, name, domain, link_domain=rng.choice(_scam_hosts()))
        return dress(_as_scam(letter, rng), rng)

    found = corpora.modern_rows("train/nazario")
    dressed = (Row(read_message(mail(row)), "spam", parseaddr(row["sender"])[1]) for row in found)
    known = (row for row in dressed if row.sender)
    return _masked(known, rng, r"\bjose\b", r"monkey\.org", r"\bmonkey\b")


def templates(rng):
    found = (
        Row(read_message(mail), "ham", NOBODY) for mail, _ in corpora.modern("train/templates")
    )
    return _masked(found, rng, r"\balex\b", r"example\.com", r"\bexample\b")


def account_mail(rng):
    for row in corpora.modern_rows("train/account-mail"):
        firm = rng.choice(_firms())
        text = row["text"].replace("example.com", firm.domain).replace("Example", firm.name)
        subject, _, text = text.replace("alex", rng.choice(PEOPLE)).partition("\n\n")
        mail = dress(Letter(text, subject, firm.name, firm.domain), rng)
        yield Row(read_message(mail), "ham", NOBODY, row["lang"][:2])


def written_mail(rng):
    """Each is sent twice, by different programs, and is also pasted as plain text."""
    for row in _written():
        if "domain" in row:
            mails = [dress(_letter(row, rng), rng) for _ in range(2)]
            for content in *mails, f"{row['subject']}\n{row['text']}":
                yield Row(read_message(content), row["label"], NOBODY, row["lang"][:2])


def _letter(row, rng):
    letter = convert(row, Letter)
    if row["label"] == "spam":
        letter.personal = not letter.button and rng.random() < 0.7
        return _as_scam(letter, rng)
    letter.personal = letter.domain in FREE_MAIL or row["kind"].startswith("personal")
    letter.failures = _failures("ham", rng)
    if not letter.personal and rng.random() < SENT_BY_OTHERS:
        letter.platform = rng.choice(_firms()).domain
    return letter


def _as_scam(letter, rng):
    """The scams are written with reserved domains, which get endings that scams really use."""
    domain, reply_to, elsewhere = (
        RESERVED.sub(rng.choice(SCAM_ENDINGS), reserved)
        for reserved in (letter.domain, letter.reply_to, letter.link_domain)
    )
    link_domain = elsewhere and rng.choice([elsewhere, elsewhere, domain, rng.choice(OPEN_HOSTS)])
    changes = {"domain": domain, "reply_to": reply_to, "link_domain": link_domain}
    return structs.replace(letter, **changes, failures=_failures("spam", rng), careless=True)


def _failures(label, rng):
    return tuple(failure for failure, share in FAILURES[label].items() if rng.random() < share)


def written_texts(_rng):
    for row in _written():
        if "domain" not in row:
            yield Row(Message(row["text"]), row["label"], NOBODY, row["lang"][:2])


SOURCES = {
    **{read.__name__: read for read in (enron, spamassassin, sms, youtube)},
    **{read.__name__: read for read in (household, cwl, glitchy, nazario, templates)},
    **{
        name: partial(as_published, name)
        for name in ("notices", "sms-india", "sms-th", "telegram-tgspam")
    },
    "account-mail": account_mail,
    "written-mail": written_mail,
    "written-texts": written_texts,
}
