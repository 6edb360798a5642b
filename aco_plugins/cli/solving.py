"""`aco solve`."""

import json
from collections.abc import Iterable
from pathlib import Path

from aco_plugins.errors import AcoError
from aco_plugins.plugins.resolve import setting_name
from aco_plugins.solving import Result, solve_with

MOST_SHOWN = 60


def solve_and_print(
    problem: str,
    instance: str,
    pairs: list[str],
    as_json: bool,
    plugins: list[Path],
    interpret: bool,
) -> None:
    settings = read_pairs(pairs)
    for name, given in (("problem", problem), ("instance", instance)):
        if settings.setdefault(name, given).lower() != given.lower():
            raise AcoError(f"{name} is given as both '{given}' and '{settings[name]}'. Keep one.")
    result = solve_with(settings, plugins, interpret)
    print(_as_json(result) if as_json else _as_text(result))


def read_pairs(pairs: Iterable[str]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise AcoError(f"'{pair}' is not NAME=VALUE, as in ants=50.")
        if setting_name(name) in settings:
            raise AcoError(f"{name} is given twice. Keep one.")
        settings[setting_name(name)] = value.strip()
    return settings


def _as_json(result: Result) -> str:
    fields = ("value", "solution", "evaluations", "iterations", "seconds", "settings")
    return json.dumps({name: getattr(result, name) for name in fields})


def _as_text(result: Result) -> str:
    shown = " ".join(map(str, result.solution[:MOST_SHOWN]))
    more = len(result.solution) - MOST_SHOWN
    settings = " ".join(f"{k}={v}" for k, v in result.settings.items() if v is not None)
    return (
        f"value     {result.value:.15g}\n"
        f"solution  {shown}{f' and {more:,} more' * (more > 0)}\n"
        f"search    {result.evaluations:,} evaluations in {result.seconds:.3g} s, "
        f"the best at {result.trace[-1, 0]:,.0f}\n"
        f"settings  {settings}"
    )
