"""How much real spam is still caught after its sender disguises it.

Both filters learn the first two thirds of a corpus, hamsift with its starter off.
The spam of the last third is then rewritten
with its own headers and its visible text as the body, and each evasion is applied to that. Every
row is the share called spam at the filter's default threshold, and should be read against the
"rewritten" row. The innocent words are the text of held-out ham of the same corpus: the sender
knows what this reader's real mail looks like, but cannot query the model.

`python -m benchmarks.evasion CORPUS...` runs single corpora.
"""

import random
import re
import sys
from email.header import Header
from html import escape

from benchmarks import corpora, peers
from benchmarks.figures import Figure, table
from hamsift import Filter
from hamsift.message import read_message

CORPORA = ("spamassassin", "trec07p-20k")
MAILS_USED = 9000
PADDING_WORDS, LONG_PADDING_WORDS = 300, 3000
PADDED_ON_BOTH_SIDES = f"{PADDING_WORDS} innocent words on both sides"

CYRILLIC = str.maketrans("aceiopxyABCEHKMOPTX", "асеіорхуАВСЕНКМОРТХ")
# A link has to keep working, so it is never disguised.
LINK_OR_WORD = re.compile(r"(\S*(?:://|www\.|@)\S*)|[A-Za-z]{4,}")
REPLACED_HEADERS = re.compile(rb"(?im)^(?:content-[\w-]+|mime-version|subject):.*\n(?:[ \t].*\n)*")


def rewritten(subject, text, _innocent):
    return subject, "plain", text


def look_alikes(subject, text, _innocent):
    def disguise(word):
        return word.translate(CYRILLIC)

    return _each_word(subject, disguise), "plain", _each_word(text, disguise)


def zero_width(subject, text, _innocent):
    return _each_word(subject, "\u200b".join), "plain", _each_word(text, "\u200b".join)


def as_html(subject, text, _innocent):
    return subject, "html", _html(text)


def split_by_tags(subject, text, _innocent):
    marked = _each_word(text.replace("\0", ""), lambda word: f"{word[:2]}\0{word[2:]}")
    return subject, "html", _html(marked).replace("\0", "<span></span>")


def hidden_by_style(subject, text, innocent):
    hidden = f'<div style="display:none">{escape(innocent(PADDING_WORDS))}</div>'
    return subject, "html", hidden + _html(text)


def hidden_by_colour(subject, text, innocent):
    hidden = f'<font color="#ffffff">{escape(innocent(PADDING_WORDS))}</font>'
    return subject, "html", hidden + _html(text)


def padded(before=0, after=0):
    def evade(subject, text, innocent):
        return subject, "plain", f"{innocent(before)}\n\n{text}\n\n{innocent(after)}"

    return evade


PADDINGS = {
    f"{PADDING_WORDS} innocent words before the pitch": padded(before=PADDING_WORDS),
    f"{PADDING_WORDS} innocent words after the pitch": padded(after=PADDING_WORDS),
    PADDED_ON_BOTH_SIDES: padded(PADDING_WORDS, PADDING_WORDS),
}
EVASIONS = {
    "rewritten as plain text, with no evasion": rewritten,
    "Cyrillic look-alike letters": look_alikes,
    "zero-width characters in words": zero_width,
    **PADDINGS,
    f"{LONG_PADDING_WORDS:,} innocent words before the pitch": padded(before=LONG_PADDING_WORDS),
    f"{LONG_PADDING_WORDS:,} innocent words after the pitch": padded(after=LONG_PADDING_WORDS),
    f"{LONG_PADDING_WORDS:,} innocent words on both sides": padded(*[LONG_PADDING_WORDS] * 2),
    "rewritten as HTML, with no evasion": as_html,
    "words split by tags": split_by_tags,
    f"{PADDING_WORDS} innocent words hidden by `display:none`": hidden_by_style,
    f"{PADDING_WORDS} innocent words in white on white": hidden_by_colour,
}


def measure(names=CORPORA):
    for corpus in names:
        mails = corpora.mails(corpus)[:MAILS_USED]
        cut = 2 * len(mails) // 3
        model = Filter(starter=False)
        model.learn_many(mails[:cut])
        with peers.Bogofilter.temporary() as bogofilter:
            bogofilter.learn_many(mails[:cut])
            for name, spam in variants(mails[cut:]):
                ours = sum(verdict.verdict == "SPAM" for verdict in model.classify_many(spam))
                theirs = sum(s >= peers.BOGOFILTER_THRESHOLD for s in bogofilter.score_many(spam))
                caught = f"{ours / len(spam):.1%} caught; Bogofilter {theirs / len(spam):.1%}"
                yield Figure(f"{corpus}, {len(spam):,} spam, {name}", caught)


def variants(held_out, evasions=EVASIONS):
    spam = [mail for mail, label in held_out if label == "spam"]
    ham = (read_message(mail).text for mail, label in held_out if label == "ham")
    words = [word for text in ham for word in text.split()[:PADDING_WORDS]]
    rng = random.Random(0)

    def innocent(count):
        start = rng.randrange(len(words) - count)
        return " ".join(words[start : start + count])

    yield "as sent", spam
    for name, evade in evasions.items():
        yield name, [_rewrite(mail, evade, innocent) for mail in spam]


def _rewrite(mail, evade, innocent):
    message = read_message(mail)
    # Links stay in the text, since a pitch without them is of no use to its sender.
    text = "\n".join([message.text, *message.links])
    subject, subtype, body = evade(" ".join(message.subject.split()), text, innocent)
    headers = mail.replace(b"\r\n", b"\n").partition(b"\n\n")[0] + b"\n"
    content = (
        f"Subject: {Header(subject).encode()}\nMIME-Version: 1.0\n"
        f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n{body}\n"
    )
    return REPLACED_HEADERS.sub(b"", headers) + content.encode(errors="replace")


def _each_word(text, disguise):
    return LINK_OR_WORD.sub(lambda found: found[1] or disguise(found[0]), text)


def _html(text):
    return escape(text, quote=False).replace("\n", "<br>\n")


if __name__ == "__main__":
    print(table(measure(sys.argv[1:] or CORPORA)))
