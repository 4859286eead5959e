"""What a mail client shows of a calendar file (RFC 5545)."""

import re
from itertools import islice

from hamsift.message.limits import MAX_CALENDAR_PROPERTIES

_PROPERTY = (
    r"(?im)^(SUMMARY|DESCRIPTION|LOCATION|COMMENT|X-ALT-DESC|URL|ATTACH)"
    r'(?:;(?:[^":\n]++|"[^"\n]*+"){0,99}+)?:(.*)'
)


def invitation_as_html(calendar: str) -> str:
    """Its texts and links, as a page for the HTML reader."""
    properties = re.finditer(_PROPERTY, calendar.replace("\n ", "").replace("\n\t", ""))
    shown = islice(properties, MAX_CALENDAR_PROPERTIES)
    return "".join(_html(found[1].upper(), found[2]) for found in shown) or _escaped(calendar)


def _html(name: str, value: str) -> str:
    if name in ("URL", "ATTACH"):
        return f'<a href="{_escaped(value)}"></a>' if ":" in value else ""  # Else a file in base64.
    # A backslash is set aside first, so that it cannot start another escape.
    text = value.replace("\\\\", "\0").replace("\\n", "\n").replace("\\N", "\n")
    text = text.replace("\\", "").replace("\0", "\\")
    return f"<p>{text if name == 'X-ALT-DESC' else _escaped(text)}</p>"


def _escaped(text: str) -> str:
    from html import escape  # It loads every named entity, and few mails hold an invitation.

    return escape(text)
