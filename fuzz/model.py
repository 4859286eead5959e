"""An exported model or a checkpoint is refused, or it works.

Compression and checksums would stop nearly every mutation at the door. So an input is also read
as bare contents, which are then packed or signed correctly.
"""

import math
import zlib
from contextlib import suppress

from xxhash import xxh3_64

from fuzz.taught import EXTREMES, MAIL, taught, written_by
from hamsift.errors import StoreError
from hamsift.filter.exports import read_export
from hamsift.filter.judge import Judge
from hamsift.message import read_message
from hamsift.model import checkpoint, export

WORDS = EXTREMES
MESSAGES = ["free money at noon", read_message(MAIL)]
EXPORT_LINE = b"%b%d\n" % (export.MAGIC, export.FORMAT)


def seeds():
    for kind in "adaptive", "multinomial", "bernoulli", "complement":
        exported = written_by(taught(model=kind).export)
        yield exported
        yield zlib.decompress(exported.removeprefix(EXPORT_LINE))
        yield b"".join(checkpoint.dump(read_export(exported), 2))[checkpoint.CHECKED_FROM :]


def check(data):
    for exported in data, EXPORT_LINE + zlib.compress(data):
        with suppress(StoreError):
            score(read_export(exported))
    with suppress(StoreError):
        signed = memoryview(checkpoint.MAGIC + xxh3_64(data).digest() + data)
        score(checkpoint.load(signed, trusted=False)[0])


def score(model):
    for _, layer in model.layers():
        assert all(map(math.isfinite, Judge(model.settings, model.scheme).scores(layer, MESSAGES)))
