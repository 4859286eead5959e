# cython: language_level=3, boundscheck=True, infer_types=True, auto_pickle=False
"""Keeps the stack of open HTML elements, which decides where text goes and where words end."""

import cython
from cython import Py_ssize_t as Index
from cython.cimports.hamsift.message.elements import MAX_OPEN_ELEMENTS, Level
from cython.cimports.hamsift.message.scan import Buffer
from cython.cimports.hamsift.message.styles import UNKNOWN, Look, hides

from hamsift.message.limits import MAX_ELEMENT_NAMES

_BLOCKS = frozenset(
    b"""address article aside blockquote body br button caption center dd details dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main marquee menu
    nav ol option p pre section select summary table td textarea th tr ul""".split()
)
_VOID = frozenset(b"area base br col embed hr img input link meta param source track wbr".split())
_CODE = frozenset([b"script", b"style"])
_HIDDEN = frozenset([b"template", b"title"])
_START_OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}".encode()
_END_OVERRIDE = "\N{POP DIRECTIONAL FORMATTING}".encode()
# Elements whose start tag ends an open sibling, with those that make it no sibling.
_SIBLINGS: dict[bytes, tuple[tuple[bytes, ...], tuple[bytes, ...]]] = {
    b"td": ((b"td", b"th"), ()),
    b"th": ((b"td", b"th"), ()),
    b"tr": ((b"td", b"th", b"tr"), ()),
    b"li": ((b"li",), (b"ul", b"ol")),
    b"dd": ((b"dd", b"dt"), (b"dl",)),
    b"dt": ((b"dd", b"dt"), (b"dl",)),
    b"a": ((b"a",), ()),
    b"option": ((b"option",), ()),
    b"body": ((b"head", b"title"), ()),
}


class Element:
    """A kind of element. Its depth is that of the innermost open one, or 0."""

    def __init__(self, name: bytes) -> None:
        self.name = name
        self.is_block = name in _BLOCKS
        self.is_void = name in _VOID
        self.is_code = name in _CODE
        self.is_hidden = name in _HIDDEN
        self.is_drawn_text = name == b"text"
        self.overrides_direction = name == b"bdo"
        self.siblings, self.parents = _SIBLINGS.get(name, ((), ()))
        self.depth = 0


class Page:
    """The text of a page so far. `text` is `seen` or `hidden`, whichever comes next."""

    levels: Level[MAX_OPEN_ELEMENTS + 1]  # The first is for the page itself.

    def __init__(self, facts: set[str]) -> None:
        self.facts = facts
        self.elements: dict[bytes, Element] = {}
        self.stack: list[Element] = []
        self.seen = self.text = Buffer()
        self.hidden = Buffer()
        self.table, self.paragraph = self.element(b"table"), self.element(b"p")
        self.line_break, self.anchor = self.element(b"br"), self.element(b"a")

    def element(self, name: bytes) -> Element:
        element: Element | None = self.elements.get(name)
        if element is None:
            element = Element(name)
            is_known = element.is_block or element.is_code or element.is_void
            if is_known or len(self.elements) < MAX_ELEMENT_NAMES:
                self.elements[name] = element
            else:
                self.facts.add("limit:elements")
                element = self.elements.setdefault(b"", Element(b""))
        return element

    def innermost(self) -> cython.pointer[Level]:
        return cython.address(self.levels[len(self.stack)])

    def inherited_look(self, element: Element) -> Look:
        """The look of an element that starts here, before its attributes."""
        look = self.innermost().look
        look.is_block, look.is_undisplayed = element.is_block, element.is_hidden
        look.is_block |= element.is_drawn_text and b"svg" in self.elements
        look.overrides_direction |= element.overrides_direction
        if element is self.table:  # Without a doctype, a table inherits no font.
            look.is_tiny, look.colour = False, UNKNOWN
        return look

    def close_implied(self, element: Element) -> cython.int:
        """Closes what the start of this element ends, though no end tag says so."""
        if element.is_block and element is not self.line_break:
            self.close(self.paragraph)
        floor: Index = 0
        for name in element.parents:
            floor = max(floor, self.element(name).depth)
        for name in element.siblings:
            sibling = self.element(name)
            if sibling.depth > floor:
                self.close(sibling)
        return 0

    def open(self, element: Element, look: Look) -> cython.int:
        look.is_gone |= look.is_undisplayed
        self.add_edge(cython.address(look))
        if element.is_void:
            return 0
        if len(self.stack) >= MAX_OPEN_ELEMENTS:
            self.facts.add("limit:elements")
            return self.close_all()
        self.stack.append(element)
        level = self.innermost()
        level.look, level.namesake_depth = look, element.depth
        element.depth = len(self.stack)
        return self.follow()

    def close(self, element: Element) -> cython.int:
        """Closes the element and all inside it. No end tag reaches out of a table."""
        if element.depth and element.depth >= self.table.depth:
            for _ in range(len(self.stack) - element.depth + 1):
                self.pop()
        return 0

    def close_all(self) -> cython.int:
        while self.stack:
            self.pop()
        return self.mark_direction()

    def pop(self) -> cython.int:
        level = self.innermost()
        element: Element = self.stack.pop()
        element.depth = level.namesake_depth
        self.add_edge(cython.address(level.look))
        return self.follow()

    def add_edge(self, look: cython.pointer[Look]) -> cython.int:
        """A block that takes up no room leaves the words around it whole."""
        if look.is_block:
            self.hidden.add_break(ord("\n"))
            if not look.is_gone:
                self.seen.add_break(ord("\n"))
                self.is_reversed = False  # An override ends with its line.
        return 0

    def mark_direction(self) -> cython.int:
        """Writes an override that markup asks for as the character that plain text has for it."""
        look = cython.address(self.innermost().look)
        is_reversed = look.overrides_direction and look.is_right_to_left
        if is_reversed != self.is_reversed and self.text is self.seen:
            mark: bytes = _START_OVERRIDE if is_reversed else _END_OVERRIDE
            self.seen.add(mark, 0, len(mark))
            self.is_reversed = is_reversed
        return 0

    def follow(self) -> cython.int:
        if hides(cython.address(self.innermost().look)):
            self.text = self.hidden
        elif self.text is self.hidden:
            self.hidden.add_break(ord(" "))
            self.text = self.seen
        return 0
