"""Keeps a second writer out of a results folder."""

from filelock import BaseFileLock, FileLock, Timeout

from aco_plugins.errors import AcoError, located
from aco_plugins.store.layout import LOCK


def claim_results() -> BaseFileLock:
    """A lock that is held while it is referenced. The system frees it after any kill."""
    with located(LOCK):
        LOCK.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(LOCK.absolute(), thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise AcoError(
                "another snakemake or `aco clean` is already running in this folder. Wait for it."
            ) from None
    return lock
