"""What each part of the default model is worth: it is taken out, and the runs are repeated.

Each cell is 1-AUC in percent, then the errors at a score of 0.5, with the starter off. The mail
corpora are run online. Enron, SMS and YouTube are cross-validated in 4 folds, on their training
rows alone: the test rows of Enron and SMS play no part in choosing the model.
"""

import random

from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from benchmarks import corpora
from hamsift.features.extract import Extractor
from hamsift.features.fields import ALL, FIELDS, Reach
from hamsift.message import read_message
from hamsift.model.kinds.adaptive import Adaptive
from hamsift.model.kinds.tuning import TUNING
from hamsift.model.model import Model
from hamsift.model.settings import Settings
from hamsift.sources import read_labelled

FOLDS = 4
NOTHING = Reach(0)
NO_INSISTING = {"clearance": -99, "spam_doubted": -99, "ham_doubted": 99}


def _without(*prefixes):
    return {"content": tuple(field for field in FIELDS.content if field.prefix not in prefixes)}


# What each variant changes in the adaptive kind's Tuning, or in the Fields that are read.
VARIANTS = {
    "The default model": {},
    "No corrections: Naive Bayes evidence alone": {"rate": 0, **NO_INSISTING},
    "No Naive Bayes evidence: corrections alone": {"bayes": 0},
    "No insisting": NO_INSISTING,
    "No caution while lessons are few": {"half_trusted_lessons": 1e-9, "caution": 0},
    "No discount where content and envelope agree": {"envelope_discount": 0},
    "No word pairs in the text": {
        "text": replace(FIELDS.text, pairs=0),
        "ending": replace(FIELDS.ending, pairs=0),
    },
    "No stems or number shapes": {"text": replace(FIELDS.text, stems=0)},
    "No summary of the text": {"text": replace(FIELDS.text, summary=False)},
    "No ending of long texts": {"ending": NOTHING},
    "6,000 characters of text, all in pairs": {"text": replace(FIELDS.text, chars=6000, pairs=ALL)},
    "No subject": _without("", "subject:"),
    "No links": _without("url:"),
    "No headers": {"header": NOTHING},
    "No whole addresses in headers": {"header": replace(FIELDS.header, chunks=0)},
}


class _Variant:
    """An empty model with some changes, and no store."""

    def __init__(self, changes):
        fields, tuning = (
            replace(usual, **{k: v for k, v in changes.items() if hasattr(usual, k)})
            for usual in (FIELDS, TUNING)
        )
        settings = Settings(starter=False)
        self._read = Extractor(settings.scheme, fields).read
        self._kind = Adaptive(settings.alpha, False, tuning)
        self._layer = Model(settings).shared

    def learn(self, message, spam):
        features = self._read(message)
        self._layer.make_room(features)
        self._kind.learn(self._layer, features, spam, 1, 0.5)

    def log_odds(self, message):
        return self._kind.judge(self._layer, self._read(message)).log_odds()


def _runs():
    youtube = sorted(corpora.folder("short-texts").glob("Youtube*.csv"))
    runs = {
        "spamassassin": (_online, corpora.mails("spamassassin")),
        "trec07p-20k": (_online, corpora.mails("trec07p-20k")),
        "Enron": (_cross_validated, corpora.enron("train")),
        "SMS": (_cross_validated, corpora.sms("train")),
        "YouTube": (_cross_validated, [pair for path in youtube for pair in read_labelled(path)]),
    }
    return {
        name: (run, [(read_message(message), label == "spam") for message, label in pairs])
        for name, (run, pairs) in runs.items()
    }


def _online(rows, changes):
    model = _Variant(changes)
    for message, spam in rows:
        yield model.log_odds(message), spam
        model.learn(message, spam)


def _cross_validated(rows, changes):
    rows = random.Random(0).sample(rows, len(rows))
    for fold in range(FOLDS):
        model = _Variant(changes)
        for number, (message, spam) in enumerate(rows, 1):
            if number % FOLDS != fold:
                model.learn(message, spam)
        held_out = (row for number, row in enumerate(rows, 1) if number % FOLDS == fold)
        yield from ((model.log_odds(message), spam) for message, spam in held_out)


def _cell(outcomes):
    log_odds, spam = zip(*outcomes, strict=True)
    errors = sum((x > 0) != is_spam for x, is_spam in zip(log_odds, spam, strict=True))
    return f"{100 * (1 - roc_auc_score(spam, log_odds)):.4f} / {errors}"


def markdown(variants=VARIANTS):
    runs = _runs()
    lines = [f"| Variant | {' | '.join(runs)} |", "|---" * (len(runs) + 1) + "|"]
    for name, changes in variants.items():
        cells = [_cell(run(rows, changes)) for run, rows in runs.values()]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown())
