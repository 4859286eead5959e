"""The filter in real use: default settings, today's mail, and the feedback that people give.

A pair is ham lost / spam missed, in percent. A figure counts only on mail that the starter did
not see, so for each of its own sources it is built again without that source. Corrections and Wrong
teacher are the mean of three runs.

| Protocol | Steps |
|---|---|
| Unfamiliar | Teach the list mail of `recent` and some spam: its first 200, then 400 each of cwl and deadlist. Classify the ham of household, newsletters and notices, and the last 300 spam of `recent`. Fields that tell the servers apart are removed |
| Corrections | Teach the first 400 mails. Then teach half of the missed spam and a fifth of the lost ham, each 50 mails later, and nothing else |
| Wrong labels | Online, with 3% of the lessons given the other label |
| Wrong teacher | Shuffle up to 16,000 mails and teach 3/8. Teach 100 further hams as spam, each followed by a true lesson. Test on the last sixth |
| Household | Online over one household's mail of 2025, in date order, counting the second half |
| Padded | As in [evasion](#evasion), with the held-out ham beside the spam |
| Forged | The same spam as sent, but with the From of a ham lesson, and a failed DMARC check |

`python -m benchmarks.field NAME...` runs single groups of rows. Bogofilter's figures for the long runs
are kept in .cache/benchmarks; delete them to run it afresh.
"""  # noqa: E501

import json
import random
import sys
from contextlib import contextmanager
from dataclasses import astuple, replace
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks import corpora, evasion, peers, protocols
from benchmarks.figures import Figure, table
from benchmarks.protocols import Errors
from hamsift import Filter
from hamsift.message import read_message
from hamsift.model import starter
from starter import fitting, sources

CORPORA = ("trec06p-15k", "spamassassin", "trec07p-20k")
SEEDS = (0, 1, 2)
SERVER_FIELDS = ("received", "to", "cc", "x-originating-ip", "authentication-results")
UNFAMILIAR_TARGETS = {40: (1, 65), 200: (2, 75), 1000: (5, 85)}
"""For each number of spam lessons: the most ham lost, and the least spam caught."""
MODERN_HAM = (
    *("train/household", "train/notices", "train/templates", "train/account-mail"),
    *("train/sms-india", "train/sms-th", "train/telegram-tgspam"),
    *("check/newsletters", "check/sms-exais", "check/sms-ko"),
)
MODERN_SPAM = ("train/cwl", "train/glitchy", "train/nazario", "check/deadlist", "check/phish-de")


class Hamsift:
    def __init__(self):
        self.filter = Filter()
        self.learn, self.learn_many = self.filter.learn, self.filter.learn_many

    def junks(self, mails):
        return [verdict.verdict == "SPAM" for verdict in self.filter.classify_many(mails)]


@cache
def _starter_file(without):
    return fitting.build(without)


@contextmanager
def starter_without(*names):
    """Puts a starter that never saw these corpora in place of the package's."""
    unseen = tuple(name for name in (Path(n).name for n in names) if name in sources.SOURCES)
    with TemporaryDirectory() as folder:
        path = Path(folder, "starter.bin")
        path.write_bytes(_starter_file(unseen) if unseen else starter.PATH.read_bytes())
        with mock.patch.object(starter, "PATH", path):
            yield


def _beside_bogofilter(name, runs, unseen):
    """The mean errors of each filter."""

    def of_bogofilter(run):
        with peers.Bogofilter.temporary() as bogofilter:
            return run(bogofilter)

    def keep(path):
        path.write_text(json.dumps(astuple(Errors.mean(map(of_bogofilter, runs)))))

    with starter_without(*unseen):
        ours = Errors.mean(run(Hamsift()) for run in runs)
    return ours, Errors(*json.loads(peers.cached(f"field-{name}.json", keep).read_text()))


@cache
def unfamiliar_mail():
    """The ham to teach, the spam to teach, and the mail to classify."""

    def only(label, pairs):
        chosen = (mail for mail, its_label in pairs if its_label == label)
        return [(corpora.without_fields(mail, SERVER_FIELDS), label) for mail in chosen]

    recent = corpora.mails("recent")
    spam = only("spam", recent)
    more = only("spam", corpora.modern("train/cwl")[:400] + corpora.modern("check/deadlist")[:400])
    random.Random(0).shuffle(more)
    others = ("train/household", "check/newsletters", "train/notices")
    ham = only("ham", (pair for name in others for pair in corpora.modern(name)))
    return only("ham", recent), spam[:200] + more, ham + spam[200:]


def unfamiliar_run(spam_lessons, pupil):
    ham, spam, tests = unfamiliar_mail()
    pupil.learn_many(ham + spam[:spam_lessons])
    return protocols.tested(pupil, tests)


