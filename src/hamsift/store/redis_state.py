"""A store's state as the fields of a Redis hash."""

import time
from collections.abc import Mapping
from typing import Any

from msgspec import json

from hamsift.errors import StoreError
from hamsift.store.protocol import (
    FORMAT,
    NO_CHECKPOINT,
    CheckpointInfo,
    DamagedStoreError,
    State,
    new_id,
)

Fields = dict[str, object]


def beginning(settings: dict[str, Any], head: int = 0, lessons: int = 0) -> Fields:
    """The fields that begin a generation."""
    return {
        "settings": json.encode(settings).decode(),
        "generation": new_id(),
        "head": head,
        "updated": time.time(),
        "lessons": lessons,
        "indexed": "true",
        "model_versions": "",
    }


def describing(checkpoint: CheckpointInfo) -> Fields:
    return {
        "model_number": checkpoint.number,
        "model_build": checkpoint.build,
        "model_versions": json.encode(checkpoint.versions).decode(),
    }


def flat(fields: Fields) -> list[str]:
    return [str(item) for pair in fields.items() for item in pair]


def parse(name: str, fields: Mapping[bytes, bytes], generation: bytes) -> State:
    """A field that format 1 lacked has its default."""
    try:
        if int(fields[b"format"]) > FORMAT:
            raise StoreError(f"{name} is from a newer hamsift: upgrade to open it")
        return State(
            json.decode(fields[b"settings"], type=dict[str, Any]),
            generation.decode(),
            int(fields[b"head"]),
            float(fields[b"updated"]),
            _checkpoint(fields),
            int(fields.get(b"settings_number", 0)),
            int(fields.get(b"lessons", 0)),
            b"indexed" in fields,
            fields.get(b"birth", b"").decode(),
        )
    except (KeyError, ValueError) as error:
        raise DamagedStoreError(name, "its state cannot be read") from error


def _checkpoint(fields: Mapping[bytes, bytes]) -> CheckpointInfo | None:
    versions = fields.get(b"model_versions")
    if not versions:
        return NO_CHECKPOINT if versions is None else None
    number, build = int(fields[b"model_number"]), fields[b"model_build"].decode()
    return CheckpointInfo(number, build, json.decode(versions, type=tuple[int, int]))
