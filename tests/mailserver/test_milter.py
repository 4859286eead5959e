"""The milter, between the real Postfix and Dovecot, set up by the shipped recipes."""

import smtplib
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from itertools import count
from threading import Barrier
from types import SimpleNamespace

import pytest

from hamsift import Filter
from hamsift.mailserver.points import rate
from tests.features.test_extract import named
from tests.mailserver import mails
from tests.mailserver.doors import BrokenFilter, exchange, open_doors
from tests.mailserver.servers import PASSWORD, dovecot, postfix, program
from tests.serving import eventually, free_port, serving

SENDER = "sender@example.test"
_accounts = count()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    milter, spamd = free_port(), free_port()
    with (
        dovecot("dovecot/2.3.conf", {"--port 783": f"--port {spamd}"}) as server,
        postfix(
            server.transport,
            f"inet:127.0.0.1:{milter}",
            f"unix:{server.folder}/m",
            settings=server.postfix_logins + "smtpd_authorized_xclient_hosts = 127.0.0.1\n",
        ) as ports,
    ):
        yield SimpleNamespace(
            dovecot=server,
            smtp=ports[0],
            smtp_over_unix=ports[1],
            milter=milter,
            flags=["--milter", str(milter), "--spamd", str(spamd), "--allow-tell"],
        )


class Reader:
    """One account on the site."""

    def __init__(self, site):
        self.site, self.name = site, f"reader{next(_accounts)}"
        self.address = f"{self.name}@example.test"

    def connect(self, port=None):
        return smtplib.SMTP("127.0.0.1", port or self.site.smtp, "client.test", timeout=120)

    def send(self, *raws, port=None):
        with self.connect(port) as client:
            for raw in raws:
                client.sendmail(SENDER, self.address, mails.crlf(raw))

    def swaks(self, raw):
        route = ["--server", f"127.0.0.1:{self.site.smtp}", "--helo", "client.test"]
        command = [program("swaks"), *route, "--from", SENDER, "--to", self.address, "--data", "-"]
        subprocess.run(command, input=raw, check=True, capture_output=True)

    def folders(self, total):
        """The inbox and Junk, once they hold this many mails between them."""

        def complete():
            found = [self.site.dovecot.mails(self.name, folder) for folder in ("", ".Junk")]
            return found if sum(map(len, found)) >= total else None

        return eventually(complete)

    def move_all(self, source, target):
        with self.site.dovecot.login(self.name) as client:
            client.select_folder(source)
            client.move(client.search(), target)


@pytest.fixture
def reader(site):
    return Reader(site)


def lessons(store):
    with Filter.open(store) as spam_filter:
        status = spam_filter.status()
    return status.spam_lessons, status.ham_lessons


def test_rescuing_a_mail_from_junk_lets_the_next_one_through(site, reader, store):
    mail = mails.spam(subject="your club newsletter") + b"the rowing club meets by the old mill\n"
    near_copy = mail.replace(b"Message-ID: <", b"Message-ID: <2.") + b"bring oars\n"
    spam_before, ham_before = lessons(store)
    with serving(store, *site.flags):
        reader.swaks(mail)
        inbox, junk = reader.folders(1)
        assert (len(inbox), len(junk)) == (0, 1)

        reader.move_all("Junk", "INBOX")
        assert lessons(store) == (spam_before, ham_before + 1)

        reader.swaks(near_copy)
        inbox, junk = reader.folders(2)
        assert (len(inbox), len(junk)) == (2, 0)


class Witness:
    """Keeps the last mail that it was asked about."""

    def __init__(self, spam_filter):
        self.filter, self.carry_out = spam_filter, spam_filter.carry_out

    def classify(self, message, user=None):
        self.seen = message
        return self.filter.classify(message)


@pytest.mark.parametrize(
    ("posing_as", "greeting", "copies", "is_from_outside"),
    [
        ("NAME=out.shop.example ADDR=203.0.113.5", "mail.shop.example", [], True),
        ("NAME=[UNAVAILABLE] ADDR=203.0.113.5", "[10.0.0.1]", ["other@example.test"], True),
        ("NAME=out.shop.example ADDR=203.0.113.5", "odd (name) by x;", [], True),
        ("NAME=out.shop.example ADDR=IPV6:2001:db8::5", "mail.shop.example", [], True),
        ("NAME=localhost ADDR=127.0.0.1", "client.test", [], False),
    ],
)
def test_the_stored_copy_gets_the_verdict_of_its_delivery(
    site, reader, trained, posing_as, greeting, copies, is_from_outside
):
    earlier = "Received: from app (app [198.51.100.7]) by out.shop.example with SMTP id 7; today\n"
    mail, witness = mails.crlf(mails.spam(headers=earlier)), Witness(trained)
    with open_doors(witness, *site.flags), reader.connect() as client:
        client.ehlo()
        assert client.docmd("XCLIENT", posing_as)[0] == 220  # Postfix takes our word for it.
        client.ehlo(greeting)
        client.sendmail(SENDER, [reader.address, *copies], mail)
        _, (stored,) = reader.folders(1)

    assert b"with LMTP" in stored
    assert named(witness.seen) == named(stored)
    assert trained.classify(witness.seen).log_odds == trained.classify(stored).log_odds
    assert (named(mail) != named(stored)) == is_from_outside


