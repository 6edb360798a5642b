"""Makes the costs of different instances comparable, without their optima."""

import numpy as np
import pandas as pd

from aco_plugins.tuning.ledger import Trial

STRETCH = 10  # how far a block's typical excess may be from the race's, before it is rescaled
MOST_EXCESS = 100  # times the typical one. A penalty such as 1e9 must not drown all else


def with_excess(trials: list[Trial], instances: int) -> pd.DataFrame:
    """Each run's `excess` over the best of its block, as a share of its instance's usual cost.

    It is blank for a run that failed. A block in which all failed says nothing, and is left out.
    """
    runs = pd.DataFrame(map(vars, trials))
    costs = runs["cost"].astype(float)
    usual = costs.abs().groupby(runs["block"] % instances).transform("median")
    best = costs.groupby(runs["block"]).transform("min")
    runs["excess"] = (costs - best) / usual.where(usual > 0, 1)
    return runs[best.notna()].reset_index(drop=True)


def with_scores(trials: list[Trial], instances: int) -> pd.DataFrame:
    """Each run's `score`, with a mean of 0 and a deviation of 1. Less is better.

    It is linear in a small excess and logarithmic in a large one, so that a model spends its
    effort on telling good settings apart. A run that failed scores as the worst.
    """
    runs = with_excess(trials, instances)
    behind = runs["excess"].where(runs["excess"] > 0)
    own = behind.groupby(runs["block"]).transform("median").fillna(1)
    typical = np.clip(np.nan_to_num(behind.median()), own / STRETCH, own * STRETCH)
    scores = np.log1p((runs["excess"] / typical).clip(upper=MOST_EXCESS))
    scores = scores.fillna(scores.max() or 1)
    return runs.assign(score=(scores - scores.mean()) / (scores.std(ddof=0) or 1))
