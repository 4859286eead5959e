import hashlib

import pytest

from hamsift.message import digest

MAIL = b"""Message-ID: <1@home.example>
From: Ida <ida@home.example>
Subject: Lunch on Friday
Date: Tue, 3 Mar 2026 09:00:00 +0000

Shall we?
From noon I am free.
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\n", b"\r\n"),
        (b"\n", b"\r"),
        (b"Message-ID", b"From ida@home.example Tue Mar  3 09:00:01 2026\nMessage-ID"),
        (b"Message-ID", b"\xef\xbb\xbfReturn-Path: <ida>\nReceived: by mx\nMessage-Id"),
        (b"\n\n", b"\nX-Spam-Flag: YES\nStatus: RO\n\n"),
        (b"\nFrom noon", b"\n>From noon"),
        (b"\nFrom noon", b"\n>>From noon"),
        (b"free.\n", b"free."),
        (b"we?", b"we? \t"),
        (b"free.\n", b"free.\n\n\n"),
        (b"Lunch on", b"Lunch\n\ton"),
        (b"Lunch on", b"[SPAM] Lunch on"),
        (b"Lunch on Friday", b"=?utf-8?q?***SPAM***_Lunch_on_Friday?="),
    ],
)
def test_delivery_and_filing_keep_a_mails_identity(old, new):
    assert old in MAIL
    assert digest(MAIL.replace(old, new)) == digest(MAIL)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"<1@", b"<2@"),
        (b"Ida", b"Eva"),
        (b"Friday", b"Monday"),
        (b"09:00", b"10:00"),
        (b"Shall", b"shall"),
        (b"Shall", b">Shall"),
        (b"we?\n", b"we?\n\n"),
    ],
)
def test_another_mail_has_another_identity(old, new):
    assert digest(MAIL.replace(old, new)) != digest(MAIL)


def test_a_value_counts_with_its_field():
    assert digest(b"From: a\n\nhi") != digest(b"Subject: a\n\nhi")


def test_text_and_mail_never_share_an_identity():
    texts = ["hi", "hi\n", "\n\n\n\nhi\n", "mail\n\n\n\n\nhi\n"]
    assert digest(b"hi") not in map(digest, texts)


def test_every_difference_in_a_text_counts():
    texts = ["hi", "hi ", "Hi", "hi\ud800", "hi\udc00", "hi?", ""]
    assert len(set(map(digest, texts))) == len(texts)


def test_the_form_that_stores_hold_does_not_change():
    lasting = (
        b"mail\n<1@home.example>\nIda<ida@home.example>\nLunchonFriday\nTue,3Mar202609:00:00+0000\n"
        b"Shall we?\nFrom noon I am free.\n"
    )
    assert digest(MAIL) == hashlib.sha256(lasting).hexdigest()[:32]
    assert digest("hi") == hashlib.sha256(b"text\nhi").hexdigest()[:32]


@pytest.mark.parametrize(
    ("subject", "stored"),
    [
        ("안녕하세요 여러분".encode("euc_kr"), "580537f2edc5"),
        ("歡迎來電".encode("big5"), "8c4995d3772e"),
        ("欢迎来电咨询".encode("gb2312"), "301240c3347a"),
        ("こんにちは".encode("shift_jis"), "a70cea690922"),
        ("привет всем".encode("cp1251"), "f865da79e3be"),
        ("欢迎来电咨询".encode()[:-1], "57db5f005d12"),
        (b"won \xa3500", "d9b8d2551725"),
        (b"=?cp850?q?caf=82?=", "42e84ffd901f"),
        (b"=?us-ascii?q?caf=C3=A9?=", "42e84ffd901f"),
        (b"=?x-mac-cyrillic?q?=E4=E0?=", "e6a5ae5f6c83"),
        (b"=?utf-8?q?caf=E9?=", "67d323f31ee5"),
        (b"=?utf-7?q?+2AA-?=", "df33e26157bd"),
        (b"=?utf-16?b?/v8AaABp?=", "e22df3059a7a"),
        (b"=?iso-2022-jp?b?GyRCLSEbKEI=?=", "eb6652d7d355"),
        (b"=?big5?q?=A3=E1?=", "4306d29714ba"),
    ],
)
def test_digests_stored_by_version_0_1_hold_in_any_charset(subject, stored):
    assert digest(b"Subject: " + subject + b"\n\nhi").startswith(stored)
