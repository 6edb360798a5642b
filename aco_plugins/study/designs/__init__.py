"""Designs: which combinations of levels a study runs.

pydoe and scipy take a second to import, so only the designs that need them do.
"""

from typing import Any

from aco_plugins.errors import AcoError
from aco_plugins.settings import read_kind
from aco_plugins.study.designs.arrays import LatinSquare, PlackettBurman, Taguchi
from aco_plugins.study.designs.base import Design, Row
from aco_plugins.study.designs.fractional import FractionalFactorial
from aco_plugins.study.designs.simple import FullFactorial, InstancesByAlternatives, OneAtATime
from aco_plugins.study.designs.surfaces import BoxBehnken, CentralComposite, LatinHypercube

__all__ = ["DESIGNS", "Design", "Row", "read_design"]

DESIGNS: list[type[Design]] = [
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
]


def read_design(written: Any) -> Design:
    if isinstance(written, list):
        raise AcoError("give one design: its name, or a mapping with `kind`.")
    return read_kind(DESIGNS, written)
