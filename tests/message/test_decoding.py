from base64 import encodebytes

import pytest

CHINESE = "本公司提供各种发票，欢迎来电咨询"
JAPANESE = "こんにちは、今日はお知らせがあります"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("ZnJlZSBt\nb25leQ==\n", "free money"),
        ("ZnJlZSBtb25leQ", "free money"),
        ("ZnJlZSBtb25leSAhZ", "free money !"),
        ("ZnJlZQ==\nIG1vbmV5\n", "free money"),
        (
            "ZnJlZSBtb25leQ==\n\n-- \nTo leave the list, write to us.",
            "free money\n-- \nTo leave the list, write to us.",
        ),
        ("Decoded already, by some gateway.", "Decoded already, by some gateway."),
    ],
    ids=["whole", "unpadded", "cut short", "joined", "list footer", "not base64"],
)
def test_base64_gives_what_it_holds(read, body, text):
    assert read(f"Content-Transfer-Encoding: BASE64 \n\n{body}").text == text


def test_junk_inside_base64_does_not_hide_it(read):
    assert read("Content-Transfer-Encoding: base64\n\nZn!Jl*ZSB.tb25leQ==").text.startswith(
        "free money"
    )


def test_quoted_printable_may_hold_raw_bytes_and_stray_signs(read):
    mail = "Content-Transfer-Encoding: quoted-printable\n\ncaf=C3=a9 cr=\nème, x=y"
    assert read(mail).text == "café crème, x=y"


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "“café” for 5 €"),
        ('"koi8-r"', "koi8_r", "привет всем"),
        ("windows-1251 (Cyrillic)", "cp1251", "привет всем"),
        ("gb2312", "gbk", "喆" + CHINESE),
        ("euc-cn", "gb2312", CHINESE),
        ("big5", "big5", "歡迎來電"),
        ("ks_c_5601-1987", "cp949", "안녕하세요"),
        ("iso-2022-jp", "iso2022_jp", JAPANESE),
        ("utf-16", "utf_16", "free money"),
        ("utf-7", "utf_7", "café"),
        # Named wrongly, or not at all.
        ("us-ascii", "utf_8", "café"),
        ("", "cp1252", "promoção e informação, señor"),
        ("", "gb2312", CHINESE),
        ("", "shift_jis", JAPANESE),
        ("", "iso2022_jp", JAPANESE),
        ("us-ascii", "iso2022_jp", JAPANESE),
        ("", "euc_jp", JAPANESE),
        ("", "euc_kr", "안녕하세요, 오늘 특별한 소식이 있습니다"),
        ("", "big5", "本公司提供各種發票，歡迎來電諮詢"),
        ("", "cp1251", "Привет всем, сегодня у нас скидки"),
        ("", "cp1250", "Zażółć gęślą jaźń, proszę o szybką odpowiedź"),
        ("", "cp874", "สวัสดีครับ วันนี้มีโปรโมชั่นพิเศษ"),
        ("", "utf_16", "free money"),
        ("", "ascii", "a \x1b[1mbold\x1b[0m log"),
        ("utf-8", "gb2312", CHINESE),
        ("iso-2022-jp", "shift_jis", JAPANESE),
        ("no-such-charset", "utf_8", CHINESE),
        *(
            (name, "ascii", r"free \x41-money")
            for name in ("zlib", "cp037", "unicode_escape", "punycode")
        ),
    ],
)
def test_text_is_read_in_its_real_charset(read, charset, codec, text):
    header = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64\n\n"
    assert read(header.encode() + encodebytes(text.encode(codec))).text == text


@pytest.mark.parametrize(
    ("charset", "body"),
    [
        ("iso-2022-jp", b"\x1b$B-!-j|b66\x1b(I1\x1b(B"),
        ("euc-jp", b"\xad\xa1\xad\xea\xfc\xe2\xb6\xb6\x8e\xb1"),
        ("shift_jis", "①㈱髙橋ｱ".encode("cp932")),
    ],
)
def test_japanese_has_its_vendors_characters(read, charset, body):
    assert (
        read(f"Content-Type: text/plain; charset={charset}\n\n".encode() + body).text == "①㈱髙橋ｱ"
    )


@pytest.mark.parametrize(
    ("options", "body", "text"),
    [
        ("format=flowed", "one \ntwo\n From three", "one two\nFrom three"),
        ('Format="Flowed"; DelSp=Yes', "wat \nches  \nnow", "watches now"),
        ("format=flowed", "> one \n> two \n>> three\nfour", "> one two \n>> three\nfour"),
        ("format=flowed", "bye \n-- \nIda", "bye \n-- \nIda"),
        ("format=fixed; delsp=yes", "one \ntwo", "one \ntwo"),
    ],
)
def test_flowed_lines_are_rejoined(read, options, body, text):
    assert read(f"Content-Type: text/plain; {options}\n\n{body}").text == text


def test_one_bad_byte_spoils_one_character(read):
    assert read(b"\n" + CHINESE.encode() + b"\xff").text == CHINESE + "\ufffd"


def test_html_may_name_its_own_charset(read):
    mail = 'Content-Type: text/html\n\n<meta charset="koi8-r">привет'.encode("koi8_r")
    assert read(mail).text == "привет"


def test_a_lone_surrogate_never_comes_out(read):
    assert read("Content-Type: text/plain; charset=utf-7\n\na+2AA-b").text == "a?b"


def test_nuls_do_not_split_words(read):
    assert read("\nwat\0ches").text == "watches"


@pytest.mark.parametrize(
    ("raw", "subject"),
    [
        ("=?UTF-8?B?Y2Fmw6k=?= at =?iso-8859-1?q?Ren=E9e's_place?=", "café at Renée's place"),
        ("=?utf-8?q?wat?=\n =?iso-8859-1?q?ches?=", "watches"),
        ("=?utf-8?q?caf=C3?= =?utf-8?q?=A9?=", "café"),
        ("=?utf-8*fr?b?Y2Fmw6k?=", "café"),
        ("=?what?q?hello there?=", "hello there"),
        ("=?utf-8?q?one=0D=0Atwo?=", "one two"),
        ("=?utf-8?x?broken?= ok?", "=?utf-8?x?broken?= ok?"),
        ("café", "café"),
    ],
)
def test_encoded_words_are_decoded(read, raw, subject):
    assert read(f"Subject: {raw}\n\n").subject == subject


def test_a_raw_subject_takes_the_charset_of_the_body(read):
    mail = "Subject: привет\nContent-Type: text/plain; charset=koi8-r\n\nhi".encode("koi8_r")
    assert read(mail).subject == "привет"


def test_a_raw_subject_takes_the_charset_that_the_body_turns_out_to_have(read):
    assert read(f"Subject: 发票\n\n{CHINESE}".encode("gb2312")).subject == "发票"


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ('; name="a;b \\"c\\".pdf"', 'a;b "c".pdf'),
        (" NAME = plain name.pdf ; x=y", "plain name.pdf"),
        ('; flag; name="unclosed', "unclosed"),
        ("; name=first; name=second", "first"),
        ("; name*=iso-8859-1''caf%E9=1.pdf", "café=1.pdf"),
        ('; name="=?utf-8?q?caf=C3=A9.pdf?="', "café.pdf"),
    ],
)
def test_file_names_are_decoded(read, parameters, name):
    assert read(f"Content-Type: a/b{parameters}\n\n").attachments == ((name, "a/b"),)
