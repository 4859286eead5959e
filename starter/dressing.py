"""Dresses a text as whole mail, with the envelope, markup and links of one who might send it."""

import base64
import quopri
import re
import string
from html import escape
from random import Random

from msgspec import Struct

from starter.senders import BULK, PERSONAL, Program

FREE_MAIL = ("gmail.com", "outlook.com", "hotmail.com", "yahoo.com", "icloud.com", "gmx.de")
MAILBOXES = (
    *("no-reply", "noreply", "info", "hello", "support", "news", "newsletter", "service"),
    *("notifications", "orders", "billing", "team", "account", "contact", "donotreply", "alerts"),
)
SUBDOMAINS = ("", "", "", "", "mail.", "email.", "e.", "news.", "info.", "em.", "notify.")
PAGES = ("account", "orders", "help", "login", "shop", "blog", "settings", "privacy", "view")
PICTURES = ("logo.png", "header.jpg", "banner.jpg", "icon.png", "spacer.gif", "hero.png")
NETWORKS = ("facebook.com", "instagram.com", "twitter.com", "youtube.com", "linkedin.com/company")
ZONES = ("+0000", "+0000", "+0000 (UTC)", "-0500", "-0600", "-0700", "-0800", "+0100", "+0200")
ALPHABETS = {"x": "0123456789abcdef", "d": string.digits, "w": string.ascii_letters + string.digits}


class Letter(Struct):
    """What a mail says, and who sends it."""

    text: str
    subject: str = ""
    name: str = ""
    domain: str = ""
    reply_to: str = ""
    link_domain: str = ""
    button: str = ""
    platform: str = ""
    """The domain in From, if it is not the sender's own."""
    personal: bool = False
    careless: bool = False
    """Whether it often has no plain alternative to its HTML."""
    failures: tuple[str, ...] = ()
    """What the receiving server found wrong with it, such as `spf=fail`."""


def dress(letter: Letter, rng: Random) -> bytes:
    program = rng.choice(PERSONAL if letter.personal else BULK)
    if letter.link_domain:
        program = Program(program.message_id, program.boundary, fields=program.fields)
    header = "\n".join(_fields(letter, program, rng))
    plain = _part("plain", letter.text, rng)
    html = _part("html", _html(letter, program, rng), rng)
    boundary = _fill(program.boundary, letter, rng)
    both = (
        f'Content-Type: multipart/alternative; boundary="{boundary}"\n\n'
        f"--{boundary}\n{plain}\n--{boundary}\n{html}\n--{boundary}--\n"
    )
    [body] = rng.choices([both, html, plain], [4, 5, 1] if letter.careless else [7, 2, 1])
    return f"{header}\n{body}".encode()


def _fields(letter, program, rng):
    if letter.personal:
        address = (
            f"{re.sub('[^a-z]+', '.', letter.name.lower()).strip('.') or 'me'}@{letter.domain}"
        )
    else:
        address = (
            f"{rng.choice(MAILBOXES)}@{rng.choice(SUBDOMAINS)}{letter.platform or letter.domain}"
        )
    if letter.failures:
        yield f"Authentication-Results: mx.invalid; {'; '.join(letter.failures)}"
    quote = rng.choice(['"', ""])
    yield f"From: {quote}{letter.name}{quote} <{address}>"
    yield f"Subject: {letter.subject}"
    yield f"Date: Mon, 3 Mar 2025 10:00:00 {rng.choice(ZONES)}"
    yield f"Message-ID: <{_fill(program.message_id, letter, rng)}>"
    yield "MIME-Version: 1.0"
    yield from (_fill(field, letter, rng) for field in program.fields)
    if letter.reply_to:
        yield f"Reply-To: {'' if '@' in letter.reply_to else 'contact@'}{letter.reply_to}"
    elif not letter.personal and rng.random() < 0.5:
        yield f"Reply-To: {letter.name} <{rng.choice(MAILBOXES)}@{letter.domain}>"
    if not letter.personal and rng.random() < 0.6:
        yield f"List-Unsubscribe: {_fill(program.unsubscribe, letter, rng)}"


def _html(letter, program, rng):
    paragraphs = [f"<p>{escape(line)}</p>" for line in letter.text.splitlines() if line]
    if letter.personal and not letter.link_domain:
        return f'<div dir="ltr">{"".join(paragraphs)}</div>'

    def link(content):
        return f'<a href="{escape(_fill(program.link, letter, rng))}">{content}</a>'

    def image():
        return f'<img src="{escape(_fill(program.image, letter, rng))}">'

    paragraphs.insert(len(paragraphs) * 2 // 3, link(escape(letter.button)))
    top = [link(image()) for _ in range(rng.randrange(3))]
    bottom = []
    if not letter.link_domain:
        if rng.random() < 0.4:
            top.append(f"<h1>{escape(letter.name)}</h1>")
        for network in rng.sample(NETWORKS, rng.choice([0, 0, 2, 4])):
            url = _fill(f"https://www.{network}/{{brand}}", letter, rng)
            bottom.append(f'<a href="{url}">{image()}</a>')
        if rng.random() < 0.6:
            bottom.append(f"<p>© {rng.randrange(2019, 2028)} {escape(letter.name)}</p>")
    return f"<!DOCTYPE html><html><body>{''.join(top + paragraphs + bottom)}</body></html>"


def _part(subtype, content, rng):
    [encoding] = rng.choices(["quoted-printable", "base64", "8bit"], [6, 1, 2])
    if encoding == "quoted-printable":
        content = quopri.encodestring(content.encode()).decode()
    elif encoding == "base64":
        content = base64.encodebytes(content.encode()).decode()
    elif content.isascii():
        encoding = "7bit"
    return (
        f"Content-Type: text/{subtype}; charset=utf-8\n"
        f"Content-Transfer-Encoding: {encoding}\n\n{content}"
    )


def _fill(pattern, letter, rng):
    domain = letter.link_domain or letter.domain
    named = {
        "domain": domain,
        "brand": domain.partition(".")[0],
        "page": rng.choice(PAGES),
        "picture": rng.choice(PICTURES),
    }

    def value(found):
        name = found[1]
        if name in named:
            return named[name]
        return "".join(rng.choices(ALPHABETS[name[0]], k=int(name[1:])))

    return re.sub(r"\{(\w+)\}", value, pattern.replace("{uuid}", "{x8}-{x4}-{x4}-{x4}-{x12}"))
