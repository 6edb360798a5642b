from aco_extras.epsilon_greedy import EpsilonGreedy
from aco_extras.hypercube import Hypercube
from aco_extras.qap import QuadraticAssignment
from aco_plugins.api import Problem, Selection, Update, hookimpl


@hookimpl
def aco_problems() -> list[type[Problem]]:
    return [QuadraticAssignment]


@hookimpl
def aco_selections() -> list[type[Selection]]:
    return [EpsilonGreedy]


@hookimpl
def aco_updates() -> list[type[Update]]:
    return [Hypercube]
