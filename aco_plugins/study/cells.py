"""Expands a study into cells, and cells into runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

from aco_plugins.errors import AcoError, located, unknown
from aco_plugins.fingerprint import digest
from aco_plugins.plugins.resolve import refuse_unread, setting_name
from aco_plugins.settings import UNSET
from aco_plugins.study.designs import Row
from aco_plugins.study.factors import Factor, Level
from aco_plugins.study.file import MOST_RUNS, Study, as_written
from aco_plugins.study.run_configs import RunConfig, RunConfigs

SEEDS = 2**31
BLANK = Level(None, {})


@dataclass(slots=True)
class Cell:
    levels: tuple[Any, ...]
    """A value for each factor, or None where this cell's runs do not depend on it."""
    config: RunConfig
    copies: int = 1
    """How often the design lists it, as it may a centre point."""


class Run(NamedTuple):
    cell: Cell
    replicate: int
    seed: int
    key: str
    """Equal only for runs that must give the same result."""
    request: str
    """Equal for runs that a study asks for in the same words, whatever the code's version."""


class Cells(NamedTuple):
    cells: list[Cell]
    read: set[str]
    """The settings that any cell reads."""


def expand(study: Study, configs: RunConfigs) -> Cells:
    """The study's distinct cells, all validated."""
    with located("design"):
        _refuse_too_many(study, study.design.least_rows(study.factors))
        rows = list(study.design.rows(study.factors, study.file.seed))
    cells: dict[tuple[Any, ...], Cell] = {}
    first_rows: dict[tuple[Any, ...], Row] = {}
    read: set[str] = set()
    acting: list[set[Any]] = [set() for _ in study.factors]
    for row in rows:
        config, values = configs.make(study.settings | settings_of(study.factors, row))
        read.update(values)
        levels = levels_of(study.factors, row, values)
        for labels, level, value in zip(acting, row, levels, strict=True):
            if value is not None:
                labels.add(level.label)
        # A race may well be won by another level's settings, and that is no mistake.
        winners = (level.label for level in row if level.inherited)
        alike = (config.identity, config.written, config.seed, *winners)
        if alike not in cells:
            cells[alike], first_rows[alike] = Cell(levels, config), row
        elif list(first_rows[alike]) == list(row):
            cells[alike].copies += 1
        else:
            _merge(cells[alike], levels)
    written = study.typed_settings()
    refuse_unread(sorted(written), read | {"program"}, study.registry)
    _refuse_repeats(study, acting, list(cells.values()))
    _refuse_too_many(study, sum(cell.copies for cell in cells.values()))
    if "seed" in written and study.file.replicates > 1:
        raise AcoError("a fixed `seed` makes all replicates alike. Use the top-level `seed`.")
    return Cells(list(cells.values()), read)


def cells_at(
    study: Study,
    configs: RunConfigs,
    points: Iterable[Mapping[str, Any]],
    optima: Mapping[str, float],
) -> list[Cell]:
    """The cells of any settings, and of named levels under their factors' names."""
    if not (cells := [_cell_at(study, configs, point) for point in points]):
        raise AcoError("there is nothing to run. Give a list of settings.")
    for cell in cells:
        optimum = optima.get(cell.config.instance.key, cell.config.optimum)
        cell.config = cell.config._replace(optimum=optimum)
    return cells


def _cell_at(study: Study, configs: RunConfigs, point: Mapping[str, Any]) -> Cell:
    named = {factor.name for factor in study.factors if factor.named or factor.within}
    given = {k if k in named else setting_name(k): v for k, v in as_written(point).items()}
    row = [_level_in(given, factor) for factor in study.factors]
    plain = {name: value for name, value in given.items() if name not in named}
    written = study.settings | settings_of(study.factors, row) | plain
    config, values = configs.make(written)
    # A setting of the study's own may be idle in this cell, as in a cell of its design.
    own = set(study.settings).union(*(factor.sets for factor in study.factors))
    refuse_unread(sorted(written.keys() - own), {*values, "program"}, study.registry)
    return Cell(levels_of(study.factors, row, values), config)


