"""A filter with what hamsift's own commands and servers need beyond the library."""

from collections.abc import Mapping, Sequence

from hamsift.filter.filter import Filter
from hamsift.filter.rebuilding import write_checkpoint
from hamsift.filter.reports import Learned
from hamsift.filter.requests import Learn, Request
from hamsift.filter.teaching import Effect
from hamsift.store.protocol import Move


class Engine(Filter):
    def set_interface(self, interface: str) -> None:
        """Names how lessons come, for those whose requests do not say."""
        self._writer.interface = interface

    def carry_out(self, request: Learn) -> Learned:
        """As `learn`, for a message that has been read already."""
        return self._writer.learn(request)

    def teach(self, requests: Sequence[Request], moves: Mapping[str, Move] = {}) -> list[Effect]:
        """Carries out requests in one commit, which also moves these positions or fails.

        So of two workers that both believe they own a partition, only one applies each event.
        """
        return self._writer.teach(requests, moves)

    def positions(self) -> dict[str, str]:
        return self._store.positions()

    def checkpoint(self) -> None:
        write_checkpoint(self._replica)

    def token(self) -> str:
        """A secret that the store makes once and then keeps."""
        return self._store.token()
