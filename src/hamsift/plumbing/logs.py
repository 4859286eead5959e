"""Warnings to hamsift's logger. Importing `logging` only then saves each command milliseconds."""


def warn(text: str) -> None:
    import logging

    logging.getLogger("hamsift").warning("%s", text)


class Complaints:
    """Warns of a failure once, however often the same work fails in the same way."""

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose
        self._last: str | None = None

    def failed(self, error: Exception) -> None:
        if str(error) != self._last:
            warn(f"cannot {self._purpose}, and will try again: {error}")
        self._last = str(error)

    def succeeded(self) -> None:
        self._last = None