def _level_in(given: Mapping[str, Any], factor: Factor) -> Level:
    if not factor.named and factor.name in given:
        return factor.level(given[factor.name])
    if given.get(factor.name) is None:
        return BLANK
    levels = {level.label: level for level in factor.levels}
    if str(given[factor.name]) not in levels:
        raise unknown(f"level of {factor.name}", given[factor.name], levels)
    return levels[str(given[factor.name])]


def levels_of(factors: list[Factor], row: Row, values: Mapping[str, Any]) -> tuple[Any, ...]:
    """What a cell shows of each factor, given the `values` that it reads."""
    pairs = zip(factors, _chosen(factors, row), strict=True)
    return tuple(_label(factor, level, values) for factor, level in pairs)


def _chosen(factors: list[Factor], row: Row) -> Iterator[Level]:
    """The row, but blank for each factor inside a named level that the row does not have."""
    labels = {}
    for factor, level in zip(factors, row, strict=True):
        labels[factor.name] = level.label
        outside = factor.within and labels[factor.within[0]] != factor.within[1]
        yield BLANK if outside else level


def _label(factor: Factor, level: Level, values: Mapping[str, Any]) -> Any:
    """None says that the factor cannot act, so a setting that is left out needs another label."""
    if factor.named or (factor.within and level is BLANK):
        return level.label
    value = values.get(factor.setting)
    if value is None and factor.setting in level.settings and level.is_unset():
        return UNSET
    return f"{value:.15g}" if isinstance(value, float) and factor.can_be_unset else value


def runs_of(
    study: Study, cell: Cell, replicates: int, stream: str = "", first: int = 1
) -> Iterator[Run]:
    """A cell's runs, from the `first` replicate on. Another `stream` gives fresh seeds."""
    file, config = study.file, cell.config
    origin = digest(file.seed, stream, "" if file.seeds == "common" else config.seeding)
    contents = config.instance.contents, *filter(None, [config.inputs.data])
    request = digest(config.written, *contents, file.preset, file.exclusive)
    for replicate in range(first, first + replicates):
        seed = _scramble(int(origin[:8], 16) + replicate) if config.seed is None else config.seed
        yield Run(cell, replicate, seed, _key(config.identity, seed), _key(request, seed))


def distinct_cells(runs: list[Run]) -> tuple[list[Cell], list[int]]:
    """The cells of these runs, and the position of each run's among them."""
    cells = list({id(run.cell): run.cell for run in runs}.values())
    position = {id(cell): at for at, cell in enumerate(cells)}
    return cells, [position[id(run.cell)] for run in runs]


def _scramble(number: int) -> int:
    """A one-to-one mix of 31 bits, so that no two replicates of a cell share a seed."""
    number %= SEEDS
    for odd in (0x2C1B3C6D, 0x297A2D39, 0x45D9F3B1):
        number = (number ^ number >> 15) * odd % SEEDS
    return number


def _key(identity: str, seed: int) -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return "r" + blake2b(f"{identity} {seed}".encode(), digest_size=10).hexdigest()


def settings_of(factors: list[Factor], row: Row) -> dict[str, Any]:
    return {k: v for level in _chosen(factors, row) for k, v in level.settings.items()}


def _merge(cell: Cell, levels: tuple[Any, ...]) -> None:
    """Two points give the same runs, so the factors in which they differ do not matter there."""
    cell.levels = tuple(a if a == b else None for a, b in zip(cell.levels, levels, strict=True))


def _refuse_repeats(study: Study, acting: list[set[Any]], cells: list[Cell]) -> None:
    """`acting` has the labels that each factor took in the rows where it acts."""
    for at, factor in enumerate(study.factors):
        labels = [str(level.label) for level in factor.levels]
        distinct = {cell.levels[at] for cell in cells} - {None}
        if len(set(labels)) < len(labels) or len(distinct) < len(acting[at] - {None}):
            raise AcoError(
                f"factors: {factor.name}: two of its levels give the same runs "
                f"({', '.join(labels[:12])}). Remove the repeat."
            )


def _refuse_too_many(study: Study, points: int) -> None:
    if (runs := points * study.file.replicates) > MOST_RUNS:
        raise AcoError(
            f"it has {runs:,} runs, and the limit is {MOST_RUNS:,} a study. "
            "Use fewer levels or replicates, or a fractional design."
        )