def unfamiliar():
    for count, (most_lost, least_caught) in UNFAMILIAR_TARGETS.items():
        run = partial(unfamiliar_run, count)
        ours, theirs = _beside_bogofilter(f"unfamiliar-{count}", [run], ["household", "notices"])
        yield _figure(f"Unfamiliar, {count:,} spam", ours, theirs, most_lost, 100 - least_caught)


def _on_each_corpus(title, protocol, most_lost, most_missed, seeds=SEEDS):
    for corpus, missed in zip(CORPORA, most_missed, strict=True):
        mails = corpora.mails(corpus)
        runs = [partial(protocol, pairs=mails, seed=seed) for seed in seeds]
        ours, theirs = _beside_bogofilter(f"{protocol.__name__}-{corpus}", runs, [corpus])
        yield _figure(f"{title}, {corpus}", ours, theirs, most_lost, missed)


def household():
    run = partial(protocols.second_half, pairs=corpora.by_date(corpora.modern("train/household")))
    yield _figure("Household", *_beside_bogofilter("household", [run], ["household"]), 1, 12)


def evaded():
    for corpus in CORPORA:
        mails = corpora.mails(corpus)[: evasion.MAILS_USED]
        lessons, held_out = mails[: 2 * len(mails) // 3], mails[2 * len(mails) // 3 :]
        ham = [pair for pair in held_out if pair[1] == "ham"]
        variants = dict(evasion.variants(held_out, evasion.PADDINGS))
        variants["forged"] = _forged(variants["as sent"], lessons)
        with starter_without(corpus), peers.Bogofilter.temporary() as bogofilter:
            pupils = Hamsift(), bogofilter
            for pupil in pupils:
                pupil.learn_many(lessons)
            for name, spam in variants.items():
                tests = ham + [(mail, "spam") for mail in spam]
                ours, theirs = (protocols.tested(pupil, tests) for pupil in pupils)
                figure = Figure(f"{corpus}, {name}", f"{ours}; Bogofilter {theirs}")
                if name in evasion.PADDINGS:
                    figure = replace(figure, target="any / 15", met=ours.spam_missed <= 15)
                yield figure


def _forged(spam, lessons):
    ham = (read_message(mail) for mail, label in lessons if label == "ham")
    for mail, message in zip(spam, cycle(ham)):
        sender = dict(message.headers).get("from", "")
        fields = f"From: {sender}\nAuthentication-Results: mx.example; dmarc=fail\n"
        bare = mail.partition(b"\n")[2] if mail.startswith(b"From ") else mail
        yield fields.encode(errors="replace") + corpora.without_fields(bare, ["from"])


def starter_alone():
    found = {}
    for name in (*MODERN_HAM, *MODERN_SPAM, "recent", "trec06p-15k", "trec07p-20k", "chinese"):
        pairs = corpora.modern(name) if "/" in name else corpora.mails(name)
        with starter_without(name):
            errors = protocols.tested(Hamsift(), pairs)
        found[name] = errors, sum(label == "ham" for _, label in pairs)

    def lost(name, most):
        errors, ham = found[name]
        measured = f"{errors.ham_lost:.2f}% of {ham:,}"
        work = f"Starter alone, ham lost: {Path(name).name}"
        return Figure(work, measured, f"at most {most}", errors.ham_lost <= most)

    modern = [*MODERN_HAM, "recent"]
    yield from (lost(name, 2) for name in modern)
    counted = [found[name] for name in modern]
    overall = sum(errors.ham_lost * ham for errors, ham in counted) / sum(n for _, n in counted)
    work = "Starter alone, ham lost: all of those"
    yield Figure(work, f"{overall:.2f}%", "at most 0.5", overall <= 0.5)
    yield from (lost(name, 0.3) for name in ("trec06p-15k", "trec07p-20k", "chinese"))
    for name, least in ({"recent": 60, "train/household": 40} | dict.fromkeys(MODERN_SPAM)).items():
        caught = found[name][0].spam_caught
        target = (f"at least {least}", caught >= least) if least else ()
        yield Figure(f"Starter alone, spam caught: {Path(name).name}", f"{caught:.1f}%", *target)


def _figure(work, ours, theirs, most_lost, most_missed):
    target = f"{most_lost} / {most_missed or 'any'}"
    met = ours.ham_lost <= most_lost and ours.spam_missed <= (most_missed or 100)
    return Figure(work, f"{ours}; Bogofilter {theirs}", target, met)


ROWS = {
    "unfamiliar": unfamiliar,
    "corrections": partial(_on_each_corpus, "Corrections", protocols.corrections, 0.3, [8] * 3),
    "labels": partial(_on_each_corpus, "Wrong labels", protocols.wrong_labels, 0.1, [4, 8, 4], [0]),
    "teacher": partial(_on_each_corpus, "Wrong teacher", protocols.wrong_teacher, 1, [None] * 3),
    "household": household,
    "evasion": evaded,
    "starter": starter_alone,
}

if __name__ == "__main__":
    print(table(figure for name in sys.argv[1:] or ROWS for figure in ROWS[name]()))
