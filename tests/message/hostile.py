"""Mails built to exhaust a reader or to push their pitch past its bounds."""

from base64 import encodebytes

PITCH = b"cheap replica watches"
HTML = b"Content-Type: text/html\n\n"
ENCODED_PITCH = b"Content-Transfer-Encoding: base64\n\n" + encodebytes(PITCH)


def multipart(boundary):
    return b"Content-Type: multipart/mixed; boundary=%b\n\n--%b\n" % (boundary, boundary)


def numbered(template, count):
    return b"".join(template % number for number in range(count))


def nested_parts(count):
    return b"".join(multipart(b"b%d" % level) for level in range(count))


# Each name gives a maker of the mail, and the fact that reading it must note.
SHAPES = {
    "nested parts": (lambda: nested_parts(50_000) + ENCODED_PITCH, "limit:nesting"),
    "nested parts with one boundary": (
        lambda: multipart(b"b") * 50_000 + ENCODED_PITCH,
        "limit:nesting",
    ),
    "nested mails": (
        lambda: b"Content-Type: message/rfc822\n\n" * 50_000 + ENCODED_PITCH,
        "limit:attachments",
    ),
    "nested encoded mails": (
        lambda: (
            multipart(b"b")
            + b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n"
            * 50_000
            + b"--b\n"
            + ENCODED_PITCH
        ),
        "limit:nesting",
    ),
    "empty parts": (lambda: multipart(b"b") + b"--b\n" * 200_000 + b"\n" + PITCH, "limit:parts"),
    "attachments": (
        lambda: multipart(b"b") + b"Content-Type: image/gif\n\n--b\n" * 50_000 + ENCODED_PITCH,
        "limit:attachments",
    ),
    "media types": (
        lambda: multipart(b"b") + numbered(b"Content-Type: text/x%d\n\n--b\n", 50_000) + PITCH,
        "limit:facts",
    ),
    "missing boundaries": (
        lambda: (
            multipart(b"b")
            + numbered(b"Content-Type: multipart/mixed; boundary=x%d\n\n--b\n", 50_000)
            + ENCODED_PITCH
        ),
        "defect:missing-boundary",
    ),
    "lines like delimiters": (
        lambda: multipart(b"b") + b"Content-Type: a/b\n\n" + b"--c\n" * 10**6 + b"--b\n" + PITCH,
        None,
    ),
    "unknown headers": (lambda: numbered(b"X-Junk-%d: a\n", 100_000) + ENCODED_PITCH, None),
    "known headers": (lambda: b"Received: a\n" * 100_000 + ENCODED_PITCH, "limit:headers"),
    "one long header": (
        lambda: b"Subject: " + b"=?utf-8?q?a?=\n " * 500_000 + b"a\n" + ENCODED_PITCH,
        "limit:header-length",
    ),
    "boundary after junk parameters": (
        lambda: multipart(b"b").replace(b";", b"; a=b" * 100_000 + b";") + ENCODED_PITCH,
        "limit:header-length",
    ),
    "subject of half tags": (
        lambda: b"Subject: " + b"[spam 1 *** " * 1300 + b"\n" + ENCODED_PITCH,
        None,
    ),
    "one long word": (lambda: b"\n" + PITCH + b" " + b"a" * 10**7, "limit:text"),
    "blanks first": (lambda: b"\nhi" + b" \n" * 5_000_000 + PITCH, "limit:text"),
    "invisible characters first": (
        lambda: HTML + b"hi" + b"&zwnj;&nbsp;" * 600_000 + PITCH,
        "limit:text",
    ),
    "NULs": (lambda: b"Subject: \0\n\n" + b"\0" * 10**7 + PITCH.replace(b"e", b"e\0"), None),
    "base64 padding": (lambda: ENCODED_PITCH.replace(b"\n\n", b"\n\n" + b"=" * 10**7), None),
    "nested tags": (lambda: HTML + b"<div>" * 100_000 + PITCH, "limit:elements"),
    "unclosed formatting": (
        lambda: HTML + numbered(b"<p><font size=%d>", 100_000) + PITCH,
        None,
    ),
    "stray end tags": (lambda: HTML + b"<b>" * 500 + b"</i>" * 10**6 + PITCH, None),
    "invented tags": (lambda: HTML + numbered(b"<x%d>", 100_000) + PITCH, "limit:elements"),
    "style first": (
        lambda: HTML + b"<style>" + b"p{color:red}" * 500_000 + b"</style>" + PITCH,
        "limit:styles",
    ),
    "hiding rules": (
        lambda: HTML + numbered(b"<style>.c%d_{display:none}</style>", 50_000) + PITCH,
        "limit:styles",
    ),
    "hidden text first": (
        lambda: HTML + b"<p hidden>" + b"meeting " * 500_000 + b"</p>" + PITCH,
        "limit:text",
    ),
    "endless styles": (lambda: HTML + b"<style>" * 100_000 + PITCH, None),
    "endless comments": (lambda: HTML + b"<!-- >" * 100_000 + PITCH, None),
    "attributes": (lambda: HTML + b"<a " + b"b=c " * 10**6 + b">" + PITCH, None),
    "links": (lambda: HTML + numbered(b"<a href=//%d.example>", 100_000) + PITCH, "limit:links"),
    "one long link": (
        lambda: HTML + b"<a href=" + b"a" * 10**7 + b">" + PITCH,
        "limit:link-length",
    ),
    "parts in no charset": (
        lambda: multipart(b"b") + b"\n\xe9\xff caf\xe9\n--b\n" * 50_000 + ENCODED_PITCH,
        None,
    ),
    "vendors' characters": (
        lambda: b"Content-Type: text/plain; charset=euc-jp\n\n" + PITCH + b"\xad\xa1" * 10**5,
        None,
    ),
    "flowed lines": (
        lambda: b"Content-Type: text/plain; format=flowed\n\n" + PITCH + b" a \n" * 3_000_000,
        "limit:text",
    ),
    "calendar parameters": (
        lambda: b"Content-Type: text/calendar\n\nURL" + b';a="' * 10**6 + b"\nSUMMARY:" + PITCH,
        None,
    ),
    "link texts": (lambda: HTML + b"<a href=a>some words" * 50_000 + PITCH, None),
    "one long number": (lambda: HTML + b"&#" + b"9" * 10**7 + b"; " + PITCH, None),
}
