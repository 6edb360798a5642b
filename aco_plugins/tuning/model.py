"""A Gaussian process of how candidates score, fitted to the runs so far."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Kernel, Matern, WhiteKernel

from aco_plugins.engine.kernels import Floats
from aco_plugins.study.space import Space
from aco_plugins.tuning.ledger import Ledger
from aco_plugins.tuning.scores import with_scores
from aco_plugins.tuning.shares import features, shares_of

# The cost of a fit grows with the cube of its runs.
MOST_RUNS, MOST_RUNS_FOR_HYPERPARAMETERS = 1200, 200
EVALUATIONS = 4  # of the likelihood in one round: the next goes on from there
BOUNDS = (2e-3, 50)
NEAR, FAR = 1e-5, 1e9  # length scales at which any difference counts, and at which none does
NO_BLOCK = -1


class Model:
    """A score is a smooth function of the settings, plus three effects that are not smooth.

    One is the candidate's own, one is noise, and one is the block's: later blocks hold better
    rivals, so the same candidate scores worse in them.
    """

    def __init__(self, space: Space, ledger: Ledger) -> None:
        self.space, self.candidates = space, ledger.candidates
        runs = _thinned(with_scores(ledger.raced(), len(space.training)), MOST_RUNS)
        self.known: list[str] = list(runs["candidate"].unique())
        """The candidates whose runs it was fitted to."""
        inputs = self._inputs(self.shares(runs["candidate"]), runs["block"].to_numpy())
        prior = _kernel(inputs.shape[1] - 1)
        start = prior.clone_with_theta(np.array(ledger.hyperparameters or prior.theta))
        few = _thinned(runs.reset_index(drop=True), MOST_RUNS_FOR_HYPERPARAMETERS)
        fit = GaussianProcessRegressor(start, optimizer=partial(_most_probable, prior.theta))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            kernel = fit.fit(inputs[few.index], few["score"]).kernel_
        self.hyperparameters: list[float] = kernel.theta.tolist()
        self.noise: float = kernel.k2.k2.noise_level
        self._of_blocks: float = kernel.k2.k1.k1.constant_value
        self._process = GaussianProcessRegressor(kernel, optimizer=None).fit(inputs, runs["score"])

    def shares(self, names: Any) -> Floats:
        return shares_of(self.space, (self.candidates[name] for name in names))

    def mean(self, shares: Floats) -> Floats:
        """The expected scores. Less is better."""
        return self._process.predict(self._inputs(shares))

    def spread(self, shares: Floats) -> tuple[Floats, Floats]:
        """The expected scores and their standard errors."""
        mean, deviation = self._process.predict(self._inputs(shares), return_std=True)
        return mean, np.sqrt(np.maximum(deviation**2 - self._of_blocks - self.noise, 0))

    def joint(self, shares: Floats) -> tuple[Floats, Floats]:
        """The expected scores and the covariance of their errors."""
        mean, covariance = self._process.predict(self._inputs(shares), return_cov=True)
        return mean, covariance - self._of_blocks - self.noise * np.eye(len(shares))

    def ranked(self, names: list[str]) -> list[str]:
        """From the best down."""
        return [names[at] for at in np.argsort(self.mean(self.shares(names)), kind="stable")]

    def _inputs(self, shares: Floats, blocks: Any = NO_BLOCK) -> Floats:
        return np.column_stack([features(self.space, shares), np.broadcast_to(blocks, len(shares))])


def _kernel(columns: int) -> Kernel:
    """Its last input is the block. Its values are the centres of the hyperparameters' priors."""
    smooth = Matern([1.0] * columns + [FAR], [BOUNDS] * columns + [(FAR, FAR)], nu=2.5)
    same_candidate = RBF([NEAR] * columns + [FAR], "fixed")
    same_block = RBF([FAR] * columns + [NEAR], "fixed")
    lasting = ConstantKernel(1.0, BOUNDS) * smooth + ConstantKernel(0.03, BOUNDS) * same_candidate
    return lasting + (ConstantKernel(0.3, BOUNDS) * same_block + WhiteKernel(0.1, BOUNDS))


def _most_probable(
    centre: Floats, objective: Callable[..., Any], start: Floats, bounds: Floats
) -> tuple[Floats, float]:
    """With a log-normal prior, since a few dozen runs cannot settle so many length scales."""

    def penalised(theta: Floats) -> tuple[float, Floats]:
        value, gradient = objective(theta)
        return value + np.sum((theta - centre) ** 2) / 2, gradient + theta - centre

    options = {"maxfun": EVALUATIONS}
    found = optimize.minimize(penalised, start, jac=True, bounds=bounds, options=options)
    return found.x, found.fun


def _thinned(runs: pd.DataFrame, most: int) -> pd.DataFrame:
    """The latest half of so many runs, and an even sample of those before."""
    if len(runs) <= most:
        return runs
    latest = len(runs) - most // 2
    earlier = np.random.default_rng(len(runs)).choice(latest, most // 2, replace=False)
    return runs.iloc[[*np.sort(earlier), *range(latest, len(runs))]]
