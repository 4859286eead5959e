"""How long work lets its caller watch."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[Iterable[Item], str, int], Iterable[Item]]
"""Passes items through, given a caption for them and how many there are."""
