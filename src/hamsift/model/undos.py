"""What a layer keeps of each lesson, beyond its counts, in order to take it back."""

from typing import Any

from msgspec import Struct, msgpack

from hamsift.errors import StoreError

_encode = msgpack.Encoder().encode


class Undos:
    """Records by key. Those of a checkpoint stay encoded until a lesson is forgotten."""

    def __init__(self, saved: bytes | memoryview = b"", records: dict[int, bytes] | None = None):
        self._saved = saved
        self._records = records or {}

    def put(self, key: int, undo: Struct | None) -> None:
        if undo is not None:
            self._records[key] = _encode(undo)

    def pop(self, key: int, shape: type[Struct]) -> Any:
        record = self.load().pop(key, None)
        return record and _decode(record, shape)

    def dump(self) -> bytes:
        return _encode(self.load())

    def copy(self) -> "Undos":
        return Undos(self._saved, self._records.copy())

    def load(self) -> dict[int, bytes]:
        if self._saved:
            self._records, self._saved = _decode(self._saved, dict[int, bytes]) | self._records, b""
        return self._records


def _decode(data: bytes | memoryview, shape: Any) -> Any:
    try:
        return msgpack.decode(data, type=shape)
    except ValueError as error:
        raise StoreError(f"the model is damaged ({error}): run `hamsift rebuild`") from error
