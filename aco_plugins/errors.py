"""Errors that users can act on."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple

LONGEST_SHOWN = 80
READ_ONLY = "An instance's arrays cannot be changed: work on a `.copy()`."


class AcoError(ValueError):
    """Bad input or a misbehaving plugin. Commands print the message without a traceback."""


class Declined(AcoError):
    """A plugin cannot work in this combination."""


class Infeasible(AcoError):
    """A problem's check found that a solution breaks its rules."""


class RunsFailed(AcoError):
    """Runs that a result needs could not be made."""


class Uninformative(AcoError):
    """Valid data from which an analysis can learn nothing."""


class Failure(NamedTuple):
    """Why a run or an instance could not be made."""

    reason: str
    context: str = ""
    """Lines on what was being made, and where its log is."""
    seconds: float = 0.0

    def __str__(self) -> str:
        return self.reason + self.context


def shown(value: object) -> str:
    """A user's value as a message quotes it: cut short, with invisible characters named."""
    text = str(value)
    if len(text) > LONGEST_SHOWN:
        text = text[: LONGEST_SHOWN - 1] + "…"
    return "".join(c if c.isprintable() else f"<{character_name(c)}>" for c in text)


def quoted(names: Iterable[object], most: int = 12) -> str:
    """Names as in `'a', 'b' and 3 more`."""
    return in_prose([f"'{shown(name)}'" for name in names], most)


def in_prose(words: list[str], most: int) -> str:
    """Words as in `a, b and c`. Those past the limit are only counted."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def character_name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()


def unknown(what: str, name: object, known: Iterable[str]) -> AcoError:
    """The error for a name that is not among `known`, with the nearest one or else all."""
    choices = sorted(known)
    nearest = get_close_matches(shown(name).lower(), choices, n=1)
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
    return AcoError(f"unknown {what} '{shown(name)}'. {remedy}")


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
