"""`aco solve`."""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aco_plugins.cli.result import as_json, as_text, save
from aco_plugins.engine.settings import BUDGETS
from aco_plugins.engine.watchdog import Watcher
from aco_plugins.errors import AcoError, located
from aco_plugins.plugins.resolve import setting_name
from aco_plugins.solving import solve_with

PICTURES = (".png", ".pdf", ".svg")
INTERRUPTED = 130


def solve_and_print(
    problem: str,
    instance: str,
    pairs: list[str],
    *,
    saved: Path | None,
    json: bool,
    out: Path | None,
    plot: Path | None,
    plugins: list[Path],
    interpret: bool,
) -> None:
    typed = read_pairs(pairs)
    replaced = {*typed, *(() if typed.keys().isdisjoint(BUDGETS) else BUDGETS)}
    spare = {k: v for k, v in _read_settings(saved).items() if k not in replaced} if saved else {}
    settings = spare | typed
    for name, given in (("problem", problem), ("instance", instance)):
        if str(settings.setdefault(name, given)).lower() != given.lower():
            raise AcoError(f"{name} is given as both '{given}' and '{settings[name]}'. Keep one.")
    _check_outputs(Path(instance), out, plot)
    with _progress() as (watch, interrupts):
        result = solve_with(settings, plugins, interpret, watch, spare)
    if unread := sorted(spare.keys() - result.settings.keys() - {"instance"}):
        print(
            f"Nothing here reads these settings of {saved}: {', '.join(unread)}.", file=sys.stderr
        )
    print(as_json(result) if json else as_text(result), flush=True)
    if out:
        save(out, result)
    if plot:
        from aco_plugins.figures.solution import save_solution

        save_solution(plot, result, result.instance)
    if interrupts:
        print("Interrupted: this is the best so far.", file=sys.stderr)
        sys.exit(INTERRUPTED)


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


def _read_settings(file: Path) -> dict[str, Any]:
    from aco_plugins.study.file import by_name  # most calls need no YAML
    from aco_plugins.study.yaml_file import parse_yaml, read_text

    with located(file):
        settings = by_name(parse_yaml(read_text(file)), "it")
        if "program" in settings:
            raise AcoError("these are the settings of an external program, which a study runs.")
    return settings


def _check_outputs(instance: Path, out: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in PICTURES:
        raise AcoError(f"--plot must end in {', '.join(PICTURES)}.")
    for path in filter(None, (out, plot)):
        if path.exists() and (
            not path.is_file() or (instance.exists() and path.samefile(instance))
        ):
            raise AcoError(f"{path} is the instance, or not a plain file. Name another.")


@contextmanager
def _progress() -> Iterator[tuple[Watcher, list[int]]]:
    """A line of progress on a terminal. Once there is a solution, Ctrl-C ends the run with it."""
    interrupts: list[int] = []
    shown = sys.stderr.isatty()

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second one quits

    def watch(evaluations: int, best: float, seconds: float) -> bool:
        if not interrupts:
            signal.signal(signal.SIGINT, interrupt)
        if shown:
            line = f"{seconds:.1f} s  {evaluations:,} evaluations  best {best:.15g}"
            print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
        return bool(interrupts)

    try:
        yield watch, interrupts
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if shown:
            print("\r\033[K", end="", file=sys.stderr)
