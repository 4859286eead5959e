"""The arithmetic of a textbook verdict, as a book would set it out."""

from msgspec import Struct


class ClassWorkings(Struct, frozen=True):
    prior: float
    likelihoods: dict[str, float]
    log_score: float


class Workings(Struct, frozen=True):
    spam: ClassWorkings
    ham: ClassWorkings
