import pytest

from hamsift import Filter, InputError, StoreError
from tests.examples import KINDS, PROBES, chatter


def exported(path, max_features=10_000, **options):
    f = Filter(starter=False, **options)
    f.learn_many(chatter(400))
    f.export(path, max_features)
    return f


@pytest.mark.parametrize("model", KINDS)
def test_a_whole_export_scores_like_its_model(tmp_path, model):
    f = exported(tmp_path / "model", model=model)
    with Filter.open(tmp_path / "model") as small:
        for probe in PROBES:
            assert small.classify(probe).log_odds == pytest.approx(
                f.classify(probe).log_odds, rel=0.03, abs=0.3
            )
        assert small.status().spam_lessons == f.status().spam_lessons


def test_a_cut_export_keeps_the_informative_features_and_no_text(tmp_path):
    exported(tmp_path / "model", 30)
    assert b"prize" not in (tmp_path / "model").read_bytes()
    with Filter.open(tmp_path / "model") as small:
        assert small.status().features == 30
        assert small.classify("win cash prize bonus").log_odds > 0
        assert small.classify("agenda draft review lunch").log_odds < 0


def test_users_layers_are_left_out(tmp_path):
    f = Filter(per_user=True, starter=False)
    f.learn("private words", "spam", user="ann")
    f.export(tmp_path / "model")
    with Filter.open(tmp_path / "model") as small:
        assert small.status().features == 0


def test_an_export_cannot_be_taught(tmp_path):
    exported(tmp_path / "model")
    with Filter.open(tmp_path / "model") as small:
        for change in lambda: small.learn("x", "spam"), small.rebuild, small.top:
            with pytest.raises(StoreError, match="exported model"):
                change()


def test_a_damaged_export_is_refused(tmp_path):
    exported(tmp_path / "model")
    whole = (tmp_path / "model").read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, 800, 29)]
    for damaged in b"", whole[:40], whole[:-1], *flipped:
        (tmp_path / "model").write_bytes(damaged)
        with pytest.raises(StoreError):
            Filter.open(tmp_path / "model")


def test_an_export_replaces_only_an_export(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        Filter().export(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_count_rounded_past_the_lessons_still_gives_a_score(tmp_path):
    f = Filter(model="bernoulli")
    f.learn_many([(f"always {n}", "spam") for n in range(250)] + [("other", "ham")])
    for lessons in range(250, 280):
        f.learn(f"always {lessons}", "spam")
        f.export(tmp_path / "model")
        with Filter.open(tmp_path / "model") as small:
            assert 0.5 < small.classify("always").spam_score <= 1
