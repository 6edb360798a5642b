"""Racing beside irace and Optuna. All three call the same engine, and start from its defaults.

--work keeps each tuner's winners, so that an interrupted benchmark goes on where it stopped.
After changing a tuner, delete its files there.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, cached_property, partial
from importlib.util import find_spec
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from common import BIN, OPTIONS, Unavailable, header, load, main, option, optional, row, timed
from ruamel.yaml import YAML
from scipy import stats

import aco_plugins as aco
from aco_plugins.engine.driver import run
from aco_plugins.files import write_json
from aco_plugins.plugins.registry import load_registry
from aco_plugins.plugins.resolve import resolve

SCENARIOS = Path(__file__).with_name("scenarios")
NAMES = ("tours", "knapsacks", "covers")
BUDGETS = (150, 300, 600)
IRACE_BUDGETS = (600, 1200)
TEST_SEEDS = (1, 2, 3)
CHOICES = ("update", "selection")
Settings = dict[str, Any]
Winners = dict[int, Settings]
"""By budget."""


class Scenario:
    """A study file, with the conditions and defaults that the peers must be told."""

    def __init__(self, name: str) -> None:
        self.name, self.study = name, YAML(typ="safe").load(SCENARIOS / f"{name}.yaml")
        self.fixed, self.space = self.study["settings"], dict(self.study["factors"])
        ranges = self.space.pop("instance_seed"), self.study["held_out"]["instance_seed"]
        self.train, self.test = (range(each["low"], each["high"] + 1) for each in ranges)
        self.problem = self.fixed["problem"]
        usual = resolve(self.fixed, load_registry())
        self.sign = -1 if usual.setup.problem.maximise else 1
        self.size = {k: v for k, v in self.fixed.items() if k in vars(usual.source.maker)}
        self.defaults = {k: v for k, v in usual.settings.items() if k in self.space}

    @cached_property
    def reading(self) -> dict[tuple[str, ...], Settings]:
        """For each update and selection, the settings that they read."""
        pairs = product(*(self.space[choice] for choice in CHOICES))
        written = {pair: self.fixed | dict(zip(CHOICES, pair, strict=True)) for pair in pairs}
        return {pair: resolve(each, load_registry()).settings for pair, each in written.items()}

    def condition(self, name: str) -> tuple[str, list[str]] | None:
        for at, choice in enumerate(CHOICES):
            levels = sorted({pair[at] for pair, read in self.reading.items() if name in read})
            if len(levels) < len(self.space[choice]):
                return choice, levels
        return None

    def is_integer(self, name: str) -> bool:
        return any(type(read.get(name)) is int for read in self.reading.values())

    def instance(self, number: int) -> Any:
        return load(self.problem, "random", instance_seed=number, **self.size)

    def best_known(self, number: int) -> float:
        return _best_known(self, number)

    def gap(self, settings: Settings, number: int, seed: int) -> float:
        """In percent."""
        fixed = {k: v for k, v in self.fixed.items() if k not in self.size}
        written = fixed | settings | {"instance": self.instance(number), "seed": seed}
        value = run(resolve(written, load_registry()).setup, written["instance"]).value
        return 100 * self.sign * (value / self.best_known(number) - 1)

    def test_gap(self, settings: Settings) -> float:
        return float(
            np.mean([self.gap(settings, *each) for each in product(self.test, TEST_SEEDS)])
        )


@cache
def _best_known(scenario: Scenario, number: int) -> float:
    def solve() -> float:
        return aco.solve(scenario.problem, scenario.instance(number), seconds=1).value

    return kept(f"{scenario.name}-instance-{number}", solve)


def kept(name: str, make: Callable[[], Any]) -> Any:
    file = option("work") / f"{name}.json"
    if not file.exists():
        write_json(file, make())
    return json.loads(file.read_text())


def racing(scenario: Scenario, seed: int) -> Winners:
    winners = {}
    with tempfile.TemporaryDirectory() as folder:
        for runs in BUDGETS:
            # The benchmark judges every tuner's winner itself, so the study's verdict is least.
            design = {"kind": "racing", "runs": runs, "detail_runs": 0}
            brief = {"held_out": {"instance_seed": 999}, "replicates": 1, "analyses": {}}
            study = scenario.study | brief | {"seed": seed, "design": design}
            best = aco.run_study(study, name="race", folder=folder, cores=1).best
            winners[runs] = {name: best[name] for name in best if name in scenario.space}
    return winners


def optuna_tpe(instances: int, scenario: Scenario, seed: int) -> Winners:
    """A trial is the mean gap on so many instances. Optuna is told their best known values."""
    if not find_spec("optuna"):
        raise Unavailable("install optuna")
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    draws = np.random.default_rng(seed)

    def objective(trial: optuna.Trial) -> float:
        for name, levels in scenario.space.items():
            condition = scenario.condition(name)
            if condition and trial.params[condition[0]] not in condition[1]:
                continue
            if isinstance(levels, list):
                trial.suggest_categorical(name, levels)
            else:
                suggest = trial.suggest_int if scenario.is_integer(name) else trial.suggest_float
                suggest(name, levels["low"], levels["high"], log=levels.get("scale") == "log")
        numbers = draws.choice(scenario.train, instances, replace=False).tolist()
        seeds = draws.integers(2**31, size=instances).tolist()
        return float(np.mean(list(map(partial(scenario.gap, trial.params), numbers, seeds))))

    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True)
    study, winners = optuna.create_study(sampler=sampler), {}
    study.enqueue_trial(scenario.defaults)
    for runs in BUDGETS:
        study.optimize(objective, n_trials=runs // instances - len(study.trials))
        winners[runs] = study.best_params
    return winners


def irace(first_test: int, scenario: Scenario, seed: int) -> Winners:
    return {runs: _irace(scenario, runs, seed, first_test) for runs in IRACE_BUDGETS}


def _irace(scenario: Scenario, *arguments: int) -> Settings:
    start = [list(scenario.space), [scenario.defaults.get(k, "NA") for k in scenario.space]]
    files = {
        "parameters.txt": (_irace_parameter(scenario, name) for name in scenario.space),
        "start.txt": (" ".join(map(str, line)) for line in start),
        "instances.txt": map(str, scenario.train),
    }
    command = [option("rscript"), Path(__file__).with_name("irace.R"), *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in files.items():
            (Path(folder) / name).write_text("".join(f"{line}\n" for line in lines))
        with subprocess.Popen(command, cwd=folder, **pipes) as process:
            for words in map(str.split, process.stdout):
                pairs = (word.split("=") for word in words if "=" in word)
                settings = {name: value for name, value in pairs if value != "NA"}
                if words[:1] == ["best"]:
                    return settings
                if words[:1] == ["run"]:
                    cost = scenario.gap(settings, int(words[1]), int(words[2]))
                    print(cost, file=process.stdin, flush=True)
    raise RuntimeError("irace ended without a winner")


def _irace_parameter(scenario: Scenario, name: str) -> str:
    levels = scenario.space[name]
    if isinstance(levels, list):
        domain = f"c ({', '.join(levels)})"
    else:
        kind = "i" if scenario.is_integer(name) else "r"
        scale = ",log" if levels.get("scale") == "log" else ""
        domain = f"{kind}{scale} ({levels['low']}, {levels['high']})"
    if condition := scenario.condition(name):
        domain += f" | {condition[0]} %in% c({', '.join(map(json.dumps, condition[1]))})"
    return f'{name} "" {domain}'


TUNERS: dict[str, Callable[[Scenario, int], Winners]] = {
    "racing": racing,
    "irace": partial(irace, 5),
    "irace, firstTest 2": partial(irace, 2),
    "Optuna": partial(optuna_tpe, 1),
    "Optuna, 3 instances": partial(optuna_tpe, 3),
}
_scenario = cache(Scenario)


def judged(name: str, tuner: str, seed: int) -> dict[int, float]:
    """By budget, the mean gap of a tuner's winner on the unseen instances."""

    def tune() -> list[Any]:
        winners = TUNERS[tuner](_scenario(name), seed)
        return [(runs, _scenario(name).test_gap(best), best) for runs, best in winners.items()]

    return {runs: gap for runs, gap, _ in kept(f"{name}-{tuner}-{seed}", tune)}


