"""What keeps good mail safe, and spam caught, under the teaching that people really give."""

import random
from email.message import EmailMessage

import pytest

from benchmarks import corpora, field, protocols
from hamsift import Filter
from tests.examples import chatter

RECEIPT = (
    "Thank you for your order. We have received your payment and will email you when it ships. "
    "You can view your order in your account. Questions? Contact our support team. "
    "Privacy policy. All rights reserved. Unsubscribe or manage your preferences."
)
PITCH = "Claim your cash prize now, lucky winner! Cheap pills, free bonus, click to get rich fast."
NOTES = (
    "Olá, queres jantar connosco no sábado? A avó também vem. Beijinhos",
    "Чтобы сменить пароль, откройте настройки. Если это были не вы, ничего не делайте.",
    "Ihr Paket kommt morgen zwischen 10 und 12 Uhr. Vielen Dank für Ihren Einkauf.",
    "Votre rendez-vous de mardi est confirmé. Merci d'apporter votre carte.",
)
SHOP_TALK = "driver firmware clock sample buffer antenna gain build branch kernel cable".split()


def mail(sender, subject, text, *fields):
    head = "\n".join([f"From: {sender}", f"Subject: {subject}", *fields])
    return f"{head}\nContent-Type: text/plain; charset=utf-8\n\n{text}".encode()


def shop_talk(number, words=40):
    rng = random.Random(number)
    return " ".join(f"{rng.choice(SHOP_TALK)}{rng.randrange(30)}" for _ in range(words))


def colleague(number, *fields):
    return mail(f"Dev <dev{number % 5}@lab.example>", "Re: build", shop_talk(number), *fields)


def scam(number, text=PITCH):
    borrowed = ". ".join(random.Random(number).sample(RECEIPT.split(". "), 3))
    return mail(f"Prizes <desk@win{number}.example>", f"Claim {number}", f"{text} {borrowed}")


def issue(number):
    return mail("Fernhill <news@fernhill.example>", f"Order {number}", f"Fernhill. {RECEIPT}")


def narrow_inbox(**options):
    """Its only ham is shop talk, and its spam borrows the words of receipts."""
    f = Filter(**options)
    f.learn_many(pair for n in range(300) for pair in [(colleague(n), "ham"), (scam(n), "spam")])
    return f


def features(verdict):
    total = verdict.bias + sum(item.weight for item in verdict.evidence)
    assert total == pytest.approx(verdict.log_odds, abs=1e-9)
    return [item.feature for item in verdict.evidence]


def test_ordinary_mail_is_at_most_unsure_however_unlike_the_inbox():
    assert narrow_inbox(starter=False).classify(issue(0)).log_odds > 2
    f = narrow_inbox()
    verdict = f.classify(issue(0))
    assert (verdict.verdict, verdict.unsure) == ("HAM", True)
    assert "(like ordinary good mail)" in features(verdict)
    assert f.classify(scam(1000)).verdict == "SPAM"


@pytest.mark.parametrize(("liked", "reports"), [(0, 2), (10, 8)])
def test_a_newsletter_that_keeps_being_reported_is_junked(liked, reports):
    f = narrow_inbox()
    f.learn_many((issue(100 + n), "ham") for n in range(liked))
    for number in range(reports):
        f.learn(issue(number), "spam")
    assert f.classify(issue(50)).verdict == "SPAM"


def test_wrong_reports_junk_only_the_mail_reported():
    f = narrow_inbox()
    for number in range(1000, 1030):
        f.learn(colleague(number), "spam")
        f.learn(scam(number), "spam") if number % 2 else f.learn(colleague(number + 500), "ham")
    assert f.classify(colleague(1000)).verdict == "SPAM"
    assert {f.classify(colleague(n)).verdict for n in range(2000, 2100)} == {"HAM"}


def test_a_reported_spam_stays_spam():
    f = Filter()
    f.learn("team budget offer", "spam")
    f.learn_many([*chatter(300), *((f"team budget offer {n}", "ham") for n in range(100))])
    verdict = f.classify("team budget offer")
    assert (verdict.verdict, features(verdict)[0]) == ("SPAM", "(this very message)")


def test_the_same_words_from_another_sender_are_not_the_very_message():
    f = Filter()
    f.learn(mail("x@win.example", "Hello", "See attached"), "spam")
    assert f.classify(mail("ann@lab.example", "Hello", "See attached")).verdict == "HAM"


