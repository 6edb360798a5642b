from typing import Any, NamedTuple

from pydantic import field_validator

from aco_plugins.api import Offer, Random, Selection, Setup, Trails, compiled, kernel
from aco_plugins.selection.tournament_index import Ranking, rank, worth_ranking
from aco_plugins.settings import from_percent, number_or_text

MOST_DRAWS = 100_000_000


class Tournament(Selection):
    """The highest τ^α·η^β wins among a few candidates drawn at random, with replacement."""

    name = "tournament"

    tournament_size: int | str = "5%"
    """A count such as 20, or a percentage of the pool or list such as 5% (at least one)."""

    @field_validator("tournament_size", mode="before")
    @classmethod
    def _count_or_percent(cls, size: Any) -> int | str:
        if isinstance(size, str):
            size = number_or_text(size.strip())
        if isinstance(size, str) and isinstance(share := from_percent(size), float):
            if 0 < share <= 10:
                return f"{100 * share:.12g}%"
        elif isinstance(size, int | float) and 1 <= size <= MOST_DRAWS and size == int(size):
            return size  # type: ignore[return-value]
        raise ValueError(f"expected a count from 1 to {MOST_DRAWS:,} or a percentage up to 1000%")

    def state(self) -> "Contest":
        if isinstance(self.tournament_size, int):
            return Contest(self.tournament_size, 0.0)
        return Contest(0, float(self.tournament_size[:-1]))

    def index(self, trails: Trails, ants: int) -> Ranking | None:
        draws = self.state().draws(trails.size())
        return rank(trails, draws) if worth_ranking(trails.size(), draws, ants) else None

    def idle_settings(self, setup: Setup) -> dict[str, str]:
        if setup.engine.beta == 0 < setup.engine.alpha:
            return {"alpha": "at beta 0 a tournament sees only the order of the pheromone"}
        return {}


@compiled
class Contest(NamedTuple):
    fixed: int
    percent: float

    def draws(self, candidates: int) -> int:
        return max(1, self.fixed + _round(self.percent * candidates / 100))

    def choose(self, offer: Offer, rng: Random) -> int:
        # Of equals the first drawn stays, and each is as likely to come first.
        winner = rng.below(offer.size())
        best = offer.score(winner)
        for _ in range(self.draws(offer.full_size()) - 1):
            rival = rng.below(offer.size())
            score = offer.score(rival)
            if score > best:
                winner, best = rival, score
        return winner


@kernel
def _round(number: float) -> int:
    """Halves go up, where `round` would send them to the even side."""
    return int(number + 0.5)
