# cython: language_level=3, boundscheck=True, infer_types=True, auto_pickle=False
"""Walks the parts of a mail once, from its first byte to its last, and makes the Message."""

import re

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.decoding import decode_body, decode_field, parameters, token
from cython.cimports.hamsift.message.headers import KNOWN, Header, mail_header
from cython.cimports.hamsift.message.multipart import Multipart, Multiparts

from hamsift.message.authentication import authentication_results
from hamsift.message.charsets import decode_text, decode_with_charset
from hamsift.message.content import Message
from hamsift.message.flowed import rejoined
from hamsift.message.headers import ALLOWED
from hamsift.message.invitation import invitation_as_html
from hamsift.message.limits import (
    MAX_ATTACHMENTS,
    MAX_ENCODED_NESTING,
    MAX_FACTS,
    MAX_NESTING,
    MAX_PARTS,
    MAX_TEXT_CHARACTERS,
)
from hamsift.message.markup import HtmlReader
from hamsift.message.subject import without_filter_tags

_RICHNESS = cython.declare(dict, {"text/plain": 1, "text/html": 2})
_MARKUP = cython.declare(tuple, ("text/html", "application/xhtml+xml", "image/svg+xml"))
_CALENDARS = cython.declare(tuple, ("text/calendar", "application/ics"))
# The files that a client shows as text. It goes by the name, whatever type the sender declares.
_TYPE_BY_EXTENSION = {
    **dict.fromkeys(("htm", "html", "shtml", "xhtml"), "text/html"),
    **{"svg": "image/svg+xml", "ics": "text/calendar", "txt": "text/plain"},
}
_LIKELY_DELIMITER = rb"(?im)^--(\S[^\r\n]{0,200})\r?\ncontent-"
_META_CHARSET = rb"""(?i)charset=["']?([\w-]+)"""
_META_CHARSET_REACH = 2048
_LONGEST_KEPT_GAP = cython.declare(Index, 8)


def read_mail(mail: bytes) -> Message:
    header = mail_header(mail, 0, KNOWN)
    reader = _MailReader()
    seen = reader.walk(mail, header)
    html = reader.html
    return Message(
        text=reader.joined(seen.texts + list(reader.file_texts)),
        subject=reader.subject(header),
        headers=tuple(
            [
                (name, decode_field(value, reader.charset, decode_text))
                for name, value in header.fields
                if name in ALLOWED
            ]
        ),
        links=() if html is None else html.links(),
        attachments=tuple(reader.attachments),
        unseen=reader.joined(reader.unseen),
        structure=tuple(sorted(reader.facts)),
        shown_links=() if html is None else html.shown_links(),
        authentication=authentication_results(header.fields),
    )


@cython.final
@cython.cclass
class _Part:
    """What a part's header says about its body."""

    header: Header
    media_type: str
    parameters: dict[bytes, bytes]
    encoding: str
    disposition: bytes

    def __init__(self, header: Header) -> None:
        content_type = header.first.get("content-type", b"")
        self.header = header
        self.media_type = token(content_type)
        self.parameters = parameters(content_type)
        self.encoding = token(header.first.get("content-transfer-encoding", b""))
        self.disposition = header.first.get("content-disposition", b"")

    @cython.cfunc
    def is_mail(self) -> cython.bint:
        return self.media_type in ("message/rfc822", "message/global", "message/partial")

    @cython.cfunc
    def is_encoded(self) -> cython.bint:
        return self.encoding in ("base64", "quoted-printable")

    @cython.cfunc
    def is_body_text(self) -> cython.bint:
        """A multipart counts, for when it turns out to have no parts."""
        if self.media_type.startswith("multipart/"):
            return True
        if self.media_type in _CALENDARS:  # Shown beside the body, even as an alternative to it.
            return False
        if self.disposition and token(self.disposition) == "attachment":
            return False
        # The headers that a bounce quotes include the verdicts of other filters.
        return self.media_type.startswith("text/") and self.media_type != "text/rfc822-headers"

    @cython.cfunc
    def file_name(self) -> bytes:
        name = parameters(self.disposition).get(b"filename") if self.disposition else None
        return name or self.parameters.get(b"name", b"")


