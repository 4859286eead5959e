# cython: language_level=3
"""One layer of a model: the shared lessons, or one user's."""

from __future__ import annotations

import cython
from cython.cimports.hamsift.features.features import Features
from cython.cimports.hamsift.model.table import Table
from cython.cimports.libc.stdint import int64_t

from hamsift.model.history import History
from hamsift.model.undos import Undos


class Layer:
    """What some lessons taught. Its weights add to those of the layer `below`, if there is one.

    Its table has its own memory budget, so nothing that another layer learns can prune it.
    """

    def __init__(
        self,
        table: Table,
        lessons: tuple[int, int] = (0, 0),
        history: History | None = None,
        undos: Undos | None = None,
        below: Layer | None = None,
    ) -> None:
        self.table = table
        self.spam, self.ham = lessons
        self.history = history or History()
        self.is_first_release = self.history.is_first_release
        self.undos = undos or Undos()
        self.below = below

    def make_room(self, features: Features) -> None:
        """Does all the slow work of a change by these features. Readers may go on meanwhile."""
        self.table.make_room(features.envelope.stop)

    def count(self, features: Features, spam: cython.bint, copies: int64_t) -> cython.int:
        """Adds copies of a lesson to the counts, or with a negative number takes them away."""
        spams: int64_t = copies if spam else 0
        hams: int64_t = 0 if spam else copies
        for i in range(features.envelope.stop):
            self.table.add(features.keys[i], spams, hams, 0)
        self.spam = max(self.spam + spams, 0)
        self.ham = max(self.ham + hams, 0)
        return 0

    def copy(self, below: Layer | None = None) -> Layer:
        lessons = self.spam, self.ham
        return Layer(self.table.copy(), lessons, self.history.copy(), self.undos.copy(), below)
