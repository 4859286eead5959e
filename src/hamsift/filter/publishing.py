"""Makes a model the store's checkpoint, and loads the one that is."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from hamsift.errors import ConflictError, StoreError, UnavailableError
from hamsift.filter.follower import Follower, settings_of
from hamsift.filter.replay import replay
from hamsift.model import checkpoint
from hamsift.model.settings import Options
from hamsift.store import State, Store, protocol
from hamsift.store.entries import SettingsChange
from hamsift.store.protocol import CheckpointInfo, Edit, new_id


class NewerModelError(ConflictError):
    """A later hamsift wrote the checkpoint, so this one must leave it alone."""


def is_newer(state: State) -> bool:
    return state.checkpoint is not None and checkpoint.is_newer(state.checkpoint.versions)


@contextmanager
def exclusively(store: Store, seconds: float | None = None) -> Iterator[None]:
    """The right to publish. Without `seconds`, it waits as long as any lock is waited for."""
    with store.locked(protocol.LOCK_SECONDS if seconds is None else seconds):
        if is_newer(store.state()):
            raise NewerModelError(f"a newer hamsift has made the model of {store.name}: upgrade")
        yield


def publish(store: Store, follower: Follower) -> None:
    """Within `exclusively`."""
    build = follower.state.build if follower.is_published else new_id()
    info = CheckpointInfo(follower.number, build, checkpoint.VERSIONS)
    pieces = checkpoint.dump(follower.model, follower.number)
    if not follower.is_sound():  # Asked after the copy is made, so that no damage can slip in.
        raise checkpoint.UnusableCheckpointError(f"the checkpoint of {store.name} is damaged")
    if (state := store.save_checkpoint(follower.state, info, pieces)) is None:
        raise UnavailableError(f"{store.name} was replaced meanwhile: try again")
    follower.state, follower.is_published = state, True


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
            stack.enter_context(exclusively(store))
        except StoreError:
            return replay(store, {})
        if follower := Follower.load(store):  # Whoever held the lock has made one.
            return follower
        follower = replay(store, {})
        with suppress(StoreError):
            publish(store, follower)
        return follower