def test_the_delivered_and_the_moved_copy_are_one_lesson(site, reader, trained):
    mail, witness = (
        mails.spam(subject="folded\n\tover =?utf-8?q?tw=C3=B6?= lines") + b".dot\n",
        Witness(trained),
    )
    with open_doors(witness, *site.flags):
        reader.send(mail)
        reader.folders(1)
        trained.learn(witness.seen, "spam")
        reader.move_all("Junk", "INBOX")
    assert trained.lesson(witness.seen).label == trained.lesson(mail).label == "ham"


def test_moving_into_junk_teaches_spam_and_emptying_it_teaches_nothing(site, reader, trained):
    missed, caught = mails.ham(), mails.spam()
    with open_doors(trained, *site.flags):
        reader.send(missed, caught)
        reader.folders(2)
        reader.move_all("INBOX", "Junk")
        reader.move_all("Junk", "Trash")
    assert trained.lesson(missed).label == "spam"
    assert trained.lesson(caught) is None


@pytest.mark.parametrize(("folder", "label"), [("Papierkorb", None), ("Archive", "ham")])
def test_only_a_folder_that_cannot_be_trash_rescues(site, reader, trained, folder, label):
    with open_doors(trained, *site.flags):
        reader.send(mail := mails.spam())
        reader.folders(1)
        site.dovecot.admin("mailbox", "create", "-u", reader.name, folder)
        reader.move_all("Junk", folder)
    assert getattr(trained.lesson(mail), "label", None) == label


def test_undoing_a_rescue_forgets_it(site, reader, trained):
    with open_doors(trained, *site.flags):
        reader.send(mail := mails.spam())
        reader.folders(1)
        reader.move_all("Junk", "INBOX")
        assert trained.lesson(mail).label == "ham"
        reader.move_all("INBOX", "Junk")
    assert trained.lesson(mail) is None


def test_each_mail_of_a_connection_gets_its_own_verdict_and_no_forged_one(site, reader, trained):
    forged = (
        "X-Spam-Flag: YES\nx-spam-flag : YES\nX-Spam-Score: 99\nX-SPAM-STATUS: Yes,\n\tfolded\n"
    )
    with open_doors(trained, *site.flags):
        reader.send(
            mails.spam(headers="X-Spam-Flag: NO\n"), mails.ham(headers=forged), mails.spam()
        )
        (ham,), junk = reader.folders(3)
    assert [mails.flags(mail) for mail in (ham, *junk)] == [["NO"], ["YES"], ["YES"]]
    (points,) = message_from_bytes(ham).get_all("X-Spam-Score")
    assert float(points) < 5
    assert len(message_from_bytes(ham).get_all("X-Spam-Status")) == 1


def test_a_flood_of_forged_headers_is_still_delivered(site, reader, trained):
    with open_doors(trained, *site.flags):
        reader.send(mails.spam(headers="X-Spam-Score: 0\n" * 100_000))
    inbox, junk = reader.folders(1)
    assert len(mails.flags((inbox + junk)[0][:5000])) == 1


def test_the_mail_of_a_user_who_logged_in_is_neither_tagged_nor_refused(site, reader, trained):
    with open_doors(trained, *site.flags, "--reject-above", 5), reader.connect() as client:
        client.login("ann", PASSWORD)
        for _ in range(2):
            client.sendmail(SENDER, reader.address, mails.crlf(mails.spam()))
    assert [mails.flags(mail) for mail in reader.folders(2)[0]] == [[], []]


def test_a_non_ascii_sender_does_not_get_past(site, reader, trained):
    with open_doors(trained, *site.flags), reader.connect() as client:
        client.ehlo("xn--bad..name")
        client.send("MAIL FROM:<zoë@example.test>\r\n".encode())
        assert client.getreply()[0] == 250
        client.rcpt(reader.address)
        client.data(mails.crlf(mails.spam()))
    assert len(reader.folders(1)[1]) == 1


