"""Finds the public corpora: archives in the folder that HAMSIFT_CORPORA names."""

import json
import os
import re
import tarfile
import tempfile
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from hamsift.message import read_message

CACHE = Path(__file__).parent.parent / ".cache" / "corpora"
SMS_TRAINING_ROWS = 3900


class MissingCorpusError(Exception):
    pass


def folder(name):
    """The unpacked corpus."""
    setting = os.environ.get("HAMSIFT_CORPORA")
    archive = Path(setting or "", f"{name}.tar.xz")
    if not setting or not archive.exists():
        raise MissingCorpusError(f"set HAMSIFT_CORPORA to a folder that holds {archive.name}")
    if not (CACHE / name).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch, tarfile.open(archive) as tar:
            tar.extractall(scratch, filter="data")
            Path(scratch, name).rename(CACHE / name)
    return CACHE / name


def mails(name):
    """(raw mail, label) pairs of a mail corpus, in its published order."""
    root = folder(name)
    if name == "recent":
        return [(path.read_bytes(), path.parent.name) for path in sorted(root.glob("*/*.eml"))]
    rows = (line.split() for line in (root / "full" / "index").read_text().splitlines())
    return [((root / "full" / path).read_bytes(), label) for label, path in rows]


def enron(split):
    """(text, label) pairs of Enron's `train` or `test` file."""
    with (folder("enron") / f"{split}.jsonl").open("rb") as lines:
        return [(row["text"], row["label_text"]) for row in map(json.loads, lines)]


def sms(split):
    """(text, label) pairs of the SMS collection's `train` or `test` rows."""
    lines = (folder("short-texts") / "SMSSpamCollection").read_bytes().splitlines()
    pairs = [tuple(line.decode().split("\t", 1)[::-1]) for line in lines]
    return pairs[:SMS_TRAINING_ROWS] if split == "train" else pairs[SMS_TRAINING_ROWS:]


def modern(name):
    """(message, label) pairs of a set of the modern corpus, such as `train/household`."""
    root = folder("modern") / name
    if root.is_dir():
        return [(path.read_bytes(), path.parent.name) for path in sorted(root.glob("*/*.eml"))]
    return [(row["text"], row["label"]) for row in modern_rows(name)]


def modern_rows(name):
    """All the columns of a set of texts."""
    with (folder("modern") / f"{name}.jsonl").open("rb") as lines:
        return [json.loads(line) for line in lines]


def by_date(pairs):
    """Mail in the order of its Date fields. Mail with none that can be read comes first."""

    def sent(pair):
        date = parsedate_tz(dict(read_message(pair[0]).headers).get("date", ""))
        return mktime_tz(date) if date else 0

    return sorted(pairs, key=sent)


def without_fields(mail, names):
    """The mail with these header fields removed."""
    header, gap, body = mail.replace(b"\r\n", b"\n").partition(b"\n\n")
    field = rf"(?im)^(?:{'|'.join(names)}):.*\n(?:[ \t].*\n)*".encode()
    return re.sub(field, b"", header + b"\n") + gap[1:] + body
