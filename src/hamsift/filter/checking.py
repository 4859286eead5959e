"""Finds the damage in a store, and saves all that can be saved."""

from collections import Counter, defaultdict
from contextlib import closing, suppress

from msgspec import Struct, structs

from hamsift.errors import StoreError
from hamsift.filter.follower import Follower, settings_of
from hamsift.filter.opening import open_store
from hamsift.filter.publishing import NewerModelError
from hamsift.filter.rebuilding import rebuild
from hamsift.model import checkpoint
from hamsift.model.settings import Settings
from hamsift.plumbing.batches import batched
from hamsift.store import Lesson, Location, Store, is_export, store_at
from hamsift.store.entries import Retraction, lasts
from hamsift.store.indexing import NAMES_AT_ONCE, Comparison
from hamsift.store.protocol import Contents, DamagedStoreError, Edit, Erasure, Remains
from hamsift.store.scanning import entries


class Findings(Struct):
    lessons: int = 0
    """How many can be read."""
    damage: list[str] = []
    repairs: list[str] = []


def check(location: Location, *, repair: bool = False) -> Findings:
    """Without `repair` it changes nothing. The store may be in use meanwhile."""
    if is_export(location):
        open_store(location, None).close()  # Opening an export checks all of it.
        return Findings()
    with closing(store_at(location)) as store:
        try:
            return _check_entries(store, repair)
        except DamagedStoreError as error:
            findings = Findings(damage=[error.cause])
        if repair:
            _salvage(store, findings)
        return findings


def _check_entries(store: Store, repair: bool) -> Findings:
    """Raises DamagedStoreError if what holds the entries is itself damaged."""
    if faults := store.faults():
        raise DamagedStoreError(store.name, "; ".join(faults))
    state = store.state()
    settings_of(store, state)
    state, last = store.read(2**62, 1, backwards=True)
    if max([state.checkpoint_number, *(entry.number for entry in last)]) > state.head:
        raise DamagedStoreError(store.name, "its state is behind its log")
    comparison = Comparison(store)
    unindexed = list(comparison.unindexed())
    stray, losses = comparison.stray(), comparison.losses
    losses.missing = store.missing() if state.indexed else comparison.lessons_lost(stray)
    findings = Findings(losses.readable)
    if losses:
        findings.damage.append(f"the log has {losses}")
    if unindexed and state.indexed:
        findings.damage.append(f"the index lacks {len(unindexed):,} names")
    if not losses and (fault := _fault_of_model(store)):
        findings.damage.append(fault)
    if repair and findings.damage:
        if losses.unreadable > 1 and not losses.readable:
            raise _nothing_to_save(store)
        for some in batched(unindexed, NAMES_AT_ONCE):
            store.reindex(some, [])
        for some in batched(stray, NAMES_AT_ONCE):
            store.reindex([], some)
        _erase(store, losses.damaged)
        _mend_copies(store)
        store.recount(missing=0)
        if losses:
            findings.repairs.append(f"gave up {losses}: an earlier backup may have them")
        _rebuild(store, findings)
    return findings


def _fault_of_model(store: Store) -> str | None:
    before = store.state()
    if before.checkpoint and before.checkpoint.versions != checkpoint.VERSIONS:
        return None  # The next process to open the store makes its own.
    follower = Follower.load(store)
    counts = Counter(
        (entry.user, entry.label) for entry in entries(store) if lasts(entry) and entry.adds_counts
    )
    after = store.state()
    if follower is None and after.checkpoint == before.checkpoint:
        return "the checkpoint is damaged or missing, or the log has a gap after it"
    if follower and follower.number == after.head:  # Else lessons came or went meanwhile.
        for user, layer in follower.model.layers():
            counts.subtract({(user, "spam"): layer.spam, (user, "ham"): layer.ham})
        if any(counts.values()):
            return "the model does not hold the same lessons as the log"
    return None


def _erase(store: Store, damaged: list[int]) -> None:
    _commit(store, [Erasure(number, (), None) for number in damaged], [])


def _mend_copies(store: Store) -> None:
    """Leaves each lesson with one first record.

    Without the index, it may have been taught twice: the later stands. If its first record is
    lost, its later copies move up.
    """
    numbers: dict[int, list[int]] = {}
    replaced, orphans = [], defaultdict(list)
    for lesson in filter(lasts, entries(store)):
        key = hash((lesson.id, lesson.user))
        if lesson.copy == 1:
            replaced += numbers.get(key, [])
            numbers[key] = []
        if key in numbers:
            numbers[key].append(lesson.number)
        else:
            orphans[key].append(lesson)
    replaced += [it.number for key in orphans.keys() & numbers.keys() for it in orphans.pop(key)]
    stale = filter(lasts, store.fetch(replaced))
    _commit(store, [Erasure(it.number, it.names, None) for it in stale], [])
    for group in orphans.values():
        kept = [lesson for lesson in group if lesson.adds_counts] or group[:1]
        promoted = [structs.replace(it, copy=copy, number=0) for copy, it in enumerate(kept, 1)]
        _commit(store, [Erasure(it.number, it.names, None) for it in group], promoted)


def _commit(store: Store, erased: list[Erasure], lessons: list[Lesson]) -> None:
    """The retraction has no lesson, which has every process replay the log."""
    while erased:
        if store.commit(Edit(store.state(), erased=erased, appended=[Retraction(), *lessons])):
            return


def _salvage(store: Store, findings: Findings) -> None:
    with store.remains() as remains:
        if remains.checkpoint and not next(remains.lessons(), None):
            raise _nothing_to_save(store)
        settings = _last_settings(store, remains, findings)
        contents = Contents(
            structs.asdict(settings), remains.head, remains.lessons(), remains.positions
        )
        contents.token = remains.token
        store.replace(contents, overwrite=True)
    _mend_copies(store)
    saved, known = store.state().lessons, remains.state.lessons if remains.state else 0
    expected = f"{known:,}" if known >= saved else "an unknown number of"
    findings.repairs.append(f"saved {saved:,} of {expected} lessons into a new log")
    if remains.kept_at:
        findings.repairs.append(
            f"moved the damaged log to {remains.kept_at}: it holds text, so delete it when done"
        )
    _rebuild(store, findings)


def _nothing_to_save(store: Store) -> StoreError:
    """An empty store must not take the place of a model that may still work."""
    return StoreError(
        f"{store.name} has no lesson left to save, and was not changed: restore a backup; "
        "without one, `hamsift export` may still save the model"
    )


def _last_settings(store: Store, remains: Remains, findings: Findings) -> Settings:
    with suppress(DamagedStoreError):
        if remains.state:
            return settings_of(store, remains.state)
    with suppress(StoreError):
        return checkpoint.load(remains.checkpoint or memoryview(b""))[0].settings
    findings.repairs.append("the settings were lost: set them again with `hamsift rebuild`")
    return Settings(per_user=any(lesson.user for lesson in remains.lessons()))


def _rebuild(store: Store, findings: Findings) -> None:
    findings.lessons = store.state().lessons
    with suppress(NewerModelError):
        rebuild(store, {})
        findings.repairs.append("rebuilt the index and the model")
