"""What each part of the default model is worth: it is taken out, and the runs are repeated.

In the first table the starter is off, and each cell is 1-AUC in percent, then the errors at a
score of 0.5. The mail corpora are run online. Enron, SMS and YouTube are cross-validated in 4
folds, on their training rows alone. The second table has the default settings and the protocols
of [real use](#real-use) and [evasion](#evasion): each cell is ham lost / spam missed, in percent.
Its columns from Corrections on are runs of spamassassin. The last but two reports three issues of
each frequent newsletter and tests the others; the next reports 50 good mails and tests those.
"""

import random
from functools import partial
from math import log

from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from benchmarks import corpora, evasion, field, protocols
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
NO_DOUBT = {"spam_surprise": 99, "ham_surprise": 99}


def _without(*prefixes):
    return {"content": tuple(field for field in FIELDS.content if field.prefix not in prefixes)}


# What each variant changes in the adaptive kind's Tuning, or in the Fields that are read.
VARIANTS = {
    "The default model": {},
    "No corrections: Naive Bayes evidence alone": {"rate": 0},
    "No Naive Bayes evidence: corrections alone": {"bayes": 0},
    "No caution while lessons are few": {"half_trusted_lessons": 1e-9, "caution": 0},
    "No discount where content and envelope agree": {"envelope_discount": 0},
    "No word pairs in the text": {
        "text": replace(FIELDS.text, pairs=0),
        "ending": replace(FIELDS.ending, pairs=0),
    },
    "No stems or number shapes": {"text": replace(FIELDS.text, stems=0)},
    "No summary of the text": {"text": replace(FIELDS.text, summary=False)},
    "No ending of long texts": {"ending": NOTHING},
    "No passages": {"passage_features": ALL},
    "No doubt of surprising lessons": NO_DOUBT,
    "No subject": _without("", "subject:"),
    "No links": _without("url:"),
    "No sender facts": {"sender_facts": False},
    "No headers": {"header": NOTHING},
    "No whole addresses in headers": {"header": replace(FIELDS.header, chunks=0)},
}
FIELD_VARIANTS = {
    "The default model": {},
    "No second weighing against ordinary mail": {"ordinary_allowance": 99},
    "No added sureness while lessons are few": {"sureness": 0},
    "A reported sender is still spared as ordinary": {"reported_sender": ALL},
    "No doubt of surprising lessons": NO_DOUBT,
    "No passages": {"passage_features": ALL},
    "No sender facts": {"sender_facts": False},
    "No memory of the very message": {"remembered_spam": 0, "remembered_ham": 0, "clearance": 0},
}


class Variant:
    """An empty model with some changes, and no store. It takes messages that are already read."""

    def __init__(self, changes, starter=False):
        fields, tuning = (
            replace(usual, **{k: v for k, v in changes.items() if hasattr(usual, k)})
            for usual in (FIELDS, TUNING)
        )
        settings = Settings(starter=starter)
        self._read = Extractor(settings.scheme, fields).read
        self._kind = Adaptive(settings.alpha, starter, tuning)
        self._layer = Model(settings).shared
        self._threshold = log(settings.threshold / (1 - settings.threshold))

    def learn(self, message, label):
        features = self._read(message)
        self._layer.make_room(features)
        self._kind.learn(self._layer, features, label == "spam", 1, 0.5)

    def learn_many(self, pairs):
        for pair in pairs:
            self.learn(*pair)

    def log_odds(self, message):
        return self._kind.judge(self._layer, self._read(message)).log_odds()

    def junks(self, messages):
        return [self.log_odds(message) > self._threshold for message in messages]


def read(pairs):
    return [(read_message(message), label) for message, label in pairs]


def evenly(*classes):
    """The order in which a store learns lessons that came sorted by label."""
    placed = [((i + 0.5) / len(own), pair) for own in classes for i, pair in enumerate(own)]
    return [pair for _, pair in sorted(placed, key=lambda place: place[0])]


def _taught(lessons, tests, pupil):
    pupil.learn_many(lessons)
    return protocols.tested(pupil, tests)


