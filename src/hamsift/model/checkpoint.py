"""A model as bytes that can be mapped and used in place.

The magic, a checksum of all that follows, the length of a MessagePack header, the header, and
then each layer's table and undo records.
"""

import struct
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, msgpack
from xxhash import xxh3_64

from hamsift.errors import StoreError
from hamsift.features.scheme import FEATURES_VERSION
from hamsift.model.history import History
from hamsift.model.layer import Layer
from hamsift.model.model import LEARNING_VERSION, Model, max_slots
from hamsift.model.settings import Settings
from hamsift.model.slots import SLOT_BYTES, Slots
from hamsift.model.table import Table
from hamsift.model.undos import Undos

VERSIONS = FEATURES_VERSION, LEARNING_VERSION
MAGIC = b"hamsift\x02"
CHECKED_FROM = len(MAGIC) + 8
LENGTH = struct.Struct("<Q")
ALIGNMENT = 64

Count = Annotated[int, Meta(ge=0, lt=2**62)]


class UnusableCheckpointError(StoreError):
    """It is damaged, or was made by another version. The lessons can make a new one."""


class _Layer(Struct):
    user: str | None
    lessons: tuple[Count, Count]
    history: History
    capacity: Count
    used: Count
    scatter: int
    totals: tuple[Count, Count]
    key_bits: Literal[32, 64]
    undo_bytes: Count


class _Header(Struct):
    versions: tuple[int, int]
    settings: Settings
    number: Count
    layers: list[_Layer]
    """The shared one comes first."""


def dump(model: Model, number: int) -> list[memoryview]:
    """The checkpoint, in pieces, of a model that holds the log up to this number."""
    layers: list[_Layer] = []
    pieces: list[memoryview] = []
    for user, layer in model.layers():
        table, slots, undos = layer.table, layer.table.flat(), layer.undos.dump()
        block = slots.capacity, slots.used, slots.scatter, (table.spam_total, table.ham_total)
        lessons = layer.spam, layer.ham
        layers.append(_Layer(user, lessons, layer.history, *block, table.key_bits, len(undos)))
        pieces += slots.memory, memoryview(undos + _padding(len(slots.memory) + len(undos)))
    header = msgpack.encode(_Header(VERSIONS, model.settings, number, layers))
    header = LENGTH.pack(len(header)) + header
    pieces.insert(0, memoryview(header + _padding(CHECKED_FROM + len(header))))
    checksum = xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    return [memoryview(MAGIC + checksum.digest()), *pieces]


def is_newer(versions: tuple[int, int]) -> bool:
    return any(other > own for other, own in zip(versions, VERSIONS, strict=True))


def is_intact(checkpoint: memoryview) -> bool:
    return checkpoint[:CHECKED_FROM] == MAGIC + xxh3_64(checkpoint[CHECKED_FROM:]).digest()


def load(checkpoint: memoryview, *, trusted: bool = True) -> tuple[Model, int]:
    """The model and its number. The tables of a checkpoint from elsewhere are also recounted."""
    if not is_intact(checkpoint):
        raise UnusableCheckpointError("the checkpoint is damaged")
    try:
        start = CHECKED_FROM + LENGTH.size
        end = start + LENGTH.unpack(checkpoint[CHECKED_FROM:start])[0]
        header = msgpack.decode(checkpoint[start:end], type=_Header)
    except (ValueError, struct.error) as error:
        raise UnusableCheckpointError(f"the checkpoint's header is damaged: {error}") from error
    if header.versions != VERSIONS:
        raise UnusableCheckpointError("the checkpoint was made by another version of hamsift")
    model = Model(header.settings)
    for saved, memory, undos in _blocks(header, checkpoint, end):
        table = _table(saved, memory, max_slots(header.settings, saved.user), trusted)
        parts = table, saved.lessons, saved.history, Undos(undos)
        if saved.user is None:
            model.shared = Layer(*parts)
        else:
            model.users[saved.user] = Layer(*parts, below=model.shared)
    return model, header.number


def _padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def _blocks(
    header: _Header, checkpoint: memoryview, end: int
) -> Iterator[tuple[_Layer, memoryview, memoryview]]:
    """Each layer, with the bytes of its table and of its undo records."""
    for saved in header.layers:
        start = end + len(_padding(end))
        middle = start + saved.capacity * SLOT_BYTES
        end = middle + saved.undo_bytes
        yield saved, checkpoint[start:middle], checkpoint[middle:end]


def _table(saved: _Layer, memory: memoryview, most: int, trusted: bool) -> Table:
    fits = saved.used < saved.capacity <= most and 0 < saved.scatter < 2**64
    if fits and len(memory) == saved.capacity * SLOT_BYTES:
        slots = Slots(memory, saved.used, saved.scatter)
        if trusted or slots.census() == (saved.used, *saved.totals):
            table = Table(most, slots, saved.totals, saved.key_bits)
            if table.size <= table.limit:
                return table
    raise UnusableCheckpointError("a table of the checkpoint does not match its header")
