"""Writes a small read-only model without text, and opens one as a store."""

from pathlib import Path

from msgspec import structs

from hamsift.errors import InputError, StoreError
from hamsift.model import checkpoint, export
from hamsift.model.indicators import most_informative
from hamsift.model.model import Model
from hamsift.model.settings import MAX_TABLE_MB, Settings
from hamsift.plumbing.files import refuse_to_replace_other, written_whole
from hamsift.store import Store
from hamsift.store.protocol import CheckpointInfo, Contents
from hamsift.store.temporary import ExportedStore


def write_export(model: Model, path: Path, max_features: int) -> None:
    """The shared layer, cut to its most informative features."""
    if not 1 <= max_features <= export.MAX_FEATURES:
        raise InputError(f"max_features must be from 1 to {export.MAX_FEATURES:,}")
    refuse_to_replace_other(path, export.MAGIC, "an exported model")
    settings = structs.asdict(model.settings.with_options(per_user=False))
    header = export.Header(settings, (model.shared.spam, model.shared.ham))
    if not model.shared.history.is_first_release:
        header.versions = checkpoint.VERSIONS
    data = export.dump(header, most_informative(model, max_features))
    with written_whole(path) as file:
        file.write(data)


def read_export(data: bytes) -> Model:
    """One of an earlier version works as it is, since a key never changes its meaning."""
    header, layer = export.load(data)
    if checkpoint.is_newer(header.versions):
        raise StoreError("it was exported by a newer hamsift: upgrade to open it")
    try:
        return Model(Settings.stored(header.settings | {"table_mb": MAX_TABLE_MB}), layer)
    except ValueError as error:
        raise StoreError(f"the exported model is damaged: {error}") from error


def open_export(path: Path) -> Store:
    try:
        with path.open("rb") as file:
            model = read_export(file.read(export.MAX_BYTES))
    except StoreError as error:
        raise StoreError(f"{path} cannot be opened as a store: {error}") from error
    described = CheckpointInfo(0, "", checkpoint.VERSIONS)
    settings, pieces = structs.asdict(model.settings), checkpoint.dump(model, 0)
    return ExportedStore(str(path), Contents(settings, 0, [], checkpoint=described, pieces=pieces))
