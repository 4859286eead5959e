"""What a lesson records, with its text or without."""

import pytest
from msgspec import structs

from hamsift import Filter, InputError
from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.filter import Engine, Learn
from hamsift.message import Message
from tests.cli.running import output
from tests.examples import PROBES, chatter
from tests.serving import serving


def without_text(f, text, label):
    request = Learn.of(text, label)
    features = Extractor(f.settings.scheme).read(request.message).pack()
    return structs.replace(request, message=Message(), features=features)


@pytest.mark.parametrize("per_user", [False, True])
def test_a_lesson_records_who_taught_it_and_how(location, per_user):
    with Filter.open(location, per_user=per_user) as f, serving(location) as server:
        f.learn("one", "spam", user="ann")
        f.learn_many([("two", "ham")])
        output("train", "--spam", "--text", "three", "--user", "bob", "--store", location)
        server.client.post("/v1/feedback", json={"text": "four", "label": "ham", "user": "cy"})
        assert [(it.teacher, it.interface) for it in f.lessons()] == [
            ("ann", "library"),
            (None, "library"),
            ("bob", "cli"),
            ("cy", "http"),
        ]
        assert [it.user for it in f.lessons()] == [
            (per_user and it.teacher) or None for it in f.lessons()
        ]


def test_a_lesson_without_text_teaches_the_same_and_lasts(location, tmp_path):
    pairs, expected = chatter(100), Filter()
    expected.learn_many(pairs[:-1])
    with Engine.open(location) as f:
        f.teach([without_text(f, *pair) for pair in pairs])
        f.checkpoint()
        assert f.forget(pairs[-1][0])
        assert f.score_many(PROBES) == expected.score_many(PROBES)
        assert {lesson.message for lesson in f.lessons()} == {Message()}
        with pytest.raises(InputError, match="no text"):
            f.rebuild(tokenizer="whitespace")
        f.backup(tmp_path / "backup")
    Filter.restore(tmp_path / "backup", location, overwrite=True)
    with Filter.open(location) as f:
        f.rebuild()
        assert f.score_many(PROBES) == expected.score_many(PROBES)


def test_learn_many_leaves_the_callers_objects_alone():
    requests = [Learn.of("again", "spam")] * 2 + [Learn.of("other", "ham")]
    before = [structs.asdict(request) for request in requests]
    f = Filter(per_user=True)
    for user in "ann", "bob":
        assert f.learn_many(requests, user=user).added == 3
    assert [structs.asdict(request) for request in requests] == before


@pytest.mark.parametrize("scheme", [Scheme(version=0), Scheme("whitespace")])
def test_features_of_another_scheme_block_no_rebuild_and_are_forgotten_without_one(
    location, scheme
):
    features = Extractor(scheme).read("free money").pack()
    with Engine.open(location) as f:
        f.teach([Learn(Message(), "spam", "d", "d", features=features)])
        f.rebuild()
        follower = f.scorer().follower
        assert f.forget(id="d")
        assert (f.scorer().follower, f.status().features) == (follower, 0)
