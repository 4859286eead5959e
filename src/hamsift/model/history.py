"""The order in which a layer met its lessons, and whether learning them again would be better."""

from math import sqrt
from typing import Annotated, Self

from msgspec import Meta, Struct, structs

LEAST_STEPLESS = 50
STEPLESS_SHARE = 0.1
"""Mixing costs a rebuild, so it waits for this many lessons without a step, and this share."""

HARMLESS_INEXACT = 3
HARMLESS_INEXACT_PER_ROOT_LESSON = 1 / 8
"""Among 4,000 lessons, taking back 10 wrong ones costs nothing, and 40 double the spam missed.
This allows 8 there. It grows with the lessons because the cost of a rebuild does."""


class History(Struct, gc=False):
    lessons: Annotated[int, Meta(ge=0, lt=2**62)] = 0
    """How many it has met, forgotten ones included."""
    run: int = 0
    """How many in a row have had the last label: positive for spam, negative for ham."""
    stepless: int = 0
    """How many came too late in such a run to take a step."""
    latest: int = 0
    """The number of the last lesson. Only that one can be taken back exactly."""
    inexact: int = 0
    """How many steps were taken back after later lessons had built on them."""
    is_first_release: bool = False
    """Whether hamsift 0.1 learned it. Only an export can be that old: a store is rebuilt."""

    def meet(self, spam: bool, longest_run: float) -> bool:
        """Notes a lesson, and tells whether it is early enough in its run to take a step."""
        self.lessons += 1
        self.run = max(self.run, 0) + 1 if spam else min(self.run, 0) - 1
        early = abs(self.run) <= longest_run
        self.stepless += not early
        return early

    @property
    def is_sorted(self) -> bool:
        """Whether so many lessons came sorted by label that mixing them would pay."""
        return self.stepless >= max(STEPLESS_SHARE * self.lessons, LEAST_STEPLESS)

    @property
    def is_skewed(self) -> bool:
        """Whether forgetting has spoiled the layer.

        The lessons after a wrong one take steps against it. Once it is forgotten, those steps
        push against nothing, and tilt every score the other way.
        """
        harmless = HARMLESS_INEXACT_PER_ROOT_LESSON * sqrt(self.lessons)
        return self.inexact > max(harmless, HARMLESS_INEXACT)

    def copy(self) -> Self:
        return structs.replace(self)
