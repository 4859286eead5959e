"""The constants of the adaptive kind. One set serves all corpora: see docs/how-it-works.md."""

from msgspec import Struct


class Tuning(Struct, frozen=True):
    # Weighing

    bayes: float = 1.1
    """The weight of the Naive Bayes evidence, beside the corrections."""
    least_leverage: float = 0.5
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

    # The starter

    starter_caution: float = 1.5
    """The log-odds taken off the starter's opinion."""
    starter_cautious_lessons: float = 40.0
    """The number of lessons in each class at which that caution has halved."""
    starter_lessons: float = 200.0
    """The number of lessons in each class at which the starter has faded out."""

    # The second weighing, against ordinary good mail

    ordinary_boost: float = 3.0
    """A feature of spam counts as found in this many times its share of ordinary good mail:
    that mail is of many kinds, and a feature of one kind is rare in the whole."""
    ordinary_allowance: float = 1.25
    """The log-odds that the second weighing gets back, for being so strict."""
    reported_sender: int = 2
    """With this many spam lessons, a sender's mail is no longer spared as ordinary."""
    sureness: float = 2.5
    sure_lessons: float = 200.0
    """Where ordinary mail is spared, a trusted layer's share is 1 + `sureness` times as large.
    The gain has halved at this number of lessons in each class."""

    # Passages

    passage_features: int = 128
    """About 70 words."""
    passage_penalty: float = 2.0
    """The log-odds by which a passage must beat the whole, before the layer's share scales it."""
    lone_passage_penalty: float = 7.0
    """The penalty in a plain text, where no envelope can speak for or against the passage."""

    # Learning

    rate: float = 9.0
    margin: float = 1.7
    least_error: float = 0.04
    longest_run: int = 24
    """Past this many lessons in a row with one label, a step would only teach that label."""
    spam_surprise: float = 2.0
    ham_surprise: float = 5.0
    """A lesson that the log-odds oppose by this much is still fully believed."""
    remembered_spam: float = 5.0
    remembered_ham: float = -2.0
    """The log-odds that the very message of a lesson is held to."""
    clearance: float = 0.3
    """It also clears its teacher's threshold by this much."""


TUNING = Tuning()
