"""Writes a store's checkpoints: of the model as it stands, or of one that is learned again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from hamsift.errors import ConflictError, StoreError, UnavailableError
from hamsift.filter.follower import Follower, settings_of
from hamsift.filter.replay import replay
from hamsift.model import checkpoint
from hamsift.model.settings import Options
from hamsift.store import State, Store
from hamsift.store.entries import SettingsChange
from hamsift.store.protocol import Checkpoint, Edit, new_id

ATTEMPTS = 5
LOCK_SECONDS = 60


def is_newer(state: State) -> bool:
    """Whether a later hamsift wrote the checkpoint. This one must then leave it alone."""
    return state.checkpoint is not None and checkpoint.is_newer(state.checkpoint.versions)


@contextmanager
def exclusively(store: Store, seconds: float) -> Iterator[None]:
    """The right to publish a checkpoint."""
    with store.locked(seconds) as held:
        if not held:
            raise UnavailableError(f"another process is rebuilding {store.name}: try again")
        if is_newer(store.state()):
            raise ConflictError(f"a newer hamsift has made the model of {store.name}: upgrade")
        yield


def publish(store: Store, follower: Follower) -> None:
    """Makes this model the store's checkpoint, within `exclusively`."""
    basis = follower.state
    build = basis.lineage[1] if follower.is_published else new_id()
    described = Checkpoint(follower.number, build, checkpoint.VERSIONS)
    model = checkpoint.dump(follower.model, follower.number)
    if not follower.is_sound():  # Asked after the copy is made, so that no damage can slip in.
        raise checkpoint.UnusableCheckpointError(f"the checkpoint of {store.name} is damaged")
    if (state := store.save_checkpoint(basis, described, model)) is None:
        raise UnavailableError(f"{store.name} was replaced meanwhile: try again")
    follower.state, follower.is_published = state, True


def rebuilt(store: Store, options: Options) -> Follower:
    """Learns the model again, and publishes it with the new settings."""
    with exclusively(store, LOCK_SECONDS):
        follower = retried(lambda: replay(store, options))
        change_settings(store, options)
        if not follower.catch_up(store):
            follower = retried(lambda: replay(store, {}))
        publish(store, follower)
        return follower


def change_settings(store: Store, options: Options) -> None:
    """Appends the values that these options change, if there are any."""
    while True:
        state = store.state()
        settings = settings_of(store, state)
        values = settings.changes_to(settings.with_options(**options))
        if not values or store.commit(Edit(state, appended=[SettingsChange(values)])):
            return


def loaded(store: Store) -> Follower:
    """The store's model. If its checkpoint is of no use, a new one is made.

    A store that is full, read-only, locked or of a newer version can still be read.
    """
    if follower := Follower.load(store):
        return follower
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusively(store, LOCK_SECONDS))
        except StoreError:
            return retried(lambda: replay(store, {}))
        if follower := Follower.load(store):  # Whoever held the lock has made one.
            return follower
        follower = retried(lambda: replay(store, {}))
        with suppress(StoreError):
            publish(store, follower)
        return follower


def retried(make: Callable[[], Follower | None]) -> Follower:
    for _ in range(ATTEMPTS):
        if follower := make():
            return follower
    raise UnavailableError("lessons keep changing under the rebuild: try at a quieter time")
