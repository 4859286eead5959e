"""Reads what format 1 stored. Its records stay as they are: a migration rewrites no lesson."""

from msgspec import Struct, msgpack

from hamsift.message import content_digest
from hamsift.store.entries import Lesson, Retraction

# Format 2 renamed the tables. These views give the new names to a store that is not migrated.
SQLITE_VIEWS = """
CREATE TEMP VIEW properties AS SELECT * FROM facts;
CREATE TEMP VIEW texts AS SELECT * FROM lessons;
CREATE TEMP VIEW others AS SELECT number, record, 0 AS lasts FROM traces;
"""
# With the old names gone, a process of the old version fails instead of writing.
SQLITE_MIGRATION = (
    "ALTER TABLE facts RENAME TO properties",
    "ALTER TABLE lessons RENAME TO texts",
    "ALTER TABLE traces RENAME TO others",
    "ALTER TABLE others ADD COLUMN lasts INT NOT NULL DEFAULT 0",
    "PRAGMA user_version = 2",
)


class _Trace(Struct, tag="trace"):
    """What was left of a forgotten lesson. A new model has no use for it."""


_decode = msgpack.Decoder(Lesson | _Trace).decode


def decode(record: bytes) -> Lesson | Retraction | None:
    """None if it is damaged."""
    try:
        entry = _decode(record)
    except ValueError:
        return None
    return completed(entry) if isinstance(entry, Lesson) else Retraction()


def completed(lesson: Lesson) -> Lesson:
    """Fills in the fields that format 1 lacked."""
    lesson.teacher = lesson.user
    lesson.content_digest = content_digest(lesson.message)
    return lesson
