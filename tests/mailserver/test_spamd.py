"""The spamd door, through the real spamc and Exim, and through raw requests."""

import re
import smtplib
import subprocess
import zlib
from email import message_from_bytes

import pytest

from hamsift.filter import Engine
from hamsift.message import MAX_MESSAGE_BYTES
from tests.mailserver import mails
from tests.mailserver.doors import BrokenFilter, exchange, open_doors, spamd_request
from tests.mailserver.servers import exim, program
from tests.serving import free_port


@pytest.fixture
def port(trained):
    with open_doors(trained, "--spamd", port := free_port(), "--allow-tell"):
        yield port


def spamc(port, *flags, mail=b""):
    target = ["-d", "127.0.0.1", "-p", str(port)] if isinstance(port, int) else ["-U", port]
    client = program("spamc-zlib" if "-z" in flags else "spamc")
    return subprocess.run([client, *target, *flags], input=mail, capture_output=True)


def test_ping(port):
    assert spamc(port, "-K").stdout == b"SPAMD/1.5 0\n"


@pytest.mark.parametrize("flags", [["-c"], ["-c", "-z"]])
def test_check_gives_points_and_a_status(port, flags):
    spam, ham = (spamc(port, *flags, mail=mail) for mail in (mails.spam(), mails.ham()))
    assert (spam.returncode, ham.returncode) == (1, 0)
    assert (
        float(spam.stdout.removesuffix(b"/5.0\n")) >= 5 > float(ham.stdout.removesuffix(b"/5.0\n"))
    )


def test_symbols(port):
    assert spamc(port, "-y", mail=mails.spam()).stdout == b"HAMSIFT_SPAM"
    assert spamc(port, "-y", mail=mails.ham()).stdout == b"HAMSIFT_HAM"


def test_a_report_names_the_evidence(port, trained):
    for mail, side in [(mails.spam(), "spam"), (mails.ham(), "ham")]:
        report = spamc(port, "-R", mail=mail).stdout.decode()
        assert f"takes this mail for {side}" in report
        assert f'for {side:4} "{trained.classify(mail).evidence[0].feature}"' in report


def test_report_if_spam_is_silent_on_ham(port):
    assert b"takes this mail for spam" in spamc(port, "-r", mail=mails.spam()).stdout
    assert spamc(port, "-r", "-x", mail=mails.ham()).stdout == b""


def test_words_in_a_report_are_plain_short_ascii():
    words = "\x1b[2j", "ü" * 900, "a\0b", "=?utf-8?q?=0abcc:x?=", "\u202egnp"
    spam_filter = Engine(model="multinomial", tokenizer="whitespace")
    mail = b"Content-Type: text/plain; charset=utf-8\n\n" + " ".join(words).encode()
    spam_filter.learn_many([(mail, "spam"), (mails.ham(), "ham")])
    with open_doors(spam_filter, "--spamd", port := free_port()):
        report = spamc(port, "-R", mail=mail).stdout
    assert rb"\x1b[2j" in report
    assert re.fullmatch(rb"([ -~]{1,100}\n)+", report)
    assert b"=?" not in report


@pytest.mark.parametrize("line_ends", [bytes, mails.crlf])
@pytest.mark.parametrize(
    "flags", [[], ["-z"], ["--headers"], ["--headers", "-z"], ["-e", "/bin/cat"]]
)
def test_spamc_gives_the_mail_back_tagged(port, flags, line_ends):
    mail = line_ends(mails.spam(headers="X-Spam-Flag: NO\n"))
    output = spamc(port, "-x", *flags, mail=mail).stdout
    assert mails.flags(output) == ["YES"]
    assert mails.without_verdict(output) == mails.without_verdict(mail)


@pytest.mark.parametrize(
    "mail", [b"To: a\n\r\none\n\ntwo\n", b"\none\n\ntwo\n", b"To: a\r\n\none\n", b"To: a\n"]
)
def test_headers_mode_loses_nothing_between_odd_line_ends(port, mail):
    assert spamc(port, "--headers", mail=mail).stdout.endswith(mail)


def test_exit_code_mode(port):
    assert [spamc(port, "-E", mail=m).returncode for m in (mails.spam(), mails.ham())] == [1, 0]


def test_batched_smtp_mode(port):
    envelope = b"HELO a\nMAIL FROM:<a@example.test>\nRCPT TO:<b@example.test>\nDATA\n"
    output = spamc(port, "-B", "-x", mail=envelope + mails.spam() + b".\nQUIT\n").stdout
    assert output.startswith(envelope + b"X-Spam-Flag: YES")


def test_a_unix_socket(trained, tmp_path):
    with open_doors(trained, "--spamd", tmp_path / "s"):
        assert mails.flags(spamc(tmp_path / "s", mail=mails.ham()).stdout) == ["NO"]


@pytest.mark.parametrize("flags", [[], ["-z"]])
def test_tell_learns_corrects_and_forgets(port, trained, flags):
    mail = mails.spam()
    for kind, label in [("spam", "spam"), ("ham", "ham"), ("forget", None)]:
        assert b"successfully" in spamc(port, *flags, "-L", kind, mail=mail).stdout
        assert b"already" in spamc(port, *flags, "-L", kind, mail=mail).stdout
        assert getattr(trained.lesson(mail), "label", None) == label