@cython.final
@cython.cclass
class _MailReader:
    unseen: list[str]
    attachments: list[tuple[str, str]]
    file_texts: dict[str, bool]  # Distinct, since an invitation often comes twice.
    facts: set[str]
    html: "HtmlReader | None"
    charset: str  # The first that a part is in: the best guess for raw 8-bit fields.
    parts: Index
    encoded_nesting: Index

    def __init__(self) -> None:
        self.unseen, self.attachments, self.file_texts = [], [], {}
        self.facts, self.charset = set(), ""

    @cython.cfunc
    def walk(self, mail: bytes, header: Header) -> Multipart:
        multiparts = Multiparts(mail, self.unseen)
        default_type = "text/plain"
        while self.parts < MAX_PARTS:
            part = self.describe(header, default_type)
            default_type = "text/plain"
            if part.is_mail() and not part.is_encoded():
                header = mail_header(mail, header.body, KNOWN)
                self.add_attached_mail(part, header, multiparts)
                continue
            if not (part.media_type.startswith("multipart/") and self.enter(part, multiparts)):
                multiparts.find_delimiter(header.body)
                self.read_body(part, multiparts)
            if not multiparts.enter_next_part():
                return multiparts.finish()
            header = Header(mail, multiparts.next_part, KNOWN)
            if multiparts.innermost.media_type == "multipart/digest":
                default_type = "message/rfc822"
        self.facts.add("limit:parts")
        seen = multiparts.finish()
        seen.texts.append(self.text(mail[header.body :], ""))
        return seen

    @cython.cfunc
    def describe(self, header: Header, default_type: str) -> _Part:
        self.parts += 1
        part = _Part(header)
        self.declare("type:", part.media_type)
        self.declare("encoding:", part.encoding)
        if "/" not in part.media_type:
            part.media_type = default_type
        for limit in header.limits:
            self.facts.add(limit)
        return part

    @cython.cfunc
    def declare(self, kind: str, value: str) -> cython.void:
        """Notes a fact in the sender's own words, of which there could be any number."""
        if value:
            self.facts.add(kind + value if len(self.facts) < MAX_FACTS else "limit:facts")

    @cython.cfunc
    def enter(self, part: _Part, multiparts: Multiparts) -> cython.bint:
        """Opens a multipart and finds its first delimiter. False if it has no parts."""
        if len(multiparts.stack) >= MAX_NESTING:
            self.facts.add("limit:nesting")
            multiparts.close()  # The text is innermost, so the new level takes this one's place.
        if _enter_at(part.parameters.get(b"boundary", b""), part, multiparts):
            return True
        # A second search of the same bytes: once in a mail, so that the walk stays linear.
        if "defect:missing-boundary" in self.facts:
            return False
        self.facts.add("defect:missing-boundary")
        pattern = re.compile(_LIKELY_DELIMITER)
        found = pattern.search(multiparts.mail, part.header.body, multiparts.part_end)
        return found is not None and _enter_at(found[1], part, multiparts)

    @cython.cfunc
    def read_body(self, part: _Part, multiparts: Multiparts) -> cython.void:
        if part.is_mail():
            self.read_encoded_mail(part, multiparts)
        elif part.is_body_text():
            text = self.shown_text(part, part.media_type, multiparts)
            multiparts.add([text] if text else [], _RICHNESS.get(part.media_type, 0))
            if part.file_name():
                self.attach(part)
        else:
            self.read_file(part, multiparts)

    @cython.cfunc
    def read_file(self, part: _Part, multiparts: Multiparts) -> cython.void:
        extension = self.file_name(part).rpartition(".")[2].lower()
        media_type: str = _TYPE_BY_EXTENSION.get(extension, part.media_type)
        is_shown = media_type == "text/plain" or media_type in _MARKUP or media_type in _CALENDARS
        if is_shown and (text := self.shown_text(part, media_type, multiparts)):
            self.file_texts[text] = True
        self.attach(part)

    @cython.cfunc
    def shown_text(self, part: _Part, media_type: str, multiparts: Multiparts) -> str:
        body = _body(part, multiparts)
        if token(part.parameters.get(b"format", b"")) == "flowed":
            body = rejoined(body, token(part.parameters.get(b"delsp", b"")) == "yes")
        is_html = media_type in _MARKUP
        charset = token(part.parameters.get(b"charset", b""))
        self.declare("charset:", charset)
        if is_html and not charset and not body.isascii():
            found = re.search(_META_CHARSET, body[:_META_CHARSET_REACH])
            charset = token(found[1]) if found else ""
        text = self.text(body, charset)
        if media_type in _CALENDARS:
            text, is_html = invitation_as_html(text), True
        if is_html:
            self.html = self.html or HtmlReader(self.facts)
            text, hidden = self.html.read(text)
            if hidden:
                self.unseen.append(hidden)
        return text

    @cython.cfunc
    def text(self, body: bytes, charset: str) -> str:
        text: str
        text, charset = decode_with_charset(body, charset)
        self.charset = self.charset or charset
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        return (text.replace("\0", "") if "\0" in text else text).strip()

    @cython.cfunc
    def read_encoded_mail(self, part: _Part, multiparts: Multiparts) -> cython.void:
        if self.encoded_nesting >= MAX_ENCODED_NESTING:
            self.facts.add("limit:nesting")
            self.attach(part)
            return
        mail = _body(part, multiparts)
        header = mail_header(mail, 0, KNOWN)
        self.add_attached_mail(part, header, multiparts)
        self.encoded_nesting += 1
        seen = self.walk(mail, header)
        self.encoded_nesting -= 1
        multiparts.add(seen.texts, seen.richness)

    @cython.cfunc
    def add_attached_mail(self, part: _Part, header: Header, multiparts: Multiparts) -> cython.void:
        if self.attach(part) and (subject := self.subject(header)):
            multiparts.add([subject], 0)

    @cython.cfunc
    def attach(self, part: _Part) -> cython.bint:
        if len(self.attachments) >= MAX_ATTACHMENTS:
            self.facts.add("limit:attachments")
            return False
        self.attachments.append((self.file_name(part), part.media_type))
        return True

    @cython.cfunc
    def file_name(self, part: _Part) -> str:
        return decode_field(part.file_name(), self.charset, decode_text)

    @cython.cfunc
    def subject(self, header: Header) -> str:
        subject = header.first.get("subject", b"")
        return without_filter_tags(decode_field(subject, self.charset, decode_text))

    @cython.cfunc
    def joined(self, texts: list[str]) -> str:
        text = "\n".join(texts)
        if len(text) <= MAX_TEXT_CHARACTERS:
            return text
        self.facts.add("limit:text")
        return _first_words(text, MAX_TEXT_CHARACTERS)


@cython.cfunc
def _body(part: _Part, multiparts: Multiparts) -> bytes:
    return decode_body(multiparts.mail[part.header.body : multiparts.part_end], part.encoding)


@cython.cfunc
def _enter_at(boundary: bytes, part: _Part, multiparts: Multiparts) -> cython.bint:
    multiparts.open(boundary.strip(), part.media_type)
    multiparts.find_delimiter(part.header.body)
    if boundary and multiparts.owner is multiparts.innermost and not multiparts.is_last:
        return True
    multiparts.close()
    return False


@cython.cfunc
def _first_words(text: str, limit: Index) -> str:
    """The start of a text, with each long run of blank or invisible characters cut to a space."""
    pieces: list[str] = []
    start: Index = 0
    run: Index = 0
    at: Index = 0
    while at < len(text) and at - start - run < limit:
        character: cython.Py_UCS4 = text[at]
        if character == " " or not character.isprintable():
            run += 1
        else:
            if run > _LONGEST_KEPT_GAP:
                pieces.append(text[start : at - run])
                limit -= at - run - start + 1
                start = at
            run = 0
        at += 1
    pieces.append(text[start : min(at - run, start + max(limit, 0))])
    return " ".join(pieces).strip()
