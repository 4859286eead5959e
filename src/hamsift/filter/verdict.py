"""What the filter says of a message, and why."""

from typing import Literal

from msgspec import Struct

from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.message import Message
from hamsift.model.settings import Settings


class Evidence(Struct, frozen=True, gc=False):
    """A feature, and what it adds to the log-odds of spam."""

    feature: str
    weight: float


class Summary(Struct, gc=False):
    """A verdict as the command line, the service and the stream report it."""

    verdict: Literal["SPAM", "HAM"]
    spam_score: float
    confidence: float
    unsure: bool
    top_features: list[str]
    model_version: int


class Verdict(Struct, frozen=True, gc=False):
    """`bias` and the weights of the `evidence` add up to `log_odds`."""

    spam_score: float
    log_odds: float
    guess: bool
    """Whether the model knows too little to call anything spam."""
    top_features: list[str]
    bias: float
    _allowances: tuple[Evidence, ...]
    _weights: bytes
    _content: Message | str
    _scheme: Scheme
    _settings: Settings
    model_version: int

    @property
    def threshold(self) -> float:
        return self._settings.threshold

    @property
    def verdict(self) -> Literal["SPAM", "HAM"]:
        return "SPAM" if self.spam_score > self._settings.threshold else "HAM"

    @property
    def confidence(self) -> float:
        """The probability of the verdict given."""
        score = self.spam_score
        return score if score > self._settings.threshold else 1 - score

    @property
    def unsure(self) -> bool:
        """HAM, but more than halfway to the threshold; or a guess."""
        threshold = self._settings.threshold
        return self.guess or threshold / 2 < self.spam_score <= threshold

    @property
    def evidence(self) -> list[Evidence]:
        """Every feature that has a weight, strongest first."""
        extractor = Extractor(self._scheme)
        extractor.read(self._content)
        weights = memoryview(self._weights).cast("d")
        found = [Evidence(extractor.name(i), weight) for i, weight in enumerate(weights) if weight]
        return sorted([*found, *self._allowances], key=lambda item: -abs(item.weight))

    def summary(self) -> Summary:
        return Summary(
            self.verdict,
            self.spam_score,
            self.confidence,
            self.unsure,
            self.top_features,
            self.model_version,
        )

    def __repr__(self) -> str:
        return (
            f"Verdict({self.verdict}, spam_score={self.spam_score:.4g}, unsure={self.unsure}, "
            f"top_features={self.top_features})"
        )
