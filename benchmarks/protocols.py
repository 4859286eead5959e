"""How people really teach a filter, as runs that hamsift and Bogofilter can both be put through.

A pupil has `learn(mail, label)`, `learn_many(pairs)` and `junks(mails)`, which says of each mail
whether it is called spam.
"""

import random
from dataclasses import astuple, dataclass
from statistics import fmean

from hamsift.evaluation.feedback import FIRST_LESSONS, Corrections

WRONG_SHARE = 0.03
WRONG_REPORTS = 100
OTHER = {"spam": "ham", "ham": "spam"}


@dataclass(frozen=True)
class Errors:
    """Shares in percent."""

    ham_lost: float
    spam_missed: float

    @classmethod
    def of(cls, pairs, junked):
        verdicts = {"ham": [], "spam": []}
        for (_, label), is_junked in zip(pairs, junked, strict=True):
            verdicts[label].append(is_junked != (label == "spam"))
        return cls(*(100 * sum(wrong) / max(len(wrong), 1) for wrong in verdicts.values()))

    @classmethod
    def mean(cls, runs):
        return cls(*map(fmean, zip(*map(astuple, runs), strict=True)))

    @property
    def spam_caught(self):
        return 100 - self.spam_missed

    def __str__(self):
        return f"{self.ham_lost:.2f} / {self.spam_missed:.1f}"


def tested(pupil, pairs):
    return Errors.of(pairs, pupil.junks([mail for mail, _ in pairs]))


def online(pupil, pairs, wrong_share=0.0, counted_from=0, seed=0):
    rng, junked = random.Random(seed), []
    for mail, label in pairs:
        junked += pupil.junks([mail])
        pupil.learn(mail, OTHER[label] if rng.random() < wrong_share else label)
    return Errors.of(pairs[counted_from:], junked[counted_from:])


def wrong_labels(pupil, pairs, seed):
    return online(pupil, pairs, WRONG_SHARE, seed=seed)


def second_half(pupil, pairs):
    return online(pupil, pairs, counted_from=len(pairs) // 2)


def corrections(pupil, pairs, seed):
    user, junked = Corrections(seed), []
    for mail, label in pairs:
        junked += pupil.junks([mail])
        for lesson in user.lessons((mail, label), label, wrong=junked[-1] != (label == "spam")):
            pupil.learn(*lesson)
    return Errors.of(pairs[FIRST_LESSONS:], junked[FIRST_LESSONS:])


def wrong_teacher(pupil, pairs, seed):
    pairs = random.Random(seed).sample(pairs, min(len(pairs), 16_000))
    taught, tested_from = len(pairs) * 3 // 8, len(pairs) * 5 // 6
    pupil.learn_many(pairs[:taught])
    true_lessons = pairs[taught : taught + WRONG_REPORTS]
    ham = [mail for mail, label in pairs[taught + WRONG_REPORTS : tested_from] if label == "ham"]
    for mail, lesson in zip(ham, true_lessons, strict=False):
        pupil.learn(mail, "spam")
        pupil.learn(*lesson)
    return tested(pupil, pairs[tested_from:])
