# cython: language_level=3, boundscheck=True, infer_types=True
"""Where a link leads: its host, and the link that it carries if it is a redirector's."""

import re
from functools import cache
from urllib.parse import unquote

import cython
from cython import Py_ssize_t as Index

_MOST_WRAPPERS = 3
_LONGEST_AUTHORITY = cython.declare(Index, 512)
_DASH_ESCAPES = str.maketrans("-_", "%/")


def destination(link: str) -> str:
    """The link that this one carries, however it is escaped; else the link itself.

    That is how redirectors, click counters and link protection work, whoever runs them.
    """
    for _ in range(_MOST_WRAPPERS):
        start = next_link(link, 1)
        carried = _carried_link().search(link, start) if start < len(link) else None
        if carried is None:
            break
        link = unquote(carried[0].translate(_DASH_ESCAPES) if carried["dashed"] else carried[0])
        if carried["twice"]:
            link = unquote(link)
    return link


@cache
def _carried_link() -> re.Pattern[str]:
    return re.compile(r"https?(?::/|:%2[Ff]|%(?P<twice>25)?3[Aa]|(?P<dashed>-3A__))[^&]+")


def unwrapped(link: str) -> str:
    """A wrapped link as the wrapper's host and the destination.

    The wrapper stays, since any link can be made to look as if it carried another.
    """
    target = destination(link)
    return link if target is link else f"{host_of(link)} {target}"


def next_link(text: str, start: Index) -> Index:
    """Where the next `http` is, or the end of the text."""
    end = len(text)
    # Every second place is enough to meet one of the two t's.
    for at in range(start + 1, end - 1, 2):
        if text[at] == "t":
            first = at - 1 - (text[at - 1] == "t")
            if first >= start and text[first] == "h" and text.startswith("http", first):
                return first
    return end


def link_at(text: str, start: Index) -> str:
    """The link that is written in a text from this place on."""
    end = start
    while end < len(text) and text[end] > " " and text[end] not in '<>"':
        end += 1
    return text[start:end]


def host_of(link: str) -> str:
    """The host of a web link, in lower case. Any other link has none."""
    for at in range(min(len(link) - 1, len("https:/"))):
        if link[at] == "/" and link[at + 1] == "/":
            return host_at(link, at + 2)
    return ""


def host_at(text: str, start: Index) -> str:
    """The host that is written from this place on, past any `user:password@`."""
    end = at = start
    stop = min(len(text), start + _LONGEST_AUTHORITY)
    while at < stop:
        char: cython.Py_UCS4 = text[at]
        if char == "@":
            start = end = at + 1
        elif char <= " " or char in "/\\?#<>":
            break
        elif end == at and ("a" <= char <= "z" or char in ".-" or char.isalnum()):
            end += 1
        at += 1
    while end > start and text[end - 1] == ".":
        end -= 1
    return text[start:end].lower()
