import base64
import json

import pytest

from hamsift.cluster.events import read_feedback, record_of
from hamsift.errors import InputError
from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.filter import Forget, Learn
from hamsift.message import Message, digest
from tests.cluster.processes import forget_record, learn_record

MAIL = b"From: ann@example.com\r\nSubject: caf\xe9\r\n\r\nA prize awaits \xff\r\n"
LEARN = {"version": 1, "action": "learn", "label": "spam", "text": "free money"}


def encoded(event):
    return json.dumps(event).encode()


def test_version_2_is_written_as_documented():
    assert json.loads(learn_record("free money", "spam", "a")[1]) == LEARN | {"version": 2}
    mail = b"Subject: hi\nContent-Type: application/zip\n\nUEsDBA=="
    assert json.loads(record_of(Learn.of(mail, "ham", "a", "ann", "spamd"))[1]) == {
        "version": 2,
        "action": "learn",
        "label": "ham",
        "user": "ann",
        "interface": "spamd",
        "digest": digest(mail),
        "read": {
            "subject": "hi",
            "headers": [["content-type", "application/zip"]],
            "attachments": [["", "application/zip"]],
            "structure": ["type:application/zip"],
        },
    }
    assert forget_record("a") == ("a", b'{"action":"forget","version":2}')


def test_version_1_is_read_as_documented():
    mail = {"text": None, "mail": base64.b64encode(MAIL).decode(), "user": "ann"}
    for event, request in (
        (LEARN, Learn.of("free money", "spam", "a", None, "kafka")),
        (LEARN | mail, Learn.of(MAIL, "spam", "a", "ann", "kafka")),
        ({"version": 1, "action": "forget"}, Forget("a")),
    ):
        assert read_feedback(b"a", encoded(event)) == request


@pytest.mark.parametrize("message", ["free money", "", "冠军 \0", "lone \ud800", MAIL, b""])
@pytest.mark.parametrize(("id", "user"), [(None, None), ("é/1", "ann")])
def test_a_worker_reads_the_request_that_a_scorer_was_given(message, id, user):
    request = Learn.of(message, "spam", id, user, "http")
    key, value = record_of(request)
    assert read_feedback(key.encode(), value) == request


def test_a_lesson_without_text_travels_too():
    features = Extractor(Scheme()).read("free money").pack()
    request = Learn(Message(), "spam", "d", "d", interface="http", features=features)
    key, value = record_of(request)
    assert read_feedback(key.encode(), value) == request


def test_all_events_of_a_lesson_have_one_key():
    key = learn_record(MAIL, "spam")[0]
    assert learn_record(MAIL.replace(b"\r\n", b"\n"), "ham", user="ann")[0] == key
    forget_key, value = forget_record(key, "ann")
    assert read_feedback(forget_key.encode(), value) == Forget(key, "ann")


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        (b"a", None, "not the JSON"),
        (b"a", b"free money", "not the JSON"),
        (b"a", b'{"action": "learn", "text": "\xff"}', "not the JSON"),
        (b"a", b'{"text": ' + b"[" * 100_000, "not the JSON"),
        (b"a", encoded(LEARN | {"version": 3}), "version"),
        (b"a", encoded(LEARN | {"action": "unlearn"}), "action"),
        (b"a", encoded(LEARN | {"label": "junk"}), "label"),
        (b"a", encoded(LEARN | {"usr": "ann"}), "usr"),
        (b"a", encoded(LEARN | {"user": ""}), "printable"),
        (b"a", encoded(LEARN | {"text": None}), "exactly one"),
        (b"a", encoded(LEARN | {"mail": "YQ=="}), "exactly one"),
        (b"a", encoded(LEARN | {"text": None, "mail": "not base64!"}), "base64"),
        (b"a", encoded(LEARN | {"text": None, "read": {}}), "digest"),
        (b"a", encoded(LEARN | {"digest": "d"}), "digest"),
        (None, encoded(LEARN), "no key"),
        (b"\xff", encoded(LEARN), "printable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_event_is_refused_with_its_reason(key, value, reason):
    with pytest.raises(InputError, match=reason):
        read_feedback(key, value)
