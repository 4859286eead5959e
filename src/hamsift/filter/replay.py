"""Makes a model, or some of its layers, from nothing but the surviving lessons."""

from collections.abc import Collection, Iterator

from hamsift.errors import InputError, UnavailableError
from hamsift.filter.follower import Follower, settings_of
from hamsift.model.model import Model
from hamsift.model.order import Order
from hamsift.model.settings import Options, Settings
from hamsift.store import Entry, Lesson, Store
from hamsift.store.entries import lasts, taught_by
from hamsift.store.scanning import Losses, entries

ATTEMPTS = 5
USERS_HAVE_LESSONS = "some lessons belong to users: forget those before turning that off"

Users = Collection[str | None]
"""Layers, by their users. None names the shared one."""


def replay(store: Store, options: Options) -> Follower:
    """The whole model, under the store's settings as these options change them."""
    for _ in range(ATTEMPTS):
        state = store.state()
        stored = settings_of(store, state)
        empty = Follower(Model(stored.with_options(**options)), state.head, state)
        if follower := _replayed(store, empty, None, stored):
            return follower
    raise UnavailableError("lessons keep changing under the rebuild: try at a quieter time")


def replay_layers(store: Store, base: Follower, users: Users) -> Follower:
    """All other layers stay exactly as they are in `base`, which is used up."""
    base.model = base.model.without(users)
    return _replayed(store, base, users, base.model.settings) or replay(store, {})


def _replayed(
    store: Store, follower: Follower, users: Users | None, stored: Settings
) -> Follower | None:
    """None if the log changed meanwhile in a way that the new model cannot follow."""
    head, model, learned = follower.number, follower.model, set()

    def is_wanted(lesson: Lesson) -> bool:
        return lesson.number <= head and (users is None or lesson.user in users)

    order = Order(model.kind)
    for lesson in filter(is_wanted, _candidates(store, users)):
        _refuse_to_strand(lesson, stored, model.settings)
        order.add(lesson.number, lesson.user, lesson.label == "spam")
    for lesson in filter(lasts, store.fetch(order.numbers())):
        learned.add(lesson.number)
        follower.take_in([lesson], head)
    for user in order.users:
        model.layer(user).history.stepless = 0  # They are mixed already, as far as they can be.
    follower.is_published = False
    # A lesson that was forgotten before the replay reached it leaves nothing to take back.
    followed = follower.catch_up(store, lambda old: is_wanted(old) and old.number not in learned)
    return follower if followed else None


def _candidates(store: Store, users: Users | None) -> Iterator[Lesson]:
    """The lessons of these layers, in log order, and perhaps others."""
    found: Iterator[Entry]
    if users is None or None in users:
        losses, found = Losses(store, store.missing()), entries(store)
    else:
        _, numbers = store.look_up([taught_by(user) for user in users if user])
        losses, found = Losses(store), store.fetch(sorted(set().union(*numbers.values())))
    yield from losses.lessons_among(found)
    losses.refuse_if_most()
    losses.warn()


def _refuse_to_strand(lesson: Lesson, old: Settings, new: Settings) -> None:
    """New settings must leave every lesson usable."""
    if lesson.user is not None and old.per_user and not new.per_user:
        raise InputError(USERS_HAVE_LESSONS)
    if lesson.features and lesson.features.scheme.tokenizer == old.tokenizer != new.tokenizer:
        raise InputError("some lessons have no text left, so the tokenizer cannot be changed")
