"""The filter: a model in memory, kept in step with a store."""

from hamsift.filter.engine import Engine
from hamsift.filter.filter import Filter
from hamsift.filter.reports import Learned, Status, Tally
from hamsift.filter.requests import Forget, Learn
from hamsift.filter.scorer import Scorer
from hamsift.filter.verdict import Evidence, Verdict

__all__ = [
    "Engine",
    "Evidence",
    "Filter",
    "Forget",
    "Learn",
    "Learned",
    "Scorer",
    "Status",
    "Tally",
    "Verdict",
]
