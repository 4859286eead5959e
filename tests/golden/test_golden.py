"""Stores and exports hold keys and learned numbers, so neither may change unnoticed."""

import json

import pytest

from tests.golden import pinned


def test_every_feature_has_its_pinned_key():
    assert pinned.keys().items() <= json.loads(pinned.KEYS.read_text()).items()


def test_the_same_lessons_give_the_pinned_scores():
    expected = json.loads(pinned.SCORES.read_text())
    assert pinned.scores() == {name: pytest.approx(row, abs=1e-9) for name, row in expected.items()}