def _reported(mails):
    """Lessons that end in three reports of each frequent newsletter, and the rest as tests."""
    by_sender = {}
    for message, label in mails:
        if label == "ham" and message.links:
            by_sender.setdefault(dict(message.headers).get("from"), []).append((message, "spam"))
    newsletters = [issues for issues in by_sender.values() if len(issues) > 3]
    unwanted = {message for issues in newsletters for message, _ in issues}
    others = [pair for pair in mails if pair[0] not in unwanted]
    reports = [pair for issues in newsletters for pair in issues[:3]]
    later = [pair for issues in newsletters for pair in issues[3:]]
    ham = [pair for pair in others[2000:] if pair[1] == "ham"]
    return others[:1500] + evenly(others[1500:2000], reports), ham + later


def _field_runs():
    """For each column: the sources that the starter must not see, and the runs to average."""
    ham, spam, tests = map(read, field.unfamiliar_mail())
    household = read(corpora.by_date(corpora.modern("train/household")))
    raw = corpora.mails("spamassassin")
    mails, cut = read(raw), 2 * len(raw) // 3
    padded = dict(evasion.variants(raw[cut:], evasion.PADDINGS))[evasion.PADDED_ON_BOTH_SIDES]
    padded_tests = [p for p in mails[cut:] if p[1] == "ham"] + read((m, "spam") for m in padded)

    reports = [(message, "spam") for message, label in mails[cut:] if label == "ham"][:50]
    late = mails[: cut - 500] + evenly(mails[cut - 500 : cut], reports)

    def seeded(protocol):
        return ["spamassassin"], [partial(protocol, pairs=mails, seed=n) for n in field.SEEDS]

    return {
        "Unfamiliar, 200 spam": (
            ["household", "notices"],
            [partial(_taught, evenly(ham, spam[:200]), tests)],
        ),
        "Household": (["household"], [partial(protocols.second_half, pairs=household)]),
        "Corrections": seeded(protocols.corrections),
        "Wrong labels": seeded(protocols.wrong_labels),
        "Wrong teacher": seeded(protocols.wrong_teacher),
        "Newsletters reported thrice": (["spamassassin"], [partial(_taught, *_reported(mails))]),
        "The very mail reported": (["spamassassin"], [partial(_taught, late, reports)]),
        "Padded": (["spamassassin"], [partial(_taught, mails[:cut], padded_tests)]),
    }


def _runs():
    youtube = sorted(corpora.folder("short-texts").glob("Youtube*.csv"))
    runs = {
        "spamassassin": (_online, corpora.mails("spamassassin")),
        "trec07p-20k": (_online, corpora.mails("trec07p-20k")),
        "Enron": (_cross_validated, corpora.enron("train")),
        "SMS": (_cross_validated, corpora.sms("train")),
        "YouTube": (_cross_validated, [pair for path in youtube for pair in read_labelled(path)]),
    }
    return {name: partial(run, read(pairs)) for name, (run, pairs) in runs.items()}


def _online(rows, changes):
    model = Variant(changes)
    for message, label in rows:
        yield model.log_odds(message), label
        model.learn(message, label)


def _cross_validated(rows, changes):
    rows = random.Random(0).sample(rows, len(rows))
    for fold in range(FOLDS):
        model = Variant(changes)
        model.learn_many(row for number, row in enumerate(rows, 1) if number % FOLDS != fold)
        held_out = (row for number, row in enumerate(rows, 1) if number % FOLDS == fold)
        yield from ((model.log_odds(message), label) for message, label in held_out)


def _cell(run, changes):
    log_odds, spam = zip(*((x, label == "spam") for x, label in run(changes)), strict=True)
    errors = sum((x > 0) != is_spam for x, is_spam in zip(log_odds, spam, strict=True))
    return f"{100 * (1 - roc_auc_score(spam, log_odds)):.4f} / {errors}"


def _field_cell(column, changes):
    unseen, runs = column
    with field.starter_without(*unseen):
        return str(protocols.Errors.mean(run(Variant(changes, starter=True)) for run in runs))


def _table(variants, columns, cell):
    lines = [f"| Variant | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    for name, changes in variants.items():
        cells = [cell(column, changes) for column in columns.values()]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(_table(VARIANTS, _runs(), _cell), end="\n\n")
    print(_table(FIELD_VARIANTS, _field_runs(), _field_cell))
