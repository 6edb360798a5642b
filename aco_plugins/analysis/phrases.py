"""Numbers and lists as a report's sentences spell them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from aco_plugins.errors import in_prose


def number(value: Any, digits: int = 3) -> str:
    """A value for reading: a few significant digits, whole numbers in full, text as it is."""
    if value is None or value is pd.NA or value != value:
        return ""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float) or math.isinf(value):
        return str(value)
    if (value == int(value) or abs(value) >= 10 ** (digits - 1)) and abs(value) < 1e15:
        return f"{round(value):,}"
    return f"{value:.{digits}g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def point(values: Mapping[str, Any]) -> str:
    """Factors with their values, as in "alpha 1, beta 5"."""
    return ", ".join(
        f"{name} {number(value, 4)}" for name, value in values.items() if number(value)
    )


def listing(items: Iterable[Any], most: int = 8) -> str:
    """Items as in "a, b and c"."""
    return in_prose([number(item, 4) for item in items], most)
