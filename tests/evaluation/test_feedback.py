import pytest

from hamsift.errors import InputError
from hamsift.evaluation import online
from hamsift.evaluation.feedback import Corrections
from tests.evaluation.samples import labelled


@pytest.mark.parametrize(("label", "share"), [("spam", 0.5), ("ham", 0.2)])
def test_the_first_mail_is_taught_at_once_and_some_mistakes_late(label, share):
    user = Corrections()
    taught = [(now, m) for now in range(5400) for m in user.lessons(now, label, wrong=now % 2 == 0)]
    assert taught[:400] == [(n, n) for n in range(400)]
    assert {(now - mail, mail % 2) for now, mail in taught[400:]} == {(50, 0)}
    assert len(taught[400:]) == pytest.approx(2500 * share, rel=0.1)


def test_only_what_follows_the_first_lessons_is_tested():
    evaluation = online(labelled(1000), corrections=True)
    mistakes = sum(outcome.wrong for outcome in evaluation.outcomes)
    assert len(evaluation.outcomes) == 600
    assert 400 < evaluation.taught.total() < 400 + mistakes


def test_too_few_messages_are_refused():
    with pytest.raises(InputError, match="after the first 400"):
        online(labelled(400), corrections=True)
