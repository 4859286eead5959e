import random

import pytest

from hamsift import Filter
from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.model.layer import Layer
from hamsift.model.table import Table
from tests.examples import PROBES, chatter


def noisy(count):
    """Lessons that each bring a hundred features never seen again."""
    chance = random.Random(0)
    return [
        (text + "".join(f" n{chance.getrandbits(40):x}" for _ in range(50)), label)
        for text, label in chatter(count)
    ]


@pytest.mark.parametrize("model", ["adaptive", "bernoulli"])
def test_a_full_table_drops_rare_features_alike_in_every_process(tmp_path, model):
    pairs = noisy(1500)
    with Filter.open(tmp_path, model=model, table_mb=1, starter=False) as teacher:
        for start in range(0, len(pairs), 300):
            with Filter.open(tmp_path) as other:
                for pair in pairs[start : start + 300]:
                    other.learn_many([pair])
                    assert other.status().table_bytes <= 1_000_000
        teacher.refresh()
        alone = Filter(model=model, table_mb=1, starter=False)
        alone.learn_many(pairs)
        probes = PROBES + [text for text, _ in pairs[::50]]
        assert teacher.score_many(probes) == alone.score_many(probes)
        assert 18_000 < alone.status().features <= 35_000
        assert alone.status().table_bytes <= 1_000_000
        assert sum(alone.word_counts("prize")) == sum("prize" in text.split() for text, _ in pairs)


def test_a_lesson_larger_than_the_table_fits_as_far_as_it_can():
    f = Filter(model="multinomial", tokenizer="whitespace", table_mb=1)
    text = " ".join(map(str, range(200_000)))
    f.learn(text, "spam")
    assert f.status().table_bytes <= 1_000_000
    assert f.forget(text)
    assert f.status().features == 0


def test_forgetting_pruned_lessons_leaves_no_count_below_zero():
    pairs = noisy(600)
    f = Filter(table_mb=1, starter=False)
    f.learn_many(pairs)
    for text, _ in pairs:
        f.forget(text)
    assert (f.status().features, f.word_counts("prize")) == (0, (0, 0))


def test_each_table_places_keys_in_its_own_secret_way():
    """So text that was crafted to pile up in one table is spread out in any other."""
    orders = []
    for _ in range(2):
        layer = Layer(Table(10_000))
        features = Extractor(Scheme()).read(" ".join(f"word{number}" for number in range(100)))
        layer.make_room(features)
        layer.count(features, True, 1)
        orders.append([key for key, *_ in layer.table.entries()])
    assert orders[0] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1])


@pytest.mark.parametrize("label", ["spam", "ham"])
def test_a_corrected_message_keeps_its_label_when_the_table_is_pruned(label):
    f = Filter(table_mb=1, starter=False)
    f.learn_many(chatter(300, seed=4))
    corrected = []
    for text, _ in chatter(40, seed=5):
        if f.classify(text).verdict != label.upper():
            f.learn(text, label)
            corrected.append(text)
    f.learn_many(noisy(3000))
    assert {verdict.verdict for verdict in f.classify_many(corrected)} == {label.upper()}


def test_a_lesson_whose_memory_was_pruned_flips_again_when_it_is_given_again():
    f = Filter(table_mb=1, starter=False)
    f.learn_many(chatter(300, seed=4))
    words = "project meeting notes agenda draft review"
    texts = [f"{words} {number}" for number in range(30)]
    f.learn_many((text, "ham") for text in texts)
    f.learn_many(noisy(2000))
    f.learn_many((f"{words} {it}" if y == "spam" else it, y) for it, y in noisy(3000)[2000:])
    text = next(text for text in texts if f.classify(text).verdict == "SPAM")
    f.learn(text, "ham")
    assert "(this very message)" in [item.feature for item in f.classify(text).evidence]
    assert f.classify(text).verdict == "HAM"
