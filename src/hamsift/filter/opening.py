"""Opens the store at a location: making it, or migrating it, if need be."""

from contextlib import suppress

from msgspec import structs

from hamsift.errors import StoreError
from hamsift.model.settings import Settings
from hamsift.store import Location, Store, is_export, path_of, store_at
from hamsift.store.indexing import complete_index


def open_store(location: Location, create: Settings | None) -> Store:
    """A folder, an export or a URL. A missing store is made if `create` gives its settings."""
    if is_export(location):
        from hamsift.filter.exports import open_export

        return open_export(path_of(location))
    store = store_at(location)
    try:
        if create:
            store.create(structs.asdict(create))
        if not store.state().indexed:
            with suppress(StoreError):  # One that cannot be written to is read as it is.
                complete_index(store)
    except BaseException:
        store.close()
        raise
    return store
