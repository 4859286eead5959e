"""Attached files that a mail client shows as text."""

from base64 import b64encode

import pytest

PAGE = '<p>Claim your prize</p><a href="https://prize.example/"></a>'
DRAWING = (
    '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><script>go()</script>'
    '<a xlink:href="https://prize.example/"><text>Claim</text><text>your prize</text></a></svg>'
)
INVITATION = (
    "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:7\r\nSUMMARY;LANGUAGE=en:Claim\r\n"
    'DESCRIPTION;ALTREP="cid:a":your\\npri\r\n ze\r\nURL:https://prize.example/\r\n'
    "ATTACH;ENCODING=BASE64:QUJD\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


def mail(media_type, name, content, subtype="mixed"):
    return (
        f"Content-Type: multipart/{subtype}; boundary=b\n\n--b\nContent-Type: {media_type}\n"
        f"Content-Disposition: attachment; filename={name}\nContent-Transfer-Encoding: base64\n\n"
        f"{b64encode(content).decode()}\n--b\n\nHello\n--b--\n"
    )


@pytest.mark.parametrize("subtype", ["mixed", "alternative"])
@pytest.mark.parametrize(
    ("media_type", "name", "content"),
    [
        ("text/html", "a", PAGE.encode()),
        ("application/octet-stream", "a.HTM", PAGE.encode("utf-16")),
        ("image/svg+xml", "a", DRAWING.encode()),
        ("text/calendar", "a", INVITATION.encode()),
        ("application/octet-stream", "a.ics", INVITATION.encode()),
    ],
)
def test_its_text_follows_the_body_and_its_links_count(read, media_type, name, content, subtype):
    message = read(mail(media_type, name, content, subtype))
    assert message.text.split() == ["Hello", "Claim", "your", "prize"]
    assert message.links == ("https://prize.example/",)
    assert message.attachments == ((name, media_type),)


@pytest.mark.parametrize("media_type", ["application/pdf", "text/csv", "image/png"])
def test_other_files_are_only_named(read, media_type):
    assert read(mail(media_type, "a.bin", b"words")).text == "Hello"


def test_an_invitations_escapes_and_brackets_are_text(read):
    invitation = "Content-Type: text/calendar\n\nLOCATION:a\\, b\\; c\\\\n <https://meet.example>"
    assert read(invitation).text == "a, b; c\\n <https://meet.example>"
