"""Fits the starter: a logistic regression, and each feature's share of ordinary good mail.

Its log-odds are those that `hamsift.model.kinds.opinion` computes from the weights:

    sum over the content / sqrt(least_length + length_per_feature * features)
    + sum over the sender facts / sqrt(least_length)

The other features of an envelope get no weight, since each corpus came through its own servers.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import structs
from scipy import optimize, sparse, special

from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.model import starter
from hamsift.model.kinds.tuning import TUNING
from starter import sources

LEAST_SENDERS = 3
"""Hashes of word pairs can be guessed back, so what fewer senders wrote does not ship."""
MODERN_MAIL = (
    *("household", "cwl", "glitchy", "nazario"),
    *("templates", "notices", "account-mail", "written-mail"),
)
EMPHASIS = {
    **{"enron": 3, "spamassassin": 3, "written-mail": 2, "written-texts": 4},
    **{"sms": 0.2, "sms-india": 0.1},  # Their spam is much like the notices of today's firms.
}
"""How much more a source counts than its size would give it."""
MARGINS = {"written-texts": 6, "written-mail": 2, "nazario": 2}
"""The log-odds that these sources' spam is fitted to exceed, since it is plain fraud."""
SHAPES = ("length:", "capitals:", "numbers:", "digits:", "letters and digits:")
"""These get no weight: they tell how a corpus was prepared. Enron has no capitals at all."""
FOREIGN_HAM_EMPHASIS = 4
"""There are too few examples in other languages to convict on, so they lean to ham."""
LOOSENESS = 80.0
"""The variance of the prior on a weight."""
FACT_SCALE = 0.1
"""How freely a sender fact's weight moves: the corpora have few kinds of sender."""
ROUNDS = 60
# These tell of the corpus's recipient, and nothing of the mail.
RECIPIENT_FIELDS = ("received", "to", "cc", "x-originating-ip")


class Example(NamedTuple):
    source: str
    row: sources.Row
    content: np.ndarray
    facts: np.ndarray
    envelope: np.ndarray


def build(without=()) -> bytes:
    """The starter's file, from every source but these."""
    examples = [e for name in sources.SOURCES if name not in without for e in _examples(name)]
    keys = _common_keys(examples)
    content, facts, envelope = (
        _matrix([getattr(example, part) for example in examples], keys)
        for part in ("content", "facts", "envelope")
    )
    spam = np.array([example.row.label == "spam" for example in examples])
    emphasis = _emphasis(examples)

    # Common words tell corpora apart sooner than classes, so their weights are held down most.
    rarity = (np.log(content.T @ emphasis / emphasis.sum() + 1e-3) / 5) ** 2
    freedom = np.where(facts.getnnz(axis=0), FACT_SCALE * TUNING.least_length**0.5, rarity)
    freedom[np.isin(keys, _shape_keys())] = 0
    sizes = np.array([len(example.content) for example in examples])
    lengths = np.sqrt(TUNING.least_length + TUNING.length_per_feature * sizes)
    design = sparse.diags(1 / lengths) @ content + facts / TUNING.least_length**0.5
    margins = spam * [MARGINS.get(example.source, 0) for example in examples]
    weights = freedom * _regression(
        design @ sparse.diags(freedom), spam, _balanced(examples, emphasis), margins
    )

    is_mail = np.array([e.source in MODERN_MAIL and len(e.envelope) > 0 for e in examples])
    ordinary = emphasis * (is_mail & ~spam)
    shares = (content + envelope).T @ ordinary / ordinary.sum()
    # If there are too many, those of ordinary mail stay first, and then the heaviest.
    useful = np.argsort(-np.abs(weights) - 1000 * shares, kind="stable")[: starter.MOST_FEATURES]
    return starter.dump(zip(*(x[useful].tolist() for x in (keys, weights, shares)), strict=True))


