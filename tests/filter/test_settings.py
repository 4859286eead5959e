"""Settings that change, and filters that choose some for themselves."""

import pytest

from hamsift import Filter, InputError
from hamsift.filter import rebuilding
from hamsift.filter.replica import Replica
from hamsift.model.settings import ABOUT
from tests.examples import PROBES, chatter

LETTER = "Hi Sam, I've attached the notes from Tuesday. Let me know what you think. Thanks, Jo"
PITCH = "WINNER! You have won a guaranteed £1000 cash prize. Call 09061234567 now to claim!"


@pytest.mark.parametrize("options", [{}, {"alpha": 0.3}, {"tokenizer": "whitespace"}])
def test_a_threshold_that_is_set_during_a_rebuild_holds(location, monkeypatch, options):
    replay = rebuilding.replay

    def interrupted(*arguments):
        monkeypatch.undo()
        follower = replay(*arguments)
        other.set_threshold(0.7)
        return follower

    with Filter.open(location) as f, Filter.open(location) as other:
        f.learn_many(chatter(50))
        monkeypatch.setattr(rebuilding, "replay", interrupted)
        f.rebuild(**options)
        other.refresh()
        with Filter.open(location) as new:
            expected = Filter(threshold=0.7, **options).settings
            assert f.settings == other.settings == new.settings == expected


def test_a_rebuild_that_is_cut_short_after_its_change_of_settings_is_finished(
    location, monkeypatch
):
    with Filter.open(location) as f, monkeypatch.context() as patch:
        f.learn_many(chatter(50))
        patch.setattr(rebuilding, "publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            f.rebuild(model="bernoulli")
    expected = Filter(model="bernoulli")
    expected.learn_many(chatter(50))
    with Filter.open(location) as f:
        assert f.score_many(PROBES) == expected.score_many(PROBES)


@pytest.mark.parametrize("own", [{"starter": False}, {"alpha": 30}, {"threshold": 0.9999}])
def test_a_correction_flips_its_message_under_the_teachers_own_settings(location, own):
    with Filter.open(location) as usual, Filter.open(location, **own) as f:
        usual.learn_many(chatter(20))
        for text, label in (PITCH, "spam"), (LETTER, "spam"), ("win free cash prize", "ham"):
            f.learn(text, label)
            usual.refresh()
            assert f.classify(text).verdict == usual.classify(text).verdict == label.upper()
        before = f.score_many(PROBES)
        f.learn(f"{PITCH} Now!", "spam")
        f.forget(f"{PITCH} Now!")
        assert f.score_many(PROBES) == before
        f.rebuild()
        assert f.score_many(PROBES) == before


@pytest.mark.parametrize("off", [False, 0, "false"])
def test_layers_stay_on_while_users_have_lessons(off):
    f = Filter(per_user=True)
    f.learn(LETTER, "ham", user="ann")
    with pytest.raises(InputError, match="users"):
        f.rebuild(per_user=off)
    assert f.settings.per_user


def test_help_lists_every_option():
    assert all(f"{name}=" in Filter.__doc__ for name in ABOUT)


def test_a_users_lesson_that_comes_as_layers_are_turned_off_keeps_them_on(location, monkeypatch):
    change_settings = rebuilding.change_settings

    def too_late(*arguments):
        monkeypatch.undo()
        other.learn(LETTER, "ham", user="ann")
        change_settings(*arguments)

    with Filter.open(location, per_user=True) as f, Filter.open(location) as other:
        monkeypatch.setattr(rebuilding, "change_settings", too_late)
        with pytest.raises(InputError, match="users"):
            f.rebuild(per_user=False)
        assert f.forget(LETTER, user="ann")


def test_a_lesson_taught_during_a_rebuild_is_never_missing_from_it(location, monkeypatch):
    publish, adopt, seen = rebuilding.publish, Replica._adopt, []

    def slowly(*arguments):
        f.learn(LETTER, "spam")
        publish(*arguments)

    def watched(replica, follower):
        seen.append(follower.model.lessons())
        adopt(replica, follower)

    with Filter.open(location) as f:
        monkeypatch.setattr(rebuilding, "publish", slowly)
        monkeypatch.setattr(Replica, "_adopt", watched)
        f.rebuild()
    assert set(seen) == {(1, 0)}
