"""What a server's interfaces share: HTTP, spamd and the milter all ask and teach through it."""

from hamsift.backend.backend import Backend, FeedbackQueue, Queued

__all__ = ["Backend", "FeedbackQueue", "Queued"]
