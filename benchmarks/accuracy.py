"""Accuracy of the default model, with the starter off unless named, beside its peers.

"Online" is TREC's protocol: from an empty model, in the corpus's order, classify each mail and
then learn it. FP is ham called spam, FN is spam let through, and 1-AUC is in percent. Bogofilter
has its default settings. scikit-learn is TF-IDF of words and word pairs with LinearSVC.

`python -m benchmarks.accuracy NAME...` runs single rows. With `--cached-peers`, the peers' scores
are kept in .cache/benchmarks and read from there; otherwise the peers run afresh.
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.figures import Figure, table
from hamsift import Filter
from hamsift.evaluation import held_out, online
from hamsift.evaluation.metrics import Outcome, confusion, rank

ONLINE_TARGETS = {"spamassassin": (0.050, 164), "trec07p-20k": (0.006, 614)}
"""1-AUC, and the most spam missed at the default threshold."""


def online_run(corpus, cached):
    mails = corpora.mails(corpus)
    evaluation = online(mails)
    ours, theirs = evaluation.metrics, _peer(_bogofilter_online, corpus, mails, cached)
    ranking, most_missed = ONLINE_TARGETS[corpus]
    yield _ranking(f"{corpus}, online", ours, ranking, "Bogofilter", theirs)
    yield Figure(
        f"{corpus}, online, at the default threshold",
        f"{_errors(ours)}, {ours.ham_lost:.3%} of ham; Bogofilter {_errors(confusion(theirs))}",
        f"at most 0.1% of ham, FN {most_missed}",
        ours.ham_lost <= 0.001 and ours.fn <= most_missed,
    )
    error = ours.calibration_error
    yield Figure(f"{corpus}, online, calibration error", f"{error:.2%}", "under 1%", error < 0.01)
    flipped, mistakes = evaluation.corrected, ours.fp + ours.fn
    yield Figure(
        f"{corpus}, online, mistakes flipped by one correction",
        f"{flipped:,} of {mistakes:,}",
        "at least 99%",
        flipped >= 0.99 * mistakes,
    )


def trec06(cached):
    mails = corpora.mails("trec06p-15k")
    theirs = _peer(_bogofilter_online, "trec06p-15k", mails, cached)
    yield _ranking("trec06p-15k, online", online(mails).metrics, 0.004, "Bogofilter", theirs)


def enron(cached):
    evaluation, theirs = _split(corpora.enron, cached)
    ours = evaluation.metrics
    yield _ranking("Enron split", ours, 0.025, "scikit-learn", theirs)
    yield _errors_at_half("Enron split", evaluation, 9, theirs)
    work, met = "Enron split, at the default threshold", ours.fp <= 2 and ours.fn <= 20
    yield Figure(work, _errors(ours), "at most FP 2, FN 20", met)


def sms(cached):
    evaluation, theirs = _split(corpora.sms, cached)
    ours = evaluation.metrics
    yield _errors_at_half("SMS split", evaluation, 11, theirs)
    yield Figure("SMS split, at the default threshold", _errors(ours), "no FP", ours.fp == 0)


def starter(_cached):
    first = corpora.mails("trec07p-20k")[:500]
    on, off = (online(first, starter=choice).metrics for choice in (True, False))
    yield Figure(
        "First 500 mails of trec07p-20k, online",
        f"starter on {_errors(on)}; off {_errors(off)}",
        "fewer errors with it on, and no more FP",
        on.fp + on.fn < off.fp + off.fn and on.fp <= off.fp,
    )


def export(_cached):
    trained = Filter(starter=False)
    trained.learn_many(corpora.enron("train"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "enron.hamsift")
        trained.export(path, max_features=50_000)
        size = path.stat().st_size
        with Filter.open(path) as exported:
            counts = _classify(exported, corpora.enron("test"), threshold=0.5)
    accuracy = (counts.tp + counts.tn) / (counts.spam + counts.ham)
    yield Figure(
        "50,000-feature export of Enron",
        f"{size / 1000:.0f} KB, {accuracy:.2%} accurate at 0.5",
        "at most 400 KB, at least 99%",
        size <= 400_000 and accuracy >= 0.99,
    )


ROWS = {
    "spamassassin": partial(online_run, "spamassassin"),
    "trec": partial(online_run, "trec07p-20k"),
    **{row.__name__: row for row in (trec06, enron, sms, starter, export)},
}


def measure(names=tuple(ROWS), cached_peers=False):
    for name in names:
        yield from ROWS[name](cached_peers)


def _split(rows, cached):
    train, test = rows("train"), rows("test")
    theirs = _peer(partial(_linear_svm, train), rows.__name__, test, cached)
    return held_out(train, test), theirs


def _classify(model, pairs, threshold=None):
    outcomes = (Outcome.of(model.classify(message), label) for message, label in pairs)
    return confusion(outcomes, threshold)


def _peer(judge, name, pairs, cached):
    """A peer's outcomes. Its scores are not probabilities, and serve only to rank."""
    if cached:
        path = peers.cached(f"scores-{name}.json", lambda p: p.write_text(json.dumps(judge(pairs))))
    verdicts = json.loads(path.read_text()) if cached else judge(pairs)
    return [
        Outcome(label == "spam", called_spam, score, float(called_spam))
        for (_, label), (score, called_spam) in zip(pairs, verdicts, strict=True)
    ]


def _bogofilter_online(mails):
    with peers.Bogofilter.temporary() as bogofilter:
        scores = [bogofilter.score_then_learn(mail, label) for mail, label in mails]
    return [(score, score >= peers.BOGOFILTER_THRESHOLD) for score in scores]


def _linear_svm(train, test):
    margins = peers.linear_svm(train).decision_function([text for text, _ in test])
    return [(margin, margin > 0) for margin in margins.tolist()]


def _ranking(work, ours, target, peer, theirs):
    misranked = 100 * ours.one_minus_auc
    low, high = (100 * bound for bound in ours.one_minus_auc_interval)
    return Figure(
        f"{work}, 1-AUC %",
        f"{misranked:.4f} (95%: {low:.4f} to {high:.4f}); "
        f"{peer} {100 * rank(theirs).misranked():.4f}",
        f"{target:.3f}",
        misranked <= target,
    )


def _errors_at_half(work, evaluation, target, theirs):
    ours = confusion(evaluation.outcomes, threshold=0.5)
    measured = f"{_errors(ours)}; scikit-learn {_errors(confusion(theirs))}"
    return Figure(
        f"{work}, at 0.5", measured, f"at most {target} errors", ours.fp + ours.fn <= target
    )


def _errors(counts):
    return f"FP {counts.fp:,}, FN {counts.fn:,}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ROWS))
    parser.add_argument("--cached-peers", action="store_true")
    args = parser.parse_args()
    if unknown := set(args.names) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    print(table(measure(args.names or ROWS, args.cached_peers)))
