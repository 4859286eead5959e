"""Classifies for a mail server, where no failure of ours may hold up the mail."""

import logging

from hamsift import Verdict
from hamsift.backend import Backend
from hamsift.errors import HamsiftError

log = logging.getLogger(__name__)


async def judge(backend: Backend, mail: bytes, user: str | None = None) -> Verdict | None:
    """The verdict, or None if there can be none."""
    try:
        return await backend.sized(len(mail), backend.classify, mail, user)
    except Exception as error:
        unexpected = not isinstance(error, HamsiftError)
        log.warning("a mail passed unchecked: %s", error, exc_info=unexpected)
        return None
