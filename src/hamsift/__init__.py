"""hamsift: a Naive Bayes spam filter that explains itself and learns from each correction.

>>> from hamsift import Filter
>>> f = Filter(model="multinomial", tokenizer="whitespace")
>>> _ = f.learn_many([("win money now", "spam"), ("meeting at noon", "ham")])
>>> f.classify("win money").verdict
'SPAM'
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from hamsift.errors import HamsiftError, InputError, StoreError, TooLargeError, UnavailableError

if TYPE_CHECKING:
    from hamsift.filter import Filter, Verdict

__all__ = [
    "Filter",
    "HamsiftError",
    "InputError",
    "StoreError",
    "TooLargeError",
    "UnavailableError",
    "Verdict",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `hamsift filter` can pass mail on even if the build is broken.
    if name in __all__:
        if not any(Path(__file__).with_name("filter").glob("judge.*.so")):
            raise ImportError("hamsift is not compiled: run `pip install .` in its folder")
        globals()[name] = getattr(import_module("hamsift.filter"), name)
        return globals()[name]
    raise AttributeError(f"module 'hamsift' has no attribute {name!r}")
