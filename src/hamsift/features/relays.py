# cython: language_level=3, boundscheck=True, infer_types=True
"""Chooses the Received fields that are the same at delivery and in the mailbox.

A mail gains fields as it moves through the recipient's own servers, and a milter is not even shown
the first of them. So the route is read from where the mail came in from the internet, and that
field is cut down to what a milter is told: the client, the server and the recipient.
"""

import re
from functools import cache

import cython
from cython import Py_ssize_t as Index

_PRIVATE_IPV4 = r"10\.|127\.|192\.168\.|169\.254\.|172\.(?:1[6-9]|2\d|3[01])\."
_PUBLIC_IPV4 = rf"(?!{_PRIVATE_IPV4})\d+\.\d+\.\d+\.\d+"
_PUBLIC_IPV6 = r"(?:IPv6:)?[23][0-9a-f]{3}:"
# These only move a mail to its mailbox, whatever the address that they get it from.
_DELIVERY_PROTOCOLS = ("LMTP", "UTF8LMTP", "IMAP", "POP3")


def lasting_headers(headers: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
    lasting: list[tuple[str, str]] = []
    has_entry = False
    for field in headers:
        if has_entry or field[0] != "received":
            lasting.append(field)
        elif entry := _entry(field[1]):
            lasting.append(("received", entry))
            has_entry = True
    return lasting


@cython.cfunc
def _entry(received: str) -> str:
    """The lasting part of a field, if it tells of a client on the internet."""
    if not received.startswith("from "):
        return ""
    by: Index = received.find(" by ", len("from "))
    if by < 0:
        by = len(received)
    address = _public_address().search(received, 0, by)
    if address is None or _word_after(" with ", received, by).startswith(_DELIVERY_PROTOCOLS):
        return ""
    entry = received[: received.find(")", address.end(), by) + 1 or by]
    for keyword in (" by ", " for "):
        if word := _word_after(keyword, received, by):
            entry += keyword + word
    return entry


@cython.cfunc
def _word_after(keyword: str, received: str, start: Index) -> str:
    start = received.find(keyword, start)
    if start < 0:
        return ""
    end = start = start + len(keyword)
    while end < len(received) and received[end] not in " ;":
        end += 1
    return received[start:end]


@cache
def _public_address() -> re.Pattern[str]:
    return re.compile(rf"[\[(](?:{_PUBLIC_IPV4}|{_PUBLIC_IPV6})")
