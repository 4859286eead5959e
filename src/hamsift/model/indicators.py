"""Ranks the features of the shared layer by how well they tell spam from ham."""

import heapq
from collections.abc import Callable, Mapping
from functools import cache
from math import log
from typing import Literal

from msgspec import Struct

from hamsift.errors import InputError
from hamsift.model.model import Model

Ranking = Literal["ratio", "information"]
Measure = Callable[[int, int], float]


class Indicator(Struct, frozen=True):
    feature: str
    score: float
    """The log-likelihood ratio of spam to ham, or the mutual information in bits."""
    spam: int
    ham: int


class Indicators(Struct, frozen=True):
    spam: list[Indicator]
    ham: list[Indicator]


def ratio(model: Model) -> Measure:
    """The log-likelihood ratio of a feature with these spam and ham counts."""
    likelihood, layer = model.kind.likelihood_in, model.shared
    return lambda spam, ham: log(likelihood(layer, True, spam) / likelihood(layer, False, ham))


def information(model: Model) -> Measure:
    """The mutual information, in bits, between the class and a feature with these counts."""
    layer = model.shared
    spams, hams = layer.spam, layer.ham
    if not model.kind.distinct:
        spams, hams = layer.table.spam_total, layer.table.ham_total

    def disorder(spam: int, ham: int) -> float:
        return -sum(part * log(part / (spam + ham), 2) for part in (spam, ham) if part > 0)

    def bits(spam: int, ham: int) -> float:
        absent = disorder(max(spams - spam, 0), max(hams - ham, 0))
        return (disorder(spams, hams) - disorder(spam, ham) - absent) / max(spams + hams, 1)

    return bits


def most_informative(model: Model, count: int) -> list[tuple[int, int, int, int]]:
    """Entries of the shared table, the best first."""
    bits = cache(information(model))
    return heapq.nlargest(count, model.shared.table.entries(), lambda e: (bits(e[1], e[2]), e[0]))


def top(
    model: Model, count: int, by: Ranking, name: Callable[[set[int]], Mapping[int, str]]
) -> Indicators:
    """The strongest indicators of each class. The table has no words: `name` finds them."""
    if by not in ("ratio", "information"):
        raise InputError("indicators are ranked by ratio or by information")
    lean = cache(ratio(model))
    score = lean if by == "ratio" else cache(information(model))
    keys_by_counts: dict[tuple[int, int], list[int]] = {}
    for key, spam, ham, _ in model.shared.table.entries():
        keys = keys_by_counts.setdefault((spam, ham), [])
        # Ties go by key, which is the same in every process; the order of the table is not.
        (heapq.heappush if len(keys) < count else heapq.heappushpop)(keys, key)

    def strongest(sign: int) -> list[tuple[int, tuple[int, int]]]:
        side = (item for item in keys_by_counts.items() if sign * lean(*item[0]) > 0)
        ranked = ((key, counts) for counts, keys in side for key in keys)
        return heapq.nlargest(count, ranked, key=lambda item: (abs(score(*item[1])), item))

    sides = strongest(1), strongest(-1)
    names = name({key for side in sides for key, _ in side})
    spam_side, ham_side = (
        [Indicator(names[key], score(*counts), *counts) for key, counts in side if key in names]
        for side in sides
    )
    return Indicators(spam_side, ham_side)
