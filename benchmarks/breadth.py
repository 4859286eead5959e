"""Operations and inputs that the model was not tuned on.

The small store holds 1,000 Enron texts. The large one holds a million distinct texts, each the
halves of two Enron texts joined and cut to 300 characters. The median is given for operations that
are repeated, and commands are timed as whole processes.
"""

import base64
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.figures import Figure, table
from hamsift.filter import Engine

HAMSIFT = Path(sys.executable).with_name("hamsift")
SIZES = {"small": 1000, "large": 1_000_000}


def median_time(work, inputs=((),)):
    seconds = []
    for arguments in inputs:
        start = time.perf_counter()
        work(*arguments)
        seconds.append(time.perf_counter() - start)
    median = statistics.median(seconds)
    unit, scale = ("s", 1) if median >= 1 else ("ms", 1e3) if median >= 1e-3 else ("µs", 1e6)
    return f"{median * scale:.3g} {unit}"


def command(arguments, mail=b""):
    subprocess.run([HAMSIFT, *arguments], input=mail, capture_output=True, check=True)


def _spliced(count):
    rows, chance = corpora.enron("train"), random.Random(0)
    by_label = {label: [text for text, its in rows if its == label] for label in ("spam", "ham")}
    for number in range(count):
        label = chance.choice(["spam", "ham"])
        first, second = chance.choices(by_label[label], k=2)
        yield f"{first[:150]} {second[-150:]} {number}", label


def odd_inputs():
    mixed = b"Subject: report\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee attached.\n"
    attachment = b"--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n"
    html = b"Content-Type: text/html\n\n" + b'<td style="color:red"><b>word</b></td>' * 650_000
    return {
        "100 bytes of text": [text[:100] for text, _ in corpora.sms("test")],
        "Chinese mail": [mail for mail, _ in corpora.mails("chinese")],
        "HTML-heavy mail (the phishing of `recent`)": [
            mail for mail, label in corpora.mails("recent") if label == "spam"
        ],
        "a 25 MB attachment": [mixed + attachment + base64.encodebytes(os.urandom(18 << 20))],
        "25 MB of text": [b"Subject: long\n\n" + b"some more words\n" * 1_600_000],
        "25 MB of HTML": [html],
    }


def _messages(folder):
    with Engine.open(folder / "inputs") as f:
        f.learn_many(corpora.mails("spamassassin"))
        for name, messages in odd_inputs().items():
            inputs = [(message,) for message in messages[:500]]
            yield Figure(
                f"Library, {name}",
                f"classify {median_time(f.classify, inputs)}, "
                f"explain {median_time(lambda message: f.classify(message).evidence, inputs)}, "
                f"learn {median_time(partial(f.learn, label='ham'), inputs[:50])}, "
                f"forget {median_time(f.forget, inputs[:50])}",
            )


def _store_times(store, size):
    texts = [(text,) for text, _ in corpora.enron("test")[:100]]
    mails = [(mail,) for mail, _ in corpora.mails("spamassassin")[:5]]
    with Engine.open(store) as f:
        yield (
            "`learn_many`, with the checkpoint",
            median_time(lambda: (f.learn_many(_spliced(size)), f.checkpoint())),
        )
        yield "`learn`", median_time(partial(f.learn, label="spam"), texts)
        yield "`forget`", median_time(f.forget, texts)
        f.checkpoint()
    for name in "classify", "explain", "filter", "status", "train --spam", "forget -":
        yield (
            f"`hamsift {name}`",
            median_time(partial(command, [*name.split(), "--store", store]), mails),
        )
    backup = f"{store}.zip"
    for name, *more in (
        ["top"],
        ["check"],
        ["export", f"{store}.bin"],
        ["rebuild"],
        ["backup", backup],
    ):
        yield f"`hamsift {name}`", median_time(command, [([name, *more, "--store", store],)])
    yield (
        "`hamsift restore`",
        median_time(command, [(["restore", backup, "--store", f"{store}-copy"],)]),
    )


def measure():
    peers.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=peers.CACHE) as scratch:
        yield from _messages(Path(scratch))
        small, large = (dict(_store_times(Path(scratch, name), n)) for name, n in SIZES.items())
    for work in small:
        yield Figure(work, f"small store {small[work]}, large store {large[work]}")


if __name__ == "__main__":
    print(table(measure()))
