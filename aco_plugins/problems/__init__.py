"""The built-in problems."""

from aco_plugins.api import Problem, hookimpl
from aco_plugins.problems.epistasis.problem import Epistasis
from aco_plugins.problems.knapsack.problem import KnapsackProblem
from aco_plugins.problems.location.problems import FixedChargeProblem, PCenter, PMedian
from aco_plugins.problems.multi_knapsack.problem import MultiKnapsackProblem
from aco_plugins.problems.set_cover.problem import SetCoverProblem
from aco_plugins.problems.tsp.problem import TspProblem


@hookimpl
def aco_problems() -> list[type[Problem]]:
    return [
        KnapsackProblem,
        MultiKnapsackProblem,
        SetCoverProblem,
        TspProblem,
        PMedian,
        PCenter,
        FixedChargeProblem,
        Epistasis,
    ]
