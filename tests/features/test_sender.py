import pytest

from hamsift import Filter
from hamsift.features.sender import fails_dmarc, sender_facts
from hamsift.message import Message, read_message

SHOP = "From: Blue Sky <news@mail.bluesky.co.uk>\n"


def facts(head=SHOP, html="", authserv_id=""):
    mail = f"{head}Content-Type: text/html\n\n{html}".encode()
    return dict(fact.split("=") for fact in sender_facts(read_message(mail), authserv_id))


def links(*targets):
    return "".join(f'<a href="{target}">here</a>' for target in targets)


def test_a_sender_whose_mail_agrees_with_its_domain():
    head = SHOP + "Reply-To: help@bluesky.co.uk\n"
    assert facts(head, "Thanks from BlueSky " + links("https://WWW.bluesky.co.uk:443/a")) == {
        "tld": "uk",
        "name": "agrees",
        "text": "agrees",
        "reply-to": "agrees",
        "links": "all",
    }


def test_a_sender_who_poses_as_another():
    head = 'From: "Blue Sky <news@bluesky.co.uk>" <x@other.co.uk>\nReply-To: y@third.co.uk\n'
    assert facts(head, "Your Blue Sky account, brother " + links("https://third.co.uk/")) == {
        "tld": "uk",
        "name": "differs",
        "text": "differs",
        "reply-to": "differs",
        "links": "none",
    }


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ("news@bluesky.example (Blue Sky)", "agrees"),
        ("Ash & Oak <news@ash-oak.example>", "agrees"),
        ("=?utf-8?q?=E3=81=AEAshoak=E3=81=AE?= <news@ashoak.example>", "agrees"),
        ("Ashoak <news@ashoak-secure.example>", "resembles"),
        ("Ashoak <news@ashoak.other.example>", "differs"),
        ("Github <news@anyone.github.io>", "differs"),
        ("<news@ashoak.example>", None),
    ],
)
def test_the_name_is_compared_with_the_registered_domain(sender, name):
    assert facts(f"From: {sender}\n").get("name") == name


@pytest.mark.parametrize(
    ("targets", "share"),
    [
        (["https://bluesky.co.uk", "//cdn.example/logo.png"], "some"),
        (["https://bluesky.co.uk@evil.example/"], "none"),
        (["https://bluesky.co.uk.evil.example/"], "none"),
        (["https://evil.example\\@bluesky.co.uk/"], "none"),
        (["https://guard.example/?u=https%3A%2F%2Fbluesky.co.uk%2F&id=1"], "all"),
        (["https://bluesky.co.uk/out?to=https://evil.example/"], "none"),
        (["mailto:help@other.example", "#top", "cid:logo"], None),
    ],
)
def test_links_count_by_where_they_lead(targets, share):
    assert facts(html=links(*targets)).get("links") == share


def test_links_in_plain_text_count():
    mail = f"{SHOP}\nSee <https://bluesky.co.uk/a>, (http://www.bluesky.co.uk).".encode()
    assert "links=all" in sender_facts(read_message(mail))


@pytest.mark.parametrize(
    ("text", "target", "differs"),
    [
        ("https://bank.example/login", "https://evil.example/", True),
        (" <b>www.bank</b>.example ", "http://192.0.2.7/", True),
        ("Bank.com", "https://evil.example/", True),
        ("www.bank.example", "https://login.bank.example/", False),
        ("www.bank.example", "https://guard.example/?u=https%3A%2F%2Fbank.example", False),
        ("invoice.pdf", "https://files.example/", False),
        ("help@bank.com", "https://desk.example/", False),
        ("Log in", "https://evil.example/", False),
    ],
)
def test_link_text_that_shows_another_host(text, target, differs):
    assert ("link-text" in facts(html=f'<a href="{target}">{text}</a>')) == differs


@pytest.mark.parametrize(
    ("fields", "authserv_id", "dmarc"),
    [
        (["mx.home.example; dmarc=pass"], "MX.home.example", "pass"),
        (["mx.home.example; dmarc=pass"], "", None),
        (["dmarc=pass"], "", None),
        (["mx.other.example; dmarc=pass"], "mx.home.example", None),
        (["mx.other.example; dmarc=fail"], "", "fail"),
        (["mx.home.example; dmarc=none", "mx.home.example; dmarc=pass"], "mx.home.example", "none"),
        (["mx.home.example; dmarc=pass", "relay.example; dmarc=fail"], "mx.home.example", "fail"),
    ],
)
def test_a_failure_counts_from_any_server_and_a_pass_from_ours(fields, authserv_id, dmarc):
    head = "".join(f"Authentication-Results: {field}\n" for field in fields)
    assert facts(head + SHOP, authserv_id=authserv_id).get("dmarc") == dmarc
    assert fails_dmarc(read_message(f"{head}\n".encode())) == (dmarc == "fail")


def test_nothing_agrees_with_a_forged_domain():
    head = "Authentication-Results: mx.example; dmarc=fail\n" + SHOP
    assert facts(head, "Blue Sky " + links("https://bluesky.co.uk/")) == {"dmarc": "fail"}


@pytest.mark.parametrize("sender", ["", "Blue Sky", "<>", "a@", "a@...", "a@\ud800"])
def test_without_a_domain_there_is_nothing_to_compare(sender):
    assert sender_facts(Message("http://a.example", headers=(("from", sender),))) == []


def test_naming_the_server_later_makes_old_lessons_passes_count(tmp_path):
    mail = f"Authentication-Results: mx.home.example; dmarc=pass\n{SHOP}\nYour order".encode()

    def counts_the_pass(spam_filter):
        return any("dmarc=pass" in item.feature for item in spam_filter.classify(mail).evidence)

    with Filter.open(tmp_path, starter=False) as spam_filter:
        spam_filter.learn_many([(mail, "ham"), (b"From: x@other.example\n\nWin", "spam")])
        assert not counts_the_pass(spam_filter)
        spam_filter.rebuild(authserv_id="mx.home.example")
    with Filter.open(tmp_path) as spam_filter:
        assert counts_the_pass(spam_filter)
