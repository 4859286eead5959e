import pytest

from hamsift.features.disguises import undisguised
from hamsift.message import read_message


@pytest.mark.parametrize("ending", ["", " é", " ☺", " 😀"], ids=["ASCII", "1", "2", "4 bytes"])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("C h e a p  p i l l s  t o  g o !", "Cheap  pills  to  go !"),
        ("get a F R E E gift", "get a FREE gift"),
        ("it's f.r.e.e c.a.s.h now", "it's free cash now"),
        ("L-O-A-N-S or P_1_L_L_S_S now", "LOANS or P1LLSS now"),
        ("с\xa0к\xa0и\xa0д\xa0к\xa0а тут", "скидка тут"),
        ("win \u202ehsac eerf\u202c today", "win free cash\u202c today"),
        ("\u202ehsac eerf\nnext line", "free cash\nnext line"),
        ("\u202eשלום עולם\n", "שלום עולם\n"),
        (
            "see <https://guard.example/?u=https%3A%2F%2Fprize.example%2Fgo&id=5>",
            "see <guard.example https://prize.example/go>",
        ),
    ],
)
def test_text_is_read_as_a_person_reads_it(text, shown, ending):
    assert undisguised(text + "." + ending) == shown + "." + ending


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Made in the U.S.A. by J. R. R. Smith, e.g. a banana",
        "am I a B student? y a-t-il",
        "rows 1 2 3 4 5 at 10.0.0.1, [a-z A-Z]",
        "https://files.example/a%20b is 50%2",
        "माताराणा",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert undisguised(text) == text


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ('win <bdo dir="RTL">hsac <b>eerf</b></bdo> now', "win free cash now"),
        (
            '<p style="unicode-bidi: bidi-override; direction: rtl">eerf<br>hsac</p>now',
            "free cash now",
        ),
        ('<div dir=rtl><i style="unicode-bidi:isolate-override">eerf</i> cash</div>', "free cash"),
        ("<p dir=rtl>free cash</p>", "free cash"),
        ("<bdo dir=ltr>free cash</bdo>", "free cash"),
    ],
)
def test_html_can_turn_text_around(html, shown):
    text = read_message(f"Content-Type: text/html\n\n{html}".encode()).text
    assert undisguised(text).replace("\u202c", "").split() == shown.split()
