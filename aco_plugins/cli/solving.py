"""`aco solve`."""

import json
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aco_plugins.engine.driver import Watcher
from aco_plugins.errors import AcoError
from aco_plugins.files import write_text
from aco_plugins.plugins.resolve import setting_name
from aco_plugins.solving import Result, solve_with

MOST_SHOWN = 60
PICTURES = (".png", ".pdf", ".svg")
INTERRUPTED = 130


def solve_and_print(
    problem: str,
    instance: str,
    pairs: list[str],
    *,
    as_json: bool,
    out: Path | None,
    plot: Path | None,
    plugins: list[Path],
    interpret: bool,
) -> None:
    settings = read_pairs(pairs)
    for name, given in (("problem", problem), ("instance", instance)):
        if settings.setdefault(name, given).lower() != given.lower():
            raise AcoError(f"{name} is given as both '{given}' and '{settings[name]}'. Keep one.")
    _check_outputs(Path(instance), out, plot)
    with _progress() as (watch, interrupts):
        result = solve_with(settings, plugins, interpret, watch)
    print(_as_json(result) if as_json else _as_text(result), flush=True)
    if out:
        lines = [_as_json(result)] if out.suffix.lower() == ".json" else result.solution
        write_text(out, "".join(f"{line}\n" for line in lines))
    if plot:
        from aco_plugins.figures.solution import save_solution

        save_solution(plot, result.trace, result.evaluations, result.instance.draw, result.solution)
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
        print("\r\033[K" * shown, end="", file=sys.stderr)


def _as_json(result: Result) -> str:
    fields = ("value", "solution", "evaluations", "iterations", "seconds", "settings")
    return json.dumps({name: getattr(result, name) for name in fields})


def _as_text(result: Result) -> str:
    more = len(result.solution) - MOST_SHOWN
    lines = {
        "value": f"{result.value:.15g}",
        "greedy": _greedy(result),
        "solution": " ".join(map(str, result.solution[:MOST_SHOWN]))
        + f" and {more:,} more (--out saves all)" * (more > 0),
        "search": f"{result.evaluations:,} evaluations in {result.seconds:.3g} s, "
        f"the best at {result.trace[-1, 0]:,.0f}",
        "settings": " ".join(f"{k}={v}" for k, v in result.settings.items() if v is not None),
    }
    return "\n".join(f"{label:<10}{text}" for label, text in lines.items() if text is not None)


def _greedy(result: Result) -> str | None:
    greedy = result.instance.greedy()
    if greedy is None:
        return None
    if greedy == result.value or result.value == 0:
        return f"{greedy:.15g}"
    side = "above" if greedy > result.value else "below"
    return f"{greedy:.15g}, {100 * abs(greedy / result.value - 1):.3g}% {side} it"
