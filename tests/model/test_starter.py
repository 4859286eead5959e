import pytest

from hamsift import Filter
from hamsift.model import starter
from hamsift.model.kinds import first_release
from starter.sources import WRITTEN
from tests.examples import PROBES, chatter
from tests.model import typed

PITCH = "WINNER! You have won a guaranteed £1000 cash prize. Call 09061234567 now to claim!"
LETTER = "Hi Sam, I've attached the notes from Tuesday. Let me know what you think. Thanks, Jo"


def test_a_new_filter_tells_a_pitch_from_a_letter():
    pitch, letter = Filter().classify_many([PITCH, LETTER])
    assert (pitch.verdict, letter.verdict, letter.unsure) == ("SPAM", "HAM", False)


@pytest.mark.parametrize(
    "text",
    [
        "你好，明天下午三点在会议室开会，请带上报告。",
        "Привет! Встречаемся завтра в три часа, не забудь отчёт.",
        "Hallo Anna, wir treffen uns morgen um drei Uhr im Büro. Viele Grüße",
    ],
)
def test_another_language_is_not_a_sign_of_spam(text):
    assert Filter().classify(text).spam_score < 0.5


def test_a_short_pitch_is_caught_too():
    assert Filter().classify("Buy cheap viagra online, no prescription needed").verdict == "SPAM"


def test_it_catches_plain_scams_and_spares_everyday_notes():
    scams, notes = (
        [verdict.verdict for verdict in Filter().classify_many(texts)]
        for texts in (typed.SCAMS, typed.NOTES)
    )
    assert scams[0] == "SPAM"
    assert scams.count("SPAM") >= 0.8 * len(scams)
    assert "SPAM" not in notes


def test_it_was_not_trained_on_those_texts():
    trained = "".join(path.read_text() for path in WRITTEN.glob("*.jsonl")).lower()
    assert trained
    assert not [text for text in typed.SCAMS + typed.NOTES if f'"{text.lower()}"' in trained]


def test_sender_facts_are_evidence():
    def log_odds(name):
        return Filter().classify(f"From: {name} <a@fernhill.com>\n\n{LETTER}".encode()).log_odds

    assert log_odds("Fernhill") < log_odds("Parcel Desk")


def test_headers_give_it_no_evidence():
    mail = b"From: winner@prize.example\nX-Mailer: free cash\nSubject: notes\n\n" + LETTER.encode()
    features = [item.feature for item in Filter().classify(mail).evidence]
    assert "notes" in features
    assert not [name for name in features if name.startswith(("from:", "x-mailer:", "mime:"))]


def test_it_fades_out_as_lessons_arrive(tmp_path):
    def influence():
        with Filter.open(tmp_path) as on, Filter.open(tmp_path, starter=False) as off:
            pairs = zip(
                on.classify_many([PITCH, *PROBES]), off.classify_many([PITCH, *PROBES]), strict=True
            )
            return sum(abs(a.log_odds - b.log_odds) for a, b in pairs)

    influences = []
    for lessons in 40, 250, 500:
        with Filter.open(tmp_path) as f:
            f.learn_many(chatter(lessons))
        influences.append(influence())
    assert influences[0] > influences[1] > influences[2] == 0


def test_one_correction_overrules_it():
    f = Filter()
    f.learn(PITCH, "ham")
    f.learn(LETTER, "spam")
    assert [verdict.verdict for verdict in f.classify_many([PITCH, LETTER])] == ["HAM", "SPAM"]


def test_textbook_kinds_never_use_it():
    assert Filter(model="multinomial", starter=True).classify(PITCH).evidence == []


def test_it_is_small():
    assert starter.PATH.stat().st_size + first_release.STARTER.stat().st_size <= 4_000_000


@pytest.mark.parametrize(
    "message",
    [
        *("", " ", "?", "👍", "OK", "Thanks!", "4821", "https://example.org/photos/12345"),
        b"From: ada@example.org\nSubject: photos\n\n",
        b"Subject: FW: SCAN 20310412\nContent-Type: application/pdf; name=scan0012.pdf\n\nJVBE",
        b"Content-Type: text/html\n\n<img src='cid:photo1'>",
    ],
)
def test_having_next_to_no_text_is_not_a_sign_of_spam(message):
    assert Filter().classify(message).spam_score < 0.9
