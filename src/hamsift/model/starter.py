"""The layer that ships in the package, so that a new store gives useful verdicts at once."""

from functools import cache
from pathlib import Path

from hamsift.model.layer import Layer

PATH = Path(__file__).with_name("starter.bin")


@cache
def load_starter() -> Layer:
    from hamsift.model import export

    return export.load(PATH.read_bytes())[1]
