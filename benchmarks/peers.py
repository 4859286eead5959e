"""The filters that hamsift is measured beside, each driven the way its own manual says."""

import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import corpora

CACHE = corpora.CACHE.parent / "benchmarks"
BOGOFILTER_THRESHOLD = 0.99
# A small model: on Enron it is as accurate as the default size, and several times as fast.
# With few threads, training can end in "Encountered NaN".
FASTTEXT_SETTINGS = {"wordNgrams": 2, "dim": 10, "bucket": 200_000, "lr": 0.5, "thread": 12}
_MEMORY_DISK = Path("/dev/shm")


def cached(name, build):
    """The path of a file or folder in the cache, which `build(path)` makes when it is missing."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            build(Path(scratch, name))
            Path(scratch, name).rename(path)
    return path


def mbox(corpus, label=None):
    """A mail corpus as one mbox file: all of it, or the mails of one label."""

    def write(path):
        with path.open("wb") as file:
            for mail, its_label in corpora.mails(corpus):
                if label in (None, its_label):
                    file.write(_mbox_entry(mail))

    return cached(f"{corpus}-{label or 'all'}.mbox", write)


def _mbox_entry(mail):
    if mail.startswith(b"From "):
        mail = mail.partition(b"\n")[2]
    quoted = re.sub(rb"(?m)^(>*From )", rb">\1", mail)
    return b"From MAILER-DAEMON Thu Jan  1 00:00:00 2004\n" + quoted.rstrip(b"\n") + b"\n\n"


class Bogofilter:
    """The `bogofilter` command with its default settings and a word list of its own."""

    def __init__(self, folder):
        self.folder = Path(folder)

    @classmethod
    def create(cls, folder):
        Path(folder).mkdir(exist_ok=True)
        subprocess.run(["bogoutil", "-l", Path(folder, "wordlist.db")], input=b"", check=True)
        return cls(folder)

    @classmethod
    @contextmanager
    def temporary(cls):
        """An empty one, kept off the disk where possible: for runs that are not timed."""
        parent = _MEMORY_DISK if os.access(_MEMORY_DISK, os.W_OK) else None
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            yield cls.create(folder)

    def run(self, *flags, mail=b""):
        command = ["bogofilter", "-C", "-d", self.folder, *flags]
        done = subprocess.run(command, input=mail, capture_output=True)
        if done.returncode not in (0, 1, 2):  # Spam, ham and unsure.
            raise RuntimeError(f"bogofilter failed: {done.stderr.decode(errors='replace')}")
        return done

    def learn_many(self, pairs):
        for label, flag in (("spam", "-s"), ("ham", "-n")):
            mails = (mail for mail, its_label in pairs if its_label == label)
            self.run("-M", flag, mail=b"".join(map(_mbox_entry, mails)))

    def learn(self, mail, label):
        self.run("-s" if label == "spam" else "-n", mail=mail)

    def junks(self, mails):
        return [score >= BOGOFILTER_THRESHOLD for score in self.score_many(mails)]

    def score_many(self, mails):
        done = self.run("-M", "-TT", mail=b"".join(map(_mbox_entry, mails)))
        return [float(score) for score in done.stdout.split()]

    def score_then_learn(self, mail, label):
        """One step of the online protocol.

        `-u` scores the mail and learns its own verdict in one process, so only a wrong verdict
        needs a second process, which moves the mail to the right class.
        """
        done = self.run("-TT", "-u", "-o", "0.5,0.5", mail=mail)
        verdict = "spam" if done.returncode == 0 else "ham"
        if verdict != label:
            self.run("-Ns" if label == "spam" else "-Sn", mail=mail)
        return float(done.stdout)


def naive_bayes(pairs):
    """scikit-learn's CountVectorizer + MultinomialNB, fitted."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    return make_pipeline(CountVectorizer(), MultinomialNB()).fit(*zip(*pairs, strict=True))


def linear_svm(pairs):
    """scikit-learn's TF-IDF of words and word pairs + LinearSVC, fitted."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=0)
    )
    return pipeline.fit(*zip(*pairs, strict=True))


def fasttext_line(text):
    """fastText reads one line of ready-made words, and does not fold case."""
    return " ".join(text.lower().split())


def fasttext_model(name, pairs):
    """fastText with word pairs, trained once and cached by name."""
    import fasttext

    def train(path):
        rows = path.with_suffix(".txt")
        lines = (f"__label__{label} {fasttext_line(text)}\n" for text, label in pairs)
        rows.write_text("".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(str(rows), verbose=0, **FASTTEXT_SETTINGS)
        model.save_model(str(path))

    return fasttext.load_model(str(cached(f"fasttext-{name}.bin", train)))
