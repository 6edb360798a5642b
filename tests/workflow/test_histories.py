"""Whatever happened before, the results are those of a clean build, and no run is made twice."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from aco_plugins import Experiment, run_study
from aco_plugins.experiment.planning import Plan
from aco_plugins.experiment.running import carry_out
from helpers import Project, outcomes, write

RULE = """\
from aco_plugins.api import Selection, hookimpl
from place import PLACE

class Fixed(Selection):
    name = "fixed"
    def state(self):
        return self
    def choose(self, offer, rng):
        return rng.below(min(PLACE, offer.size()))

@hookimpl
def aco_selections():
    return [Fixed]
"""
CHOICES = {
    "ants": [[2, 4], [4, 2], [2, 4, 8]],
    "replicates": [2, 3],
    "seed": [1, 2],
    "title": ["One", "Two"],
    "by": ["ants", "selection"],
    "analysis": ["difference", "renamed"],
    "place": [3, 5],
    "capacity": [9, 12],
}
TARGETS = [
    "index.html",
    "s/runs.csv",
    "s/report.html",
    "s/figures/f.png",
    "s/tables/difference.csv",
]
EDITS = st.sampled_from([(name, value) for name, values in CHOICES.items() for value in values])
STEPS = st.one_of(
    st.tuples(st.just("edit"), EDITS),
    st.tuples(st.just("build"), st.sampled_from(TARGETS)),
    st.tuples(st.just("kill"), st.floats(0, 1)),
    st.tuples(st.just("date"), st.sampled_from([-1e8, 0, 1e5])),
    st.tuples(st.just("spoil"), st.integers(0, 99)),
)
HISTORIES = st.lists(st.tuples(EDITS, STEPS, STEPS), min_size=3, max_size=4)


def lay_out(folder, state):
    study = {name: state[name] for name in ("replicates", "seed", "title")} | {
        "plugins": "rule.py",
        "settings": {"problem": "knapsack", "instance": "items.txt", "evaluations": 8},
        "factors": {"ants": state["ants"], "selection": ["fixed", "roulette"]},
        "analyses": {state["analysis"]: {"kind": "difference", "by": state["by"]}},
        "figures": {"f": {"kind": "means", "x": state["by"]}},
    }
    items = "".join(f"{7 * at % 11 + 1} {at % 5 + 1}\n" for at in range(12))
    write(folder / "items.txt", f"12 {state['capacity']}\n{items}")
    write(folder / "place.py", f"PLACE = {state['place']}")
    write(folder / "rule.py", RULE)
    return write(folder / "s.yaml", json.dumps(study))


def results_in(folder):
    """Every result. The times of the runs are in the first two alone."""
    folder = folder / "results" / "s"
    files = {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
    files["runs.csv"] = outcomes(pd.read_csv(folder / "runs.csv")).to_csv()
    return {
        name: text for name, text in files.items() if not name.startswith((".", "runs.parquet"))
    }


def check(folder, history, build, kill):
    state = {name: values[0] for name, values in CHOICES.items()}
    lay_out(folder, state)
    build("index.html")
    for edit, *steps in history:
        for deed, detail in [("edit", edit), *steps]:
            files = sorted(folder.glob("results/s/[!.]*.*")) + sorted(
                folder.glob("results/s/[!.]*/*")
            )
            if deed == "edit":
                state.update([detail])
                lay_out(folder, state)
            elif deed == "date":
                for file in folder.rglob("*"):
                    os.utime(file, (time.time() + detail,) * 2)
            elif deed == "spoil" and files:
                files[detail % len(files)].unlink()
            elif deed != "spoil":
                (build if deed == "build" else kill)(detail)
    build("index.html")
    run_study(lay_out(folder / "clean", state), folder=folder / "clean")
    assert results_in(folder) == results_in(folder / "clean")
    keys = pd.concat(map(pd.read_parquet, folder.glob("results/_store/runs/*.parquet")))["key"]
    assert keys.is_unique


@settings(max_examples=4, phases=[Phase.generate])
@given(HISTORIES)
def test_through_the_library(history):
    def stop_after(share):
        plan = Plan([Experiment.load(folder / "s.yaml", folder=folder)], cores=2)
        stale = [job for job in plan.jobs.values() if job.stale]
        for job in stale[round(share * len(stale)) :]:
            job.provisional = True  # so it is left undone
        carry_out(plan)

    with TemporaryDirectory() as name:
        folder = Path(name)
        check(folder, history, lambda _: run_study(folder / "s.yaml", folder=folder), stop_after)


@pytest.mark.slow
@settings(max_examples=6, phases=[Phase.generate])
@given(HISTORIES)
def test_through_snakemake(history):
    def build(target):
        project.snakemake("s.yaml", extra=["--", f"results/{target}"])

    def kill(share):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = project.command("s.yaml")
        process = subprocess.Popen(command, cwd=project.folder, start_new_session=True, **quiet)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1.5 + 4 * share)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    with TemporaryDirectory() as name:
        project = Project(Path(name) / "p")
        check(project.folder, history, build, kill)