@cache
def _examples(source):
    extractor = Extractor(Scheme())

    def example(row):
        headers = tuple(field for field in row.message.headers if field[0] not in RECIPIENT_FIELDS)
        packed = extractor.read(structs.replace(row.message, headers=headers)).pack()
        content, envelope = (
            np.frombuffer(keys, np.uint64) for keys in (packed.content, packed.envelope)
        )
        names = (extractor.name(len(content) + i) for i in range(len(envelope)))
        is_fact = np.array([_is_fact(name) for name in names], bool)
        return Example(source, row, content, envelope[is_fact], envelope)

    return [example(row) for row in sources.rows(source)]


def _shape_keys():
    extractor, found = Extractor(Scheme()), set()
    sizes = {0, *(int(1.1**power) for power in range(150))}
    for text in (text for size in sizes for text in ("A1 " * size, "1" * size, "a" + "1" * size)):
        keys = extractor.read(text).key_list()
        found |= {key for i, key in enumerate(keys) if extractor.name(i).startswith(SHAPES)}
    return np.array(list(found), np.uint64)


def _is_fact(name):
    return name.startswith("sender:") and not name.startswith("sender:address=") and "=" in name


def _common_keys(examples):
    """The sorted keys that enough senders have. A message that nobody sent counts as one."""
    by_sender = {}
    for number, example in enumerate(examples):
        by_sender.setdefault(example.row.sender or number, []).extend(
            [example.content[:-1], example.envelope]  # The last is "this very message".
        )
    found = np.concatenate([np.unique(np.concatenate(parts)) for parts in by_sender.values()])
    keys, senders = np.unique(found, return_counts=True)
    return keys[senders >= LEAST_SENDERS]


def _matrix(key_lists, keys):
    """A row for each list, with a 1 in the column of each key that it holds."""
    found = np.concatenate(key_lists)
    rows = np.repeat(np.arange(len(key_lists)), [len(some) for some in key_lists])
    columns = np.searchsorted(keys, found) % len(keys)
    known = keys[columns] == found
    ones = np.ones(known.sum(), np.float32)
    return sparse.csr_matrix((ones, (rows[known], columns[known])), (len(key_lists), len(keys)))


def _emphasis(examples):
    """A sender, and a source's ham or spam, each count as the root of their size."""
    sent = Counter(example.row.sender for example in examples)
    emphasis = np.array(
        [sent[e.row.sender] ** -0.5 if "@" in e.row.sender else 1 for e in examples]
    )
    emphasis /= np.sqrt(_totals([(e.source, e.row.label) for e in examples], emphasis) / 1000)
    return emphasis * [EMPHASIS.get(example.source, 1) for example in examples]


def _balanced(examples, emphasis):
    """Evens out ham and spam in each language and kind of corpus, so that neither is a sign."""
    groups = [(e.source in MODERN_MAIL or e.source, e.row.language) for e in examples]
    spam = np.array([example.row.label == "spam" for example in examples])
    spams, hams = _totals(groups, emphasis * spam), _totals(groups, emphasis * ~spam)
    own, other = np.where(spam, spams, hams), np.where(spam, hams, spams)
    is_foreign_ham = ~spam & [example.row.language != "en" for example in examples]
    evened = emphasis * np.where(other > 0, np.sqrt(other / own).clip(1 / 3, 3), 1)
    return evened * np.where(is_foreign_ham, FOREIGN_HAM_EMPHASIS, 1)


def _totals(groups, values):
    """For each item, the sum of the values of its group."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    index = np.array([numbers[group] for group in groups])
    return np.bincount(index, values)[index]


def _regression(design, spam, emphasis, margins):
    design, signs = design.tocsr(), np.where(spam, 1, -1)

    def loss_and_gradient(weights):
        leads = signs * (design @ weights) - margins
        loss = emphasis @ np.logaddexp(0, -leads) + weights @ weights / (2 * LOOSENESS)
        return loss, weights / LOOSENESS - design.T @ (emphasis * signs * special.expit(-leads))

    start, options = np.zeros(design.shape[1]), {"maxiter": ROUNDS, "maxcor": 5}
    return optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
    ).x
