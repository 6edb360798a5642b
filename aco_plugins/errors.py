"""Errors that users can act on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class AcoError(ValueError):
    """Bad input or a misbehaving plugin. Commands print the message without a traceback."""


class Declined(AcoError):
    """A plugin cannot work in this combination."""


class Uninformative(AcoError):
    """Valid data from which an analysis can learn nothing."""


def unknown(what: str, name: object, known: Iterable[str]) -> AcoError:
    """The error for a name that is not among `known`, with the nearest one or else all."""
    choices = sorted(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
    return AcoError(f"unknown {what} '{name}'. {remedy}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any `AcoError` or file error raised inside."""
    try:
        yield
    except AcoError as error:
        raise AcoError(f"{place}: {error}") from error.__cause__
    except OSError as error:
        raise AcoError(f"{place}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise AcoError(f"{place}: this is not UTF-8 text. Save it as UTF-8.") from None
