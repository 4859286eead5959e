"""The constants of the adaptive kind. One set serves all corpora: see docs/how-it-works.md."""

from msgspec import Struct


class Tuning(Struct, frozen=True):
    # Weighing

    bayes: float = 1.35
    """The weight of the Naive Bayes evidence, beside the corrections."""
    least_leverage: float = 0.3
    """How much a correction counts on a feature that has no evidence of its own."""
    length_per_feature: float = 2.0
    least_length: float = 10.0
    envelope_discount: float = 0.7
    """Content and envelope mostly say the same thing, so where both speak, each counts for less."""

    # Caution

    half_trusted_lessons: float = 10.0
    caution: float = 0.7
    lopsided_caution: float = 1.8
    cautious_ham_lessons: float = 100.0
    """The number of ham lessons at which the bias towards ham has halved."""
    starter_caution: float = 12.0
    starter_caution_per_feature: float = 0.0069
    """The log-odds taken off the starter's opinion: the first over, and the second times, the
    number of features. It errs most on a word or two, and on long newsletters."""
    starter_cautious_lessons: float = 40.0
    """The number of lessons in each class at which that caution has halved."""
    starter_lessons: float = 200.0
    """The number of lessons in each class at which the starter has faded out."""

    # Learning

    rate: float = 6.5
    margin: float = 1.7
    least_error: float = 0.04
    longest_run: int = 24
    """Past this many lessons in a row with one label, a step would only teach that label."""
    spam_doubted: float = 3.5
    ham_doubted: float = -0.5
    """A lesson that is left short of these log-odds is insisted on."""
    clearance: float = 0.3
    """So is one that does not clear its teacher's threshold by this much."""
    insistence: float = 1.5
    """How far beyond doubt it is then taken."""


TUNING = Tuning()
