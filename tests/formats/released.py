"""What a released hamsift wrote, in a folder for each format. Never regenerate any of it.

`redis.jsonl` has the commands that make a store's keys, with their arguments in base64.
`1/spamassassin.bin` is an export of the first 3,000 mails of that corpus, and beside it are the
verdicts that it gave on the rest.
"""

import json
from base64 import b64decode
from pathlib import Path

from tests.stores import redis_of

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(version) for version in "12")
MAIL = (
    b"From: Ann <ann@example.org>\nSubject: Minutes\nMessage-ID: <1@example.org>\n"
    b'Content-Type: text/html\n\n<p>The <a href="https://example.org/m">minutes</a> are ready.\n'
)
LESSONS = [
    ("win a prize", "spam", None),
    ("win a prize", "spam", None),
    ("lunch at noon", "ham", None),
    ("The minutes are ready.", "ham", None),
    ("garden club news", "ham", "ann"),
    ("免费发票", "spam", None),
]


def lessons_of(f):
    return [(lesson.message.text, lesson.label, lesson.user) for lesson in f.lessons()]


def load_into_redis(folder, url):
    client, prefix = redis_of(url)
    for line in (folder / "redis.jsonl").read_text().splitlines():
        command, key, *arguments = json.loads(line)
        client.execute_command(command, f"{prefix}:{key}", *map(b64decode, arguments))
