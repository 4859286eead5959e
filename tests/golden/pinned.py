"""The feature keys and learned scores that the golden tests pin.

After raising the version of the features or of learning: python -m tests.golden.pinned
"""

import json
from pathlib import Path

from hamsift import Filter
from hamsift.features.extract import Extractor
from hamsift.features.scheme import Scheme
from hamsift.message import Message
from tests.examples import KINDS, PROBES, chatter

KEYS, SCORES = (Path(__file__).with_name(name) for name in ("keys.json", "scores.json"))
MESSAGES = [
    Message("Claim 500 NOW! Ünïcödé frее 免费发票 a1b2c3"),
    Message("opening words " + "filler " * 300 + "closing words"),
    Message(
        text="Your invoice is ready.",
        subject="Invoice 2041 attached",
        headers=(
            ("from", "Ann Lee <ann@shop.example>"),
            ("received", "from mx.shop.example by in.example; Mon, 5 Apr 2021 09:30:00 +0100"),
            ("date", "Mon, 5 Apr 2021 09:29:00 +0200"),
        ),
        links=("https://shop.example/pay",),
        attachments=(("invoice.pdf", "application/pdf"),),
        unseen="preview line",
        structure=("type:text/html", "charset:utf-8"),
    ),
]


def keys():
    """The key of each feature, by tokenizer and name."""
    found = {}
    for tokenizer in "standard", "whitespace":
        for number, message in enumerate(MESSAGES):
            extractor = Extractor(Scheme(tokenizer))
            for index, key in enumerate(extractor.read(message).key_list()):
                found.setdefault(f"{tokenizer} {number} {extractor.name(index)}", f"{key:016x}")
    return found


def as_mail(text, number):
    sender = ("from", f"writer{number % 7}@host{number % 3}.example")
    return Message(text, text[:20], (sender,), structure=("type:text/plain",))


def taught(pairs, **options):
    f = Filter(**options)
    f.learn_many(pairs)
    return f


def scores():
    """The log-odds of a few messages, after each way of teaching."""
    texts = chatter(300)
    noisy = [(text, "ham" if n % 9 == 0 else label) for n, (text, label) in enumerate(texts)]
    mails = [(as_mail(text, n), label) for n, (text, label) in enumerate(noisy)]
    rare = [
        (text + "".join(f" n{n}x{i}" for i in range(60)), y) for n, (text, y) in enumerate(noisy)
    ]
    filters = {kind: taught(mails, model=kind, starter=False) for kind in KINDS}
    filters["starter alone"] = Filter()
    filters["over the starter"] = taught(mails[:40])
    filters["sorted by label"] = taught(sorted(noisy, key=lambda pair: pair[1]), starter=False)
    filters["pruned"] = taught(rare, starter=False, table_mb=1)
    filters["a high threshold"] = taught(noisy, starter=False, threshold=0.9999)
    filters["a user's layer"] = taught(mails[:200], per_user=True)
    filters["a user's layer"].learn_many(mails[200:], user="ann")
    probes = [*MESSAGES, *PROBES[:4], as_mail(PROBES[4], 0), mails[9][0]]
    return {
        name: [verdict.log_odds for verdict in f.classify_many(probes, user="ann")]
        for name, f in filters.items()
    }


if __name__ == "__main__":
    for path, values in (KEYS, json.loads(KEYS.read_text()) | keys()), (SCORES, scores()):
        path.write_text(json.dumps(values, indent=0, ensure_ascii=False) + "\n")