def test_report_and_revoke_teach_locally(port, trained):
    mail = mails.spam()
    for kind, label in [("report", "spam"), ("revoke", "ham")]:
        spamc(port, "-C", kind, mail=mail)
        assert trained.lesson(mail).label == label


def test_tell_is_refused_unless_allowed(trained):
    mail = mails.spam()
    with open_doors(trained, "--spamd", port := free_port()):
        assert spamc(port, "-x", "-L", "ham", mail=mail).returncode != 0
        reply = exchange(port, spamd_request("TELL", mail, "Message-class: ham", "Set: local"))
    assert reply.startswith(b"SPAMD/1.0 77 ")
    assert trained.lesson(mail) is None


@pytest.mark.parametrize(("flags", "owner"), [([], None), (["--spamd-users"], "ann")])
def test_the_user_is_ignored_unless_asked_for(flags, owner):
    spam_filter = Engine(starter=False, per_user=True)
    with open_doors(spam_filter, "--spamd", port := free_port(), "--allow-tell", *flags):
        spamc(port, "-u", "ann", "-L", "spam", mail=mails.spam())
    assert [lesson.user for lesson in spam_filter.lessons()] == [owner]


def test_process_keeps_every_corpus_mail_byte_for_byte(port, spamassassin):
    for mail in spamassassin:
        head, _, output = exchange(port, spamd_request("PROCESS", mail)).partition(b"\r\n\r\n")
        assert b"Content-length: %d\r\n" % len(output) in head
        assert output.count(b" tests=HAMSIFT_") == 1
        assert mails.without_verdict(output) == mails.without_verdict(mail)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (b"POST / HTTP/1.1\r\n\r\n", b"not a spamd command"),
        (b"CHECK SPAMC/1.5\r\nnonsense\r\n\r\n", b"no colon"),
        (b"CHECK SPAMC/1.5\r\n" + b"a: b\r\n" * 10_000, b"too long"),
        (b"a" * 1_000_000, b"too long"),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", b"not a number"),
        (b"CHECK SPAMC/1.5\r\nContent-length: 99\r\n\r\nshort", b"shorter"),
        (spamd_request("CHECK", b"x", "Compress: gzip"), b"only zlib"),
        (spamd_request("CHECK", b"not zlib", "Compress: zlib"), b"damaged"),
        (spamd_request("CHECK", zlib.compress(b"x" * 99)[:-3], "Compress: zlib"), b"cut short"),
        (spamd_request("TELL", b"To: a\n\nx", "Set: local"), b"spam or ham"),
        (spamd_request("TELL", b"To: a\n\nx", "Set: local", "Remove: local"), b"both"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_request_is_refused_with_its_cause(port, request_, cause):
    reply = exchange(port, request_)
    assert reply.startswith(b"SPAMD/1.0 76 ")
    assert cause in reply


def test_a_request_may_leave_out_its_length(port):
    assert b"Spam: True" in exchange(port, b"CHECK SPAMC/1.0\r\n\r\n" + mails.spam())


@pytest.mark.parametrize("flags", [[], ["-z"]])
def test_mail_past_the_limit_passes_unchecked(port, flags):
    mail = mails.spam() + b"a" * MAX_MESSAGE_BYTES
    flags = [*flags, "-s", str(len(mail) + 1)]
    assert spamc(port, *flags, "-y", mail=mail).stdout == b"HAMSIFT_UNCHECKED"
    assert (spamc(port, *flags, mail=mail).stdout == mail) is True


def test_an_internal_error_lets_the_mail_through():
    mail = mails.spam()
    with open_doors(BrokenFilter(), "--spamd", port := free_port()):
        output = spamc(port, "-x", mail=mail).stdout
    assert b"No, score=0.0 required=5.0 tests=HAMSIFT_UNCHECKED" in output
    assert mails.without_verdict(output) == mail


def through_exim(spamd_port, mail, acl="", user=None):
    with exim(f"127.0.0.1 {spamd_port}", acl) as (smtp_port, accepted):
        with smtplib.SMTP("127.0.0.1", smtp_port, "client.test") as client:
            if user:
                client.login(user, "any")
            client.sendmail("a@example.test", "b@example.test", mails.crlf(mail))
        (delivered,) = accepted()
    return delivered


def test_exim_tags_spam_in_place_of_a_forged_header(port):
    acl = "warn add_header = X-Spam-Report: $spam_report\n"
    delivered = through_exim(port, mails.spam(headers="X-Spam-Flag: NO\n"), acl)
    assert mails.flags(delivered) == ["YES"]
    assert "HAMSIFT_SPAM" in message_from_bytes(delivered)["X-Spam-Status"]
    assert "strongest evidence" in message_from_bytes(delivered)["X-Spam-Report"]


def test_exim_leaves_ham_untagged(port):
    acl = "warn add_header = X-Points: $spam_score\n"
    delivered = through_exim(port, mails.ham(headers="X-Spam-Flag: YES\n"), acl)
    assert mails.flags(delivered) == []
    assert float(message_from_bytes(delivered)["X-Points"]) < 5


def test_exim_leaves_the_mail_of_a_user_who_logged_in_untagged(port):
    assert mails.flags(through_exim(port, mails.spam(), user="ann")) == []


def test_exim_accepts_mail_while_hamsift_is_stopped(trained):
    with open_doors(trained, "--spamd", port := free_port()):
        pass
    assert mails.flags(through_exim(port, mails.spam())) == []
