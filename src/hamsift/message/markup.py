# cython: language_level=3, boundscheck=True, infer_types=True, auto_pickle=False
"""Reads HTML in one pass, with no tree: its text and its links.

A comment, style or quote that never ends would hide the rest of a page, so it is not believed.
"""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.elements import Element, Page
from cython.cimports.hamsift.message.entities import add_text
from cython.cimports.hamsift.message.scan import BLANKS, Buffer, ByteSet, find, spells
from cython.cimports.hamsift.message.style_sheet import StyleSheet
from cython.cimports.hamsift.message.styles import UNKNOWN, Look, apply_style, colour, plain_look

from hamsift.message.limits import MAX_LINK_BYTES, MAX_LINKS, MAX_SHOWN_LINKS

_TAG_NAME_END = cython.declare(ByteSet, ByteSet(b" \t\r\n\f/>"))
_NAME_END = cython.declare(ByteSet, ByteSet(b" \t\r\n\f/>="))
_VALUE_END = cython.declare(ByteSet, ByteSet(b" \t\r\n\f>"))
_GAP = cython.declare(ByteSet, ByteSet(b" \t\r\n\f/"))
_LONGEST_TAG_NAME = cython.declare(Index, 32)
_RECENT_ELEMENTS = 128


@cython.final
@cython.cclass
class HtmlReader:
    """Reads the HTML parts of one mail, which share its bounds."""

    facts: set[str]
    page: Page
    recent: list[Element]
    html: bytes
    sheet: StyleSheet
    has_endless_comment: cython.bint
    scratch: Buffer
    targets: dict[str, bool]
    shown: dict[tuple[str, str], bool]
    # The target of the open <a>, and where its text starts.
    anchor: str
    anchor_start: Index
    # The attribute being read.
    name: Index
    name_end: Index
    value: Index
    value_end: Index

    def __init__(self, facts: set[str]) -> None:
        self.facts = facts
        self.page, self.sheet = Page(facts), StyleSheet(facts)
        self.recent = [self.page.paragraph] * _RECENT_ELEMENTS
        self.scratch, self.targets, self.shown, self.anchor = Buffer(), {}, {}, ""

    def read(self, source: str) -> tuple[str, str]:
        """The text that a reader sees, and the text that is hidden."""
        html = self.html = source.encode()
        page = self.page
        page.innermost().look = plain_look()
        self.sheet.start_page()
        self.has_endless_comment = False
        at: Index = 0
        end = len(html)
        while at < end:
            tag = find(html, at, end, ord("<"))
            if tag > at:
                page.mark_direction()
                add_text(page.text, html, at, tag, False)
            at = self.read_tag(tag + 1) if tag < end else end
        self.end_anchor()
        page.close_all()
        page.element(b"style").is_unclosed = page.element(b"script").is_unclosed = False
        return page.seen.take().decode().strip(), page.hidden.take().decode().strip()

    def links(self) -> tuple[str, ...]:
        return tuple(self.targets)

    def shown_links(self) -> tuple[tuple[str, str], ...]:
        return tuple(self.shown)

    @cython.cfunc
    def read_tag(self, at: Index) -> Index:
        """Reads what follows a `<`, and gives the place after it."""
        html, end = self.html, len(self.html)
        if _is_letter(html, at):
            return self.read_start_tag(at)
        if at == end or html[at] not in b"/!?":
            self.page.text.add_byte(ord("<"))
            return at
        if html[at] == ord("/") and _is_letter(html, at + 1):
            element = self.element_at(at + 1)
            is_stray = not element.depth
            if is_stray and (element is self.page.line_break or element is self.page.paragraph):
                self.page.text.add_break(ord("\n"))
            if element is self.page.anchor:
                self.end_anchor()
            self.page.close(element)
        elif html.startswith(b"!--", at) and not self.has_endless_comment:
            after = _comment_end(html, at)
            if after:
                return after
            self.has_endless_comment = True
        return min(find(html, at, end, ord(">")) + 1, end)

    @cython.cfunc
    def element_at(self, at: Index) -> Element:
        html = self.html
        self.name_end = _TAG_NAME_END.find(html, at, len(html))
        end = min(self.name_end, at + _LONGEST_TAG_NAME)
        # Most tags repeat a recent one, and then no name has to be made and looked up.
        slot = (html[at] + 7 * html[end - 1] + 19 * (end - at)) % len(self.recent)
        element: Element = self.recent[slot]
        if not spells(html, at, end, element.name):
            self.scratch.add_name(html, at, end)
            element = self.page.element(self.scratch.take())
            self.recent[slot] = element
        return element

    @cython.cfunc
    def read_start_tag(self, at: Index) -> Index:
        html, end = self.html, len(self.html)
        element = self.element_at(at)
        if element is self.page.anchor:
            self.end_anchor()
        self.page.close_implied(element)
        look = self.page.inherited_look(element)
        self.sheet.cast_doubt(cython.address(look))
        style: Index = 0
        style_end: Index = 0
        at = self.name_end
        while (at := _GAP.skip(html, at, end)) < end and html[at] != ord(">"):
            at = self.read_attribute(at)
            if not style and self.is_named(b"style"):
                style, style_end = self.value, self.value_end
            if self.is_link():
                link = self.add_link()
                if element is self.page.anchor and self.is_named(b"href") and not self.anchor:
                    self.anchor, self.anchor_start = link, self.page.seen.size
            self.apply_attribute(element, cython.address(look))
        at = min(at + 1, end)
        if element.is_code:
            return self.skip_code(element, at)
        if style:
            self.apply_inline_style(cython.address(look), style, style_end)
        self.page.open(element, look)
        return at

    @cython.cfunc
    def read_attribute(self, at: Index) -> Index:
        html, end = self.html, len(self.html)
        self.name = at
        self.name_end = self.value = self.value_end = _NAME_END.find(html, at + 1, end)
        at = BLANKS.skip(html, self.name_end, end)
        if at == end or html[at] != ord("="):
            return at
        at = BLANKS.skip(html, at + 1, end)
        quote: Index
        if at < end and html[at] in b"\"'" and (quote := find(html, at + 1, end, html[at])) < end:
            self.value, self.value_end = at + 1, quote
            return quote + 1
        self.value, self.value_end = at, _VALUE_END.find(html, at, end)
        return self.value_end

    @cython.cfunc
    @cython.inline
    def is_named(self, name: bytes) -> cython.bint:
        is_as_long: cython.bint = self.name_end - self.name == len(name)
        return is_as_long and spells(self.html, self.name, self.name_end, name)

    @cython.cfunc
    @cython.inline
    def is_link(self) -> cython.bint:
        is_target = self.is_named(b"href") or self.is_named(b"xlink:href")
        return is_target or self.is_named(b"src") or self.is_named(b"action")

    @cython.cfunc
    def apply_attribute(self, element: Element, look: cython.pointer[Look]) -> cython.void:
        html, value, end = self.html, self.value, self.value_end
        if self.is_named(b"hidden"):
            look.is_undisplayed = True
        elif self.is_named(b"dir"):
            look.is_right_to_left = spells(html, value, end, b"rtl")
        elif self.is_named(b"color") and element.name == b"font":
            look.colour = colour(html, value, end)
        elif self.is_named(b"size") and element.name == b"font":
            look.is_tiny = False
        elif self.is_named(b"bgcolor"):
            is_heeded = element.name in (b"td", b"table", b"tr", b"body", b"th")
            look.background = colour(html, value, end) if is_heeded else UNKNOWN
        elif self.is_named(b"background"):
            look.is_on_picture = True
        elif self.is_named(b"href") or self.is_named(b"text"):
            look.colour = UNKNOWN
        elif self.is_named(b"class") and self.sheet.hiding:
            self.sheet.apply(look, b".", html[value:end])
        elif self.is_named(b"id") and self.sheet.hiding:
            self.sheet.apply(look, b"#", html[value:end])

    @cython.cfunc
    def apply_inline_style(
        self, look: cython.pointer[Look], start: Index, end: Index
    ) -> cython.void:
        if find(self.html, start, end, ord("&")) == end:
            apply_style(look, self.html, start, end)
        else:
            add_text(self.scratch, self.html, start, end, True)
            style = self.scratch.take()
            apply_style(look, style, 0, len(style))

    @cython.cfunc
    def skip_code(self, element: Element, start: Index) -> Index:
        """Gives the place of the end tag of a style or script."""
        html, end = self.html, len(self.html)
        at = end if element.is_unclosed else start
        while (at := find(html, at, end, ord("<"))) < end:
            name_end = min(at + 2 + len(element.name), end)
            if html.startswith(b"</", at) and spells(html, at + 2, name_end, element.name):
                if element.name == b"style":
                    self.sheet.add(html[start:at])
                return at
            at += 1
        element.is_unclosed = True
        return start

    @cython.cfunc
    def add_link(self) -> str:
        start, end = self.value, self.value_end
        if spells(self.html, start, min(start + len(b"data:"), end), b"data:"):
            end = find(self.html, start, end, ord(","))
        add_text(self.scratch, self.html, start, end, True)
        if self.scratch.size > MAX_LINK_BYTES:
            self.facts.add("limit:link-length")
            self.scratch.cut(MAX_LINK_BYTES)
        link = self.scratch.take().decode(errors="ignore").strip()
        if len(self.targets) >= MAX_LINKS and link not in self.targets:
            self.facts.add("limit:links")
        elif link:
            self.targets[link] = True
        return link

    @cython.cfunc
    def end_anchor(self) -> cython.void:
        """Keeps the link's text if it could be an address: one word, with a dot inside."""
        if self.anchor and len(self.shown) < MAX_SHOWN_LINKS:
            text = self.page.seen.since(self.anchor_start)
            start = BLANKS.skip(text, 0, len(text))
            end = BLANKS.trim(text, start, min(len(text), start + MAX_LINK_BYTES))
            if BLANKS.find(text, start, end) == end and find(text, start, end, ord(".")) < end - 1:
                self.shown[text[start:end].decode(errors="ignore"), self.anchor] = True
        self.anchor = ""


@cython.cfunc
def _is_letter(html: bytes, at: Index) -> cython.bint:
    return at < len(html) and ord("a") <= html[at] | 0x20 <= ord("z")


@cython.cfunc
def _comment_end(html: bytes, start: Index) -> Index:
    """The place after the comment whose `!--` is at start, or 0 if it has no end."""
    at, end = start + len(b"!--"), len(html)
    while (at := find(html, at, end, ord(">"))) < end:
        if html.startswith(b"--", at - 2) or (at > start + 5 and html.startswith(b"--!", at - 3)):
            return at + 1
        at += 1
    return 0
