"""One round of sync: note what is where, teach what that means, and file new spam.

The ledger is written after the store and before a move. So a round that is cut short repeats at
most a lesson, which is not counted twice, and never a move.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from msgspec import structs
from xxhash import xxh3_64_hexdigest

from hamsift.filter import Engine, Forget, Learn
from hamsift.mailserver.headers import is_tagged_spam, last_hop
from hamsift.mailserver.sync.account import Account, Fetched
from hamsift.mailserver.sync.ledger import Ledger
from hamsift.mailserver.sync.roles import Role
from hamsift.mailserver.sync.rules import Copy, History, advance
from hamsift.message import looks_like_mail
from hamsift.plumbing.batches import batched
from hamsift.plumbing.progress import Progress
from hamsift.plumbing.spool import Spool

BATCH = 200


@dataclass
class RoundCounts:
    spam_lessons: int = 0
    ham_lessons: int = 0
    forgotten: int = 0
    filed: int = 0
    skipped: int = 0
    """Files that are too large, or are not mail."""


def sync(
    spam_filter: Engine,
    account: Account,
    roles: Mapping[str, Role],
    ledger: Ledger,
    *,
    move: bool,
    user: str | None,
    progress: Progress[Fetched],
) -> RoundCounts:
    with Spool(Learn) as spool:
        round_ = _Round(spam_filter, account, roles, ledger, spool, user, progress)
        copies = round_.survey()
        round_.teach(copies)
        if move:
            round_.file_spam(copies)
    return round_.counts


class _Arrival(NamedTuple):
    key: str
    delivery: str | None = None
    history: History | None = None
    """Only for a delivery that is seen for the first time."""


@dataclass
class _Round:
    filter: Engine
    account: Account
    roles: Mapping[str, Role]
    ledger: Ledger
    spool: Spool[Learn]
    """Holds the content of fetched mail, so that none is downloaded twice in a round."""
    user: str | None
    progress: Progress[Fetched]
    counts: RoundCounts = field(default_factory=RoundCounts)
    positions: dict[str, int] = field(default_factory=dict)
    """Where each delivery is in the spool."""

    def survey(self) -> dict[str, list[Copy]]:
        """The copies of each delivery that the account holds now."""
        started, known = time.time(), self.ledger.copies
        watched = [folder for folder, role in self.roles.items() if role is not Role.SKIPPED]
        listings = {folder: self.account.listing(folder) for folder in watched}
        self.ledger.drop([(f, key) for f, key in known if key not in listings.get(f, ())])
        for folder, listing in listings.items():
            if new := [key for key in listing if (folder, key) not in known]:
                self._take_in(folder, new)
        self.ledger.finish_first_sync(started)
        copies = defaultdict(list)
        for (folder, key), delivery in known.items():
            if delivery is not None:
                read = listings[folder][key]
                copies[delivery].append(Copy(folder, key, self.roles[folder], read))
        return copies

    def teach(self, copies: Mapping[str, list[Copy]]) -> None:
        before = self.ledger.histories
        after = {delivery: advance(before[delivery], found) for delivery, found in copies.items()}
        changed = {d: history for d, history in after.items() if history != before[d]}
        lessons = [d for d, history in changed.items() if history.label != before[d].label]
        self.ledger.record({d: changed[d] for d in changed.keys() - lessons})
        # The order of digests mixes spam with ham, which the adaptive model needs. Where two
        # deliveries of one mail disagree, ham comes last and stands.
        lessons.sort(key=lambda d: (changed[d].digest, changed[d].label == "ham"))
        for batch in batched(lessons, BATCH):
            self._give_lessons({d: changed[d] for d in batch}, copies)

    def file_spam(self, copies: Mapping[str, list[Copy]]) -> None:
        junk = next(folder for folder, role in self.roles.items() if role is Role.JUNK)
        histories = self.ledger.histories
        waiting = {
            delivery: found for delivery, found in copies.items() if histories[delivery].may_file
        }
        self._spool(waiting)
        for delivery, found in waiting.items():
            if (content := self._content(delivery)) is None:
                continue
            history = histories[delivery]
            judged = replace(history, may_file=False, ours=self._is_spam(content))
            self.ledger.record({delivery: judged})
            if judged.ours:
                moved = [self.account.move(copy.folder, copy.key, junk) for copy in found]
                filed = replace(judged, was_junk=all(moved))
                self.ledger.record({delivery: filed if any(moved) else history})
                self.counts.filed += sum(moved)

    def _take_in(self, folder: str, keys: list[str]) -> None:
        fetched = self.progress(self.account.fetch(folder, keys), folder, len(keys))
        for batch in batched(map(self._read, fetched), BATCH):
            histories = {a.delivery: a.history for a in batch if a.delivery and a.history}
            self.ledger.record(histories, {(folder, a.key): a.delivery for a in batch})

    def _read(self, fetched: Fetched) -> _Arrival:
        key, mail, arrived = fetched
        if mail is None or not looks_like_mail(mail):
            self.counts.skipped += 1
            return _Arrival(key)
        content = Learn.of(mail, "ham", user=self.user)  # Its label is set when it is taught.
        delivery = f"{content.digest}:{xxh3_64_hexdigest(last_hop(mail))}"
        self.positions[delivery] = self.spool.add(content)
        if delivery in self.ledger.histories:
            return _Arrival(key, delivery)
        tagged, first_sync = is_tagged_spam(mail), self.ledger.first_sync
        # Tagged mail in the inbox may have been delivered to Junk and rescued since the last round.
        may_file = not tagged and first_sync is not None and arrived >= first_sync
        return _Arrival(key, delivery, History(content.digest, ours=tagged, may_file=may_file))

    def _spool(self, copies: Mapping[str, list[Copy]]) -> None:
        """Fetches again the deliveries that an earlier round took in."""
        keys = defaultdict(list)
        for delivery, found in copies.items():
            if delivery not in self.positions:
                keys[found[0].folder].append(found[0].key)
        for folder in keys:
            self._take_in(folder, keys[folder])

    def _content(self, delivery: str) -> Learn | None:
        """None for mail that has left the account since it was listed."""
        return self.spool.get(self.positions[delivery]) if delivery in self.positions else None

    def _give_lessons(self, due: Mapping[str, History], copies: Mapping[str, list[Copy]]) -> None:
        self._spool({delivery: copies[delivery] for delivery in due})
        requests: dict[str, Learn | Forget] = {}
        for delivery, history in due.items():
            if history.label is None:
                requests[delivery] = Forget.of(id=history.digest, user=self.user)
            elif content := self._content(delivery):
                requests[delivery] = structs.replace(content, label=history.label)
        effects = self.filter.teach(list(requests.values()))
        self.ledger.record({delivery: due[delivery] for delivery in requests})
        for delivery, effect in zip(requests, effects, strict=True):
            if (label := due[delivery].label) != effect.previous_label:
                self.counts.spam_lessons += label == "spam"
                self.counts.ham_lessons += label == "ham"
                self.counts.forgotten += label is None

    def _is_spam(self, content: Learn) -> bool:
        """A mail that the user has once called ham is not spam when it is delivered again."""
        if self.filter.classify(content.message, user=self.user).verdict != "SPAM":
            return False
        lesson = self.filter.lesson(id=content.digest, user=self.user)
        return lesson is None or lesson.label != "ham"
