"""Reaches behind a store's back, as a failing disk or a careless admin does."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import redis


def redis_of(location):
    """A client, and the prefix of the store's keys."""
    server, _, prefix = location.partition("?prefix=")
    return redis.from_url(server), prefix or "hamsift"


def run_sql(location, statement, *parameters):
    with closing(sqlite3.connect(Path(location, "lessons.sqlite"))) as db, db:
        return db.execute(statement, parameters).fetchall()


def remove_store(location):
    if "://" in location:
        client, prefix = redis_of(location)
        client.delete(*client.keys(f"{prefix}:*"))
    else:
        shutil.rmtree(location)


def remove_lessons(location, first, last):
    if "://" in location:
        client, prefix = redis_of(location)
        client.zremrangebyscore(f"{prefix}:log", first, last)
    else:
        run_sql(location, "DELETE FROM texts WHERE number BETWEEN ? AND ?", first, last)


def remove_index(location):
    if "://" in location:
        client, prefix = redis_of(location)
        client.delete(f"{prefix}:names")
    else:
        run_sql(location, "DELETE FROM names")


def damage_lesson(location, number):
    """Changes one bit in the middle of its record."""
    if "://" in location:
        client, prefix = redis_of(location)
        [record] = client.zrangebyscore(f"{prefix}:log", number, number)
        client.zrem(f"{prefix}:log", record)
        client.zadd(f"{prefix}:log", {_flipped(record): number})
    else:
        [(record,)] = run_sql(location, "SELECT record FROM texts WHERE number = ?", number)
        run_sql(location, "UPDATE texts SET record = ? WHERE number = ?", _flipped(record), number)


def damage_checkpoint(location):
    if "://" in location:
        client, prefix = redis_of(location)
        client.lset(f"{prefix}:image", -1, "junk")
    else:
        [path] = Path(location).glob("model-*")
        overwrite(path, path.stat().st_size // 4, b"\x07" * 2000)


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def _flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