def test_a_users_own_lesson_overrules_the_shared_one():
    f = Filter(per_user=True)
    f.learn(issue(0), "spam")
    f.learn(issue(0), "ham", user="ann")
    assert [f.classify(issue(0), user).verdict for user in ("ann", "bob")] == ["HAM", "SPAM"]


@pytest.mark.parametrize(("before", "after"), [(300, 0), (0, 300), (300, 300), (2500, 2500)])
def test_padding_does_not_bury_a_pitch(before, after):
    f = narrow_inbox(starter=False)
    text = f"{shop_talk(1, before)} {PITCH} {RECEIPT} {shop_talk(2, after)}"
    verdict = f.classify(mail("Prizes <desk@win.example>", "Claim", text))
    assert verdict.verdict == "SPAM"
    assert sum(name.startswith("(only the passage from '") for name in features(verdict)) == 1
    assert "pills" in features(verdict)


def test_one_correction_flips_a_message_that_a_passage_decided():
    f = narrow_inbox(starter=False)
    padded = scam(1000, f"{shop_talk(1, 300)} {PITCH} {RECEIPT} {shop_talk(2, 300)}")
    assert f.classify(padded).verdict == "SPAM"
    f.learn(padded, "ham")
    assert f.classify(padded).verdict == "HAM"


def test_many_headers_leave_room_for_the_middle_of_the_text():
    text = f"{shop_talk(1, 2500)} {PITCH} {RECEIPT} {shop_talk(2, 300)}"
    stuffing = [f"Cc: {'x ' * 150}"] * 190
    verdict = narrow_inbox(starter=False).classify(mail("a@win.example", "Claim", text, *stuffing))
    assert "pills" in features(verdict)


def test_a_from_that_fails_dmarc_gets_no_credit_for_being_familiar():
    f = narrow_inbox()
    real, forged = (
        f.classify(mail("Dev <dev1@lab.example>", "Claim", PITCH, *fields))
        for fields in ([], ["Authentication-Results: mx.example; dmarc=fail"])
    )
    familiar = ("from:", "sender:address=")
    assert [name for name in features(real) if name.startswith(familiar)]
    assert not [name for name in features(forged) if name.startswith(familiar)]
    assert forged.log_odds > real.log_odds


def test_real_newsletters_survive_an_inbox_of_list_mail(corpus):
    corpus("recent"), corpus("modern")
    ham, spam, _ = field.unfamiliar_mail()
    pupil = field.Hamsift()
    pupil.learn_many(ham + spam[:200])
    assert protocols.tested(pupil, corpora.modern("check/newsletters")).ham_lost <= 3


@pytest.mark.parametrize("spam_lessons", [40, 200])
def test_a_text_part_beside_the_html_is_no_sign_of_spam(corpus, spam_lessons):
    """In these lessons, the spam often has the two and the ham seldom does."""
    corpus("recent"), corpus("modern")
    ham, spam, _ = field.unfamiliar_mail()
    f = Filter()
    f.learn_many(ham + spam[:spam_lessons])
    for number, text in enumerate(NOTES):
        note = EmailMessage()
        note["From"], note["Subject"] = f"Ana <ana{number}@post.example>", text[:20]
        note.set_content(text)
        note.add_alternative(f"<p>{text}</p>", subtype="html")
        assert f.classify(note.as_bytes()).verdict == "HAM"


@pytest.mark.parametrize("piece", ["{}!", "\N{ARABIC LIGATURE SALLALLAHOU ALAYHE WASALLAM}{}"])
def test_a_mail_that_fills_every_field_is_weighed_and_learned(piece):
    text = "".join(piece.format(chr(0x4E00 + n % 20_000)) for n in range(200_000))
    fields = [f"Cc: {text[n : n + 400]}" for n in range(0, 76_000, 400)]
    huge, f = mail(text[:400], text[:400], text, *fields), narrow_inbox()
    f.learn(huge, "spam")
    verdict = f.classify(huge)
    assert verdict.verdict == "SPAM"
    assert "(this very message)" in features(verdict)


def test_a_forged_mail_is_not_the_very_message_of_another_sender():
    def forged(address):
        return f"Authentication-Results: mx; dmarc=fail\nFrom: {address}\n\nHi".encode()

    f = Filter()
    f.learn(forged("x@bad.example"), "spam")
    messages = forged("x@bad.example"), forged("ann@example.org"), "Hi"
    assert [verdict.verdict for verdict in f.classify_many(messages)] == ["SPAM", "HAM", "HAM"]
