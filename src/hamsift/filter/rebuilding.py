"""Replays the lessons and publishes the result; or just publishes the model as it stands.

None of this holds up a lesson, even in the same process.
"""

from collections.abc import Callable
from contextlib import suppress

from hamsift.errors import InputError, StoreError
from hamsift.filter.follower import Follower
from hamsift.filter.publishing import NewerModelError, change_settings, exclusively, publish
from hamsift.filter.replay import USERS_HAVE_LESSONS, Users, replay, replay_layers
from hamsift.filter.replica import Replica
from hamsift.model.model import Model
from hamsift.model.settings import Options
from hamsift.plumbing.logs import warn
from hamsift.store import Store
from hamsift.store.protocol import LockedError


def rebuild(store: Store, options: Options) -> Follower:
    """Of every layer. The store keeps the options."""
    with exclusively(store):
        follower = replay(store, options)
        change_settings(store, options)
        if not follower.catch_up(store):
            follower = replay(store, {})
        if follower.model.users and not follower.model.settings.per_user:
            change_settings(store, {"per_user": True})  # One was taught just before the change.
            raise InputError(USERS_HAVE_LESSONS)
        publish(store, follower)
        return follower


def rebuild_layers(
    replica: Replica, due: Callable[[Model], Users], seconds: float | None = None
) -> None:
    """Of those that are due, if any. The others stay exactly as they are."""
    with suppress(NewerModelError):
        while due(replica.follower.model):
            base = replica.snapshot()
            with exclusively(replica.store, seconds):
                # Whoever held the lock may have done this work.
                if not (base.catch_up(replica.store) and (users := due(base.model))):
                    continue
                follower = replay_layers(replica.store, base, users)
                try:
                    publish(replica.store, follower)
                except StoreError as error:
                    warn(f"the model was rebuilt for this process alone: {error}")
            replica.take_over(follower)
            break


def write_checkpoint(replica: Replica) -> None:
    """Unless there is nothing new, or that is someone else's work."""
    copy = replica.snapshot()
    with suppress(LockedError, NewerModelError), exclusively(replica.store, 0):
        if copy.catch_up(replica.store) and copy.number > copy.state.checkpoint_number:
            publish(replica.store, copy)
