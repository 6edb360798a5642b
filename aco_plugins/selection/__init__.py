"""The built-in selection rules."""

from aco_plugins.api import Selection, hookimpl
from aco_plugins.selection.pseudo_random import PseudoRandom
from aco_plugins.selection.roulette import Roulette
from aco_plugins.selection.tournament import Tournament
from aco_plugins.selection.uniform import Uniform


@hookimpl
def aco_selections() -> list[type[Selection]]:
    return [Roulette, Tournament, PseudoRandom, Uniform]
