"""Finds the damage in a store, and saves all that can be saved."""

from collections import Counter
from contextlib import closing, suppress

from msgspec import Struct, structs

from hamsift.errors import StoreError
from hamsift.filter import publishing
from hamsift.filter.follower import Follower, settings_of
from hamsift.filter.opening import open_store
from hamsift.model import checkpoint
from hamsift.model.settings import Settings
from hamsift.plumbing.batches import batched
from hamsift.store import Lesson, Location, Store, is_redis, path_of, store_at
from hamsift.store.entries import Retraction, lasts
from hamsift.store.indexing import NAMES_AT_ONCE, Survey
from hamsift.store.protocol import Contents, DamagedStoreError, Edit, Erasure, Remains
from hamsift.store.scanning import entries


class Findings(Struct):
    lessons: int = 0
    """How many can be read."""
    damage: list[str] = []
    repairs: list[str] = []


def check(location: Location, *, repair: bool = False) -> Findings:
    """Without `repair` it changes nothing. The store may be in use meanwhile."""
    if not is_redis(location) and path_of(location).is_file():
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
    survey = Survey(store)
    unindexed = list(survey.unindexed())
    stray, losses = survey.stray(), survey.losses
    lost = {number for _, number in stray}.difference(losses.damaged)
    losses.missing = store.missing() if state.indexed else len(lost)
    findings = Findings(losses.readable)
    if losses:
        findings.damage.append(f"the log has {losses}")
    if unindexed and state.indexed:
        findings.damage.append(f"the index lacks {len(unindexed):,} names")
    if not losses and (fault := _fault_of_model(store)):
        findings.damage.append(fault)
    if repair and findings.damage:
        for some in batched(unindexed, NAMES_AT_ONCE):
            store.reindex(some, [])
        for some in batched(stray, NAMES_AT_ONCE):
            store.reindex([], some)
        _erase(store, losses.damaged)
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
        (entry.user, entry.label)
        for entry in entries(store)
        if isinstance(entry, Lesson) and lasts(entry) and entry.copy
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


def _erase(store: Store, numbers: list[int]) -> None:
    erased = [Erasure(number, (), None) for number in numbers]
    while erased and not store.commit(Edit(store.state(), erased=erased, appended=[Retraction()])):
        pass


def _salvage(store: Store, findings: Findings) -> None:
    with store.remains() as remains:
        settings = _last_settings(store, remains, findings)
        contents = Contents(
            structs.asdict(settings), remains.head, remains.lessons(), remains.positions
        )
        contents.token = remains.token
        store.replace(contents, overwrite=True)
    findings.lessons = store.state().lessons
    expected = f" of {remains.state.lessons:,}" if remains.state and remains.state.indexed else ""
    findings.repairs.append(f"saved {findings.lessons:,}{expected} lessons into a new log")
    if remains.kept_at:
        findings.repairs.append(
            f"moved the damaged log to {remains.kept_at}: it holds text, so delete it when done"
        )
    _rebuild(store, findings)


def _last_settings(store: Store, remains: Remains, findings: Findings) -> Settings:
    with suppress(StoreError):
        if remains.state:
            return settings_of(store, remains.state)
    with suppress(StoreError):
        return checkpoint.load(remains.model or memoryview(b""))[0].settings
    findings.repairs.append("the settings were lost: set them again with `hamsift rebuild`")
    return Settings(per_user=any(lesson.user for lesson in remains.lessons()))


def _rebuild(store: Store, findings: Findings) -> None:
    if not publishing.is_newer(store.state()):
        publishing.rebuilt(store, {})
        findings.repairs.append("rebuilt the index and the model")
