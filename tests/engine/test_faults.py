"""Plugins that misbehave, and plugins that cannot be loaded."""

import pytest

from aco_plugins import AcoError, solve
from helpers import ROOT, aco, write

PROBLEM = """
from typing import NamedTuple
import numpy as np
from aco_plugins.api import *

class Nothing(Generator):
    name = "nothing"
    def generate(self):
        return Instance()

class Faulty(Problem):
    name = "faulty"
    maximise = True
    instance_type = Instance
    generators = (Nothing,)
    fault: int = 0
    def space(self, instance):
        return Space(np.ones(3), 2)
    def state(self, instance, run):
        return State(self.fault)
    def declines(self, setup):
        return "it needs pheromone" if setup.selection.name == "uniform" else None

@compiled
class State(NamedTuple):
    fault: int
    def begin(self, ant, solution, rng):
        pass
    def finished(self, solution):
        return solution.size() == 2 + (self.fault == 5)
    def offer(self, offer, solution):
        if self.fault != 1:
            offer.add(7 if self.fault == 2 else 0)
    def take(self, component, solution):
        solution.append(component)
    def mark(self, solution, trail):
        trail.extend(solution)
    def evaluate(self, solution):
        if self.fault == 3:
            raise ValueError("no data")
        return np.nan if self.fault == 4 else -1.0 if self.fault == 6 else 1.0

@hookimpl
def aco_problems():
    return [Faulty]
"""


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    return write(tmp_path_factory.mktemp("plugin") / "faulty_problem.py", PROBLEM)


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (1, "offered no candidate"),
        (2, "does not exist"),
        (3, "ValueError: no data"),
        (4, "NaN"),
        (5, "longer than"),
        (6, "negative value"),
    ],
)
def test_a_fault_names_the_plugin(faulty, fault, words, interpret):
    with pytest.raises(AcoError, match=f"'faulty'.*{words}"):
        solve("faulty", "nothing", plugins=[faulty], fault=fault, interpret=interpret)


def test_a_plugin_may_decline_with_a_reason(faulty):
    with pytest.raises(AcoError, match="'faulty' declines this combination: it needs pheromone"):
        solve("faulty", "nothing", plugins=[faulty], selection="uniform")


def test_a_plain_python_objective_runs_through_the_loop():
    file = ROOT / "examples" / "single-file" / "best_subset.py"
    result = solve("best_subset", "planted", plugins=[file], evaluations=1500)
    assert sorted(result.solution) == [0, 1, 2]


def install(folder, name, code):
    write(folder / f"{name}.py", code)
    info = folder / f"{name}-2.0.dist-info"
    write(info / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 2.0\n")
    write(info / "entry_points.txt", f"[aco_plugins]\nx = {name}\n")


def test_a_broken_or_doubled_plugin_fails_only_its_users(tmp_path):
    install(tmp_path, "broken", "import no_such_library")
    install(tmp_path, "twin_a", PROBLEM)
    install(tmp_path, "twin_b", PROBLEM)
    env = {"PYTHONPATH": tmp_path}
    doubled = aco("solve", "faulty", "nothing", env=env, ok=False).text
    assert "twin_a 2.0" in doubled and "twin_b 2.0" in doubled
    assert "broken 2.0 failed to load" in aco("solve", "its", "x", env=env, ok=False).text
    assert "no_such_library" in aco("plugins", env=env).stderr
    aco("solve", "knapsack", "random", "evaluations=1", "--interpret", env=env)


@pytest.mark.slow
def test_the_workflow_names_them_too_and_keeps_the_other_runs(project):
    project.write("faulty_problem.py", PROBLEM)
    project.write(
        "s.yaml",
        "plugins: faulty_problem.py\nreplicates: 1\nfactors: {fault: [0, 1, 4]}\n"
        "settings: {problem: faulty, instance: nothing, evaluations: 5}\n",
    )
    text = project.snakemake("s.yaml", ok=False).text
    assert "'faulty' offered no candidate" in text and "fault=1" in text
    assert "'faulty' gave a solution the value NaN" in text and "fault=4" in text
    assert "Traceback" not in text and "workers.py" not in text and project.stored() == 1
