"""The built-in problems."""

from aco_plugins.api import Problem, hookimpl
from aco_plugins.problems.knapsack.problem import KnapsackProblem
from aco_plugins.problems.set_cover.problem import SetCoverProblem


@hookimpl
def aco_problems() -> list[type[Problem]]:
    return [KnapsackProblem, SetCoverProblem]
