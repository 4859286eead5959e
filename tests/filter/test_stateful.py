"""Random sequences of changes, through two filters on one store, against a plain reference."""

import random
from collections import Counter
from contextlib import ExitStack

import pytest

from hamsift import Filter
from hamsift.filter import Engine
from hamsift.filter.checking import check
from tests.examples import PROBES, chatter

TEXTS = [text for text, _ in chatter(25, seed=7)]
USERS = [None, "ann", "bob"]
STEPS = 150


class Reference:
    """The lessons as a dictionary, and the counts by going through them."""

    def __init__(self):
        self.lessons = {}

    def learn(self, text, label, user, copies=1):
        previous, had = self.lessons.get((text, user), (None, 0))
        self.lessons[text, user] = label, max(copies, had if previous == label else 0)
        return previous

    def forget(self, text, user):
        return self.lessons.pop((text, user), None) is not None

    def rows(self):
        return Counter({(*key, label): copies for key, (label, copies) in self.lessons.items()})

    def word_counts(self, word):
        found = Counter()
        for (text, user, label), copies in self.rows().items():
            found[label] += copies * (user is None and word in text.split())
        return found["spam"], found["ham"]


class Run:
    def __init__(self, location, folder, seed, stack):
        self.location, self.folder, self.stack = location, folder, stack
        self.chance, self.reference = random.Random(seed), Reference()
        self.filters = [self.opened(), self.opened()]

    def opened(self):
        return self.stack.enter_context(Engine.open(self.location, per_user=True, starter=False))

    def step(self):
        weights = {self.learn: 10, self.learn_many: 3, self.forget: 6}
        weights |= dict.fromkeys([self.rebuild, self.reopen, self.checkpoint, self.restore], 1)
        [action] = self.chance.choices(list(weights), weights.values())
        action(*map(self.chance.choice, (self.filters, TEXTS, ["spam", "ham"], USERS)))

    def learn(self, f, text, label, user):
        previous = self.reference.learn(text, label, user)
        assert f.learn(text, label, user=user).previous_label == previous

    def learn_many(self, f, text, label, user):
        copies = self.chance.randint(1, 3)
        f.learn_many([(text, label)] * copies, user=user)
        self.reference.learn(text, label, user, copies)

    def forget(self, f, text, label, user):
        assert f.forget(text, user=user) == self.reference.forget(text, user)

    def rebuild(self, f, *_):
        f.rebuild()

    def checkpoint(self, f, *_):
        f.checkpoint()

    def reopen(self, f, *_):
        f.close()
        self.filters[self.filters.index(f)] = self.opened()

    def restore(self, f, *_):
        f.backup(self.folder / "backup")
        scores = scores_of(f)
        Filter.restore(self.folder / "backup", self.location, overwrite=True)
        assert scores_of(f) == scores

    def compare(self):
        f = self.chance.choice(self.filters)  # The other is left to fall behind.
        f.refresh()
        rows = self.reference.rows()
        assert Counter((it.message.text, it.user, it.label) for it in f.lessons()) == rows
        labels = Counter(label for _, _, label in rows.elements())
        assert (f.status().spam_lessons, f.status().ham_lessons) == (labels["spam"], labels["ham"])
        for word in "win", "meeting", self.chance.choice(TEXTS).split()[-1]:
            assert f.word_counts(word) == self.reference.word_counts(word)
        with Filter.open(self.location) as new:
            assert scores_of(new) == scores_of(f)


def scores_of(f):
    f.refresh()
    return [f.score_many(PROBES[:5] + TEXTS, user) for user in USERS]


@pytest.mark.parametrize("seed", range(5))
def test_the_store_and_every_model_agree_with_the_reference(location, tmp_path, seed):
    with ExitStack() as stack:
        run = Run(location, tmp_path, seed, stack)
        for _ in range(STEPS):
            run.step()
            run.compare()
    assert check(location).damage == []
