"""What an analysis knows of a race, besides its runs."""

from typing import Any, NamedTuple


class Raced(NamedTuple):
    runs: int
    """Those that the budget paid for, failed ones too."""
    unseen: bool
    """Whether its winner was judged on instances that were held out."""
    ranges: dict[str, dict[str, Any]]
    """For each tuned factor's column, its `levels`, or its `low`, `high` and `scale`."""
    survivors: dict[str, dict[str, Any]]
    """The values of its best candidates, from the winner down."""
    importance: dict[str, float]
    leaders: list[tuple[int, str]]
    """After so many runs, the candidate that led."""
    path: list[tuple[str, str]]
    """Each candidate of the ablation, with what it changes."""
    failures: list[dict[str, Any]]
