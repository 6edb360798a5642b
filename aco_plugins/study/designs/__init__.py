"""Designs: which combinations of levels a study runs.

pydoe and scipy take a second to import, so only the designs that need them do.
"""

from aco_plugins.plugins.hooks import hookimpl
from aco_plugins.study.designs.arrays import LatinSquare, PlackettBurman, Taguchi
from aco_plugins.study.designs.base import Design, Row
from aco_plugins.study.designs.fractional import FractionalFactorial
from aco_plugins.study.designs.racing import Racing
from aco_plugins.study.designs.simple import FullFactorial, InstancesByAlternatives, OneAtATime
from aco_plugins.study.designs.surfaces import BoxBehnken, CentralComposite, LatinHypercube

__all__ = ["Design", "Racing", "Row"]


@hookimpl
def aco_designs() -> list[type[Design]]:
    return [
        FullFactorial,
        OneAtATime,
        InstancesByAlternatives,
        FractionalFactorial,
        PlackettBurman,
        LatinSquare,
        Taguchi,
        CentralComposite,
        BoxBehnken,
        LatinHypercube,
        Racing,
    ]
