"""Validates the space of a race before anything runs, by trying each level and each end."""

import json
from typing import Any, NamedTuple

import numpy as np

from aco_plugins.errors import AcoError, Declined, located, shown
from aco_plugins.plugins.resolve import refuse_unread
from aco_plugins.study.cases import Case
from aco_plugins.study.cells import Cell
from aco_plugins.study.designs import Racing
from aco_plugins.study.parameters import Parameter
from aco_plugins.study.space import Candidate, Space

TRIES = 1000  # at finding a combination in which a value acts


class Survey(NamedTuple):
    space: Space
    starts: dict[str, Candidate]
    """With a value for every parameter."""
    usual: Candidate
    """One that can be run: the nearest to the defaults, if that can."""
    cells: list[Cell]
    """Between them they use every instance, and every level that can be run."""
    read: set[str]
    """The settings that they read."""
    unusable: list[str]
    """A sentence for each value that will never be proposed."""


def survey(space: Space, design: Racing) -> Survey:
    """It also leaves each instance only once in the space's lists."""
    witnesses, unusable, declined = _witnesses(space)
    usual = space.completed({})
    usual = space.acting(usual) if space.can_run(usual) else witnesses[0]
    space.training, seen = _distinct(space, space.training, usual)
    with located("held_out"):
        space.held_out, unseen = _distinct(space, space.held_out, usual)
        typed = {name for case in space.held_out for name in case.settings}
        trained = {name for case in space.training for name in case.settings}
        refuse_unread(sorted(typed - trained), _read_by(unseen), space.study.registry)
        _refuse_overlap(seen, unseen)
    kinds = {case.kind: case for case in space.held_out + space.kinds}.values()
    cells = [space.cell(witness, case) for witness in witnesses for case in kinds] + seen + unseen
    read = _read_by(cells)
    refuse_unread(sorted(space.study.typed_settings() - declined), read, space.study.registry)
    starts = {}
    for name, given in design.start.items():
        with located(f"design: start: {name}"):
            starts[name] = space.completed(space.read(given))
            space.acting(starts[name])
    return Survey(space, starts, usual, cells, read, unusable)


def _witnesses(space: Space) -> tuple[list[Candidate], list[str], set[str]]:
    """Candidates that use every value that can be used, and why the others cannot.

    The last is the settings of the levels that are always declined, which nothing need read.
    """
    witnesses: list[Candidate] = []
    unusable, declined, refusal = [], set[str](), None
    for parameter in space.parameters:
        for value in parameter.extremes():
            if any(parameter.name in each and each[parameter.name] == value for each in witnesses):
                continue
            place = f"{parameter.name} {shown(value)}"
            try:
                witness = _witness(space, parameter, value)
            except Declined as error:
                refusal = error
                unusable.append(f"{place} is never proposed: {error}")
                inner = (f for f in space.tuned if f.within == (parameter.name, value))
                declined.update(parameter.level(value).settings, *(f.sets for f in inner))
            else:
                witnesses.append(witness)
        if not any(parameter.name in each for each in witnesses):
            unusable.append(f"{parameter.name} acts in no combination, so it is not tuned.")
    if refusal and not witnesses:
        raise refusal
    return witnesses, unusable, declined


def _witness(space: Space, parameter: Parameter, value: Any) -> Candidate:
    """A candidate in which this value acts, or failing that one in which it does not."""
    idle, errors = None, []
    for shares in np.random.default_rng(0).random((TRIES, len(space.parameters))):
        draft = space.draft(shares) | {parameter.name: value}
        try:
            idle = space.acting(draft)
        except AcoError as error:
            errors.append((error, draft))
        else:
            if parameter.name in idle:
                return idle
    for fault, draft in errors:
        del draft[parameter.name]
        if not isinstance(fault, Declined) and space.can_run(draft):  # so the value is to blame
            raise fault
    if idle is None:
        raise next((fault for fault, _ in errors if isinstance(fault, Declined)), errors[0][0])
    return idle


def _distinct(space: Space, cases: list[Case], usual: Candidate) -> tuple[list[Case], list[Cell]]:
    cells = (space.cell(usual, case) for case in cases)
    kept = {cell.config.identity: (case, cell) for case, cell in zip(cases, cells, strict=True)}
    return [case for case, _ in kept.values()], [cell for _, cell in kept.values()]


def _refuse_overlap(seen: list[Cell], unseen: list[Cell]) -> None:
    trained = {cell.config.instance.key for cell in seen}
    for instance in (cell.config.instance for cell in unseen):
        if instance.key in trained:
            number = instance.settings.get("instance_seed")
            name = instance.file or ("it" if number is None else f"instance_seed {number}")
            raise AcoError(f"{name} is a training instance too. Hold out only unseen ones.")


def _read_by(cells: list[Cell]) -> set[str]:
    return {"program", "optimum"}.union(*(json.loads(cell.config.settings) for cell in cells))