def test_over_a_unix_socket(site, reader, trained):
    with open_doors(trained, "--milter", site.dovecot.folder / "m"):
        reader.send(mails.spam(), port=site.smtp_over_unix)
    assert len(reader.folders(1)[1]) == 1


def test_it_rejects_only_above_the_points_given(site, reader, trained):
    mail = mails.spam()
    points = rate(trained.classify(mail)).points
    with open_doors(trained, *site.flags, "--reject-above", points):
        reader.send(mail)
    with open_doors(trained, *site.flags, "--reject-above", 5):
        with pytest.raises(smtplib.SMTPDataError, match=r"550.*5\.7\.1.*spam"):
            reader.send(mail)
        reader.send(mails.ham())
    assert [len(folder) for folder in reader.folders(2)] == [1, 1]


def test_an_internal_error_lets_the_mail_through(site, reader):
    with open_doors(BrokenFilter(), *site.flags, "--reject-above", 5):
        reader.send(mails.spam(headers="X-Spam-Flag: YES\n"))
    (mail,), _ = reader.folders(1)
    assert mails.flags(mail) == []


@pytest.mark.parametrize(("megabytes", "expected"), [(2, ["YES"]), (51, [])])
def test_large_mail_is_checked_up_to_the_limit_and_delivered_past_it(
    site, reader, trained, megabytes, expected
):
    attachment = (b"QUJD" * 240 + b"\n") * (megabytes * 2**20 // 961)
    head, _, text = mails.spam(headers="Content-Type: multipart/mixed; boundary=b\n").partition(
        b"\n\n"
    )
    mail = (
        head + b"\n\n--b\n\n" + text + b"--b\nContent-Type: image/png\n\n" + attachment + b"--b--\n"
    )
    with open_doors(trained, *site.flags):
        reader.send(mail)
    inbox, junk = reader.folders(1)
    assert mails.flags((inbox + junk)[0][:5000]) == expected


def test_fifty_connections_at_once_lose_no_mail(site, reader, store):
    sent = [(mails.spam(), mails.ham()) for _ in range(50)]
    all_connected = Barrier(len(sent))

    def session(pair):
        with reader.connect() as client:
            all_connected.wait(timeout=120)
            for raw in pair:
                client.sendmail(SENDER, reader.address, mails.crlf(raw))

    with serving(store, *site.flags, "--workers", "2"), ThreadPoolExecutor(len(sent)) as pool:
        list(pool.map(session, sent))
    inbox, junk = reader.folders(100)

    def ids(raws):
        return sorted(message_from_bytes(raw)["Message-ID"] for raw in raws)

    assert (ids(junk), ids(inbox)) == tuple(map(ids, zip(*sent, strict=True)))
    assert all(mails.flags(mail) == ["NO"] for mail in inbox)


def test_a_stopped_hamsift_loses_no_mail(site, reader, store):
    with reader.connect() as before_start, serving(store, *site.flags):
        before_start.sendmail(SENDER, reader.address, mails.crlf(mails.spam()))
        caught_midway = reader.connect()
        caught_midway.ehlo()
    with caught_midway:
        caught_midway.sendmail(SENDER, reader.address, mails.crlf(mails.spam()))
    reader.send(mails.spam())
    assert len(reader.folders(3)[0]) == 3


def test_a_hamsift_that_never_answers_loses_no_mail(site, reader):
    with socket.create_server(("127.0.0.1", site.milter)):
        reader.send(mails.spam())
    assert len(reader.folders(1)[0]) == 1


def test_another_protocol_is_hung_up_on(site, trained):
    with open_doors(trained, *site.flags):
        assert exchange(site.milter, b"PING") == b""


def packet(kind, content=b""):
    return (len(content) + 1).to_bytes(4) + kind + content


def kinds_in(replies):
    kinds = b""
    while replies:
        kinds, replies = kinds + replies[4:5], replies[4 + int.from_bytes(replies[:4]) :]
    return kinds


@pytest.mark.parametrize(
    ("version", "shortcuts", "expected"), [(6, 0x1FFFFF, b"Oiiic"), (2, 0x7F, b"Occciiic")]
)
def test_only_the_offer_and_the_end_of_a_mail_get_a_reply_if_the_server_allows(
    trained, version, shortcuts, expected
):
    offer = b"".join(number.to_bytes(4) for number in (version, 0x1FF, shortcuts))
    session = [(b"O", offer), (b"D", b"Li\0id\0"), (b"L", b"To\0\0"), (b"N", b""), (b"B", b"hi")]
    request = b"".join(packet(*step) for step in session) + packet(b"E") + packet(b"A")
    with open_doors(trained, "--milter", port := free_port()):
        assert kinds_in(exchange(port, request)) == expected