def _gaps(name: str, tuner: str) -> dict[int, np.ndarray]:
    """By budget, a gap for each seed of the tuner."""
    seeds = range(1, OPTIONS.seeds + 1)
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        found = list(pool.map(partial(judged, name, tuner), seeds))
    return {runs: np.array([each[runs] for each in found]) for runs in found[0]}


def _with_interval(mean: float, low: float, high: float) -> str:
    return f"{mean:.3g} ± {(high - low) / 2:.2g}"


def _best_variant(gaps: dict[str, dict[int, np.ndarray]], peer: str, runs: int) -> np.ndarray:
    return min((gaps[tuner][runs] for tuner in gaps if tuner.startswith(peer)), key=np.mean)


def quality() -> None:
    """The winner's percent above the best known on unseen instances, with 95% intervals."""
    option("work").mkdir(parents=True, exist_ok=True)
    gaps: dict[str, dict[str, dict[int, np.ndarray]]] = {name: {} for name in NAMES}
    budgets = sorted({*BUDGETS, *IRACE_BUDGETS})
    header("Scenario", "Tuner", *(f"{runs:,} runs" for runs in budgets))
    for name, tuner in product(NAMES, TUNERS):
        with optional():
            gaps[name][tuner] = found = _gaps(name, tuner)
            cells = {
                runs: _with_interval(each.mean(), *stats.ttest_1samp(each, 0).confidence_interval())
                for runs, each in found.items()
            }
            row(name, tuner, *(cells.get(runs, "") for runs in budgets))
    option("rscript")
    print("\nRacing less the peer's better variant. Below 0, racing is ahead.\n")
    header("Racing", "Against", *NAMES)
    rivals = [(runs // part, "irace", runs) for part in (2, 4) for runs in IRACE_BUDGETS]
    for ours, peer, theirs in rivals + [(runs, "Optuna", runs) for runs in BUDGETS]:
        cells = []
        for name in NAMES:
            pair = gaps[name]["racing"][ours], _best_variant(gaps[name], peer, theirs)
            interval = stats.ttest_ind(*pair, equal_var=False).confidence_interval()
            cells.append(_with_interval(pair[0].mean() - pair[1].mean(), *interval))
        row(ours, f"{peer} at {theirs:,}", *cells)


def cost() -> None:
    """Whole studies through snakemake on two cores, with their verdicts and reports."""
    header("Study", "Compiled code", "Runs", "Mean ms of a run", "Seconds", "Nothing to do")
    for name, cold in (("knapsacks", True), ("knapsacks", False), ("tours", False)):
        with tempfile.TemporaryDirectory() as folder:
            timed(BIN / "aco", "init", home := Path(folder) / "home")
            write_json(home / "race.yaml", _scenario(name).study)
            command = BIN / "snakemake", "--cores", 2, "--config", "studies=race.yaml"
            cache = {"NUMBA_CACHE_DIR": folder} if cold else {}
            first, again = (timed(*command, cwd=home, **cache).seconds for _ in range(2))
            made = aco.load_results(home / "results" / "race").runs
            each = 1000 * made["seconds"].mean()
            row(name, "none" if cold else "kept", len(made), each, first, again)


if __name__ == "__main__":
    main(quality, cost)
