"""Races that are really run: their results, their winners in other studies, and staleness."""

import json
import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from scipy import stats

from aco_plugins import AcoError, Experiment, load_results, run_study
from helpers import BIN, aco, call, local_search, outcomes, write

TUNE = """\
design: {kind: racing, runs: 50, detail_runs: 4}
replicates: 1
settings: {problem: tsp, instance: random, cities: 30, evaluations: 100}
factors:
  instance_seed: [1, 2, 3]
  selection: [roulette, pseudo_random]
  beta: {low: 0, high: 8}
  q0: {low: 0, high: 1}
held_out: {instance_seed: {low: 11, high: 16}}
"""
COMPARE = """\
replicates: 2
settings: {problem: tsp, instance: random, cities: 25, iterations: 3}
factors:
  algorithm:
    plain: {}
    tuned: {best_of: tune.yaml}
analyses: {describe: }
figures: {}
"""
QUIET = "analyses: {}\n"
SOLVER = """\
case $1 in 0|0.0*|0.1*) echo too low; exit 3;; 0.2*) sleep 30;; esac
echo "best: $1"
"""
PROGRAM = """\
design: {kind: racing, runs: 40, detail_runs: 0, start: {slow: {x: 0.25}}}
replicates: 1
programs:
  mine: {command: [sh, solver.sh, "{x}"], value: 'best: (\\S+)', time_limit: 0.4}
settings: {program: mine}
factors: {x: {low: 0, high: 1}}
"""
IDLE = "Nothing to be done"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("race")
    return run_study(write(folder / "tune.yaml", TUNE), folder=folder, cores=2)


@pytest.fixture
def home(results, tmp_path):
    """A copy of the folder in which that race was run."""
    return shutil.copytree(results.folder.parents[1], tmp_path / "home")


def of(runs, candidate):
    return runs[runs["candidate"] == candidate].sort_values("instance_seed")


def stored(home):
    return len(pd.read_parquet(home / "results/_store/runs", columns=["key"]))


@pytest.mark.xdist_group("race")
class TestOneRace:
    def test_it_sees_only_training_instances_and_is_judged_on_the_others(self, results):
        runs = results.runs
        raced = runs["phase"].isin(["search", "final"])
        assert 48 <= raced.sum() <= 50
        assert set(runs["instance_seed"][raced]) == {1, 2, 3}
        assert set(runs["instance_seed"][~raced]) == set(range(11, 17))
        assert (runs["q0"].notna() == (runs["selection"] == "pseudo_random")).all()

    def test_its_verdict_is_a_paired_test_over_the_unseen_instances(self, results):
        table = results.tables["held_out"].set_index("settings")
        winner, plain = of(results.runs, "winner"), of(results.runs, "defaults")
        assert list(winner["seed"]) == list(plain["seed"])
        assert set(plain["beta"]) == {1} and set(plain["local_search"]) == {"none"}
        assert set(of(results.runs, "recommended")["local_search"]) == {"three_opt"}
        test = stats.ttest_rel(winner["gap"], plain["gap"])
        interval = table.loc["defaults", ["difference_low", "difference_high"]]
        assert list(interval) == pytest.approx(test.confidence_interval()) and test.statistic < 0
        assert "It is better than the defaults" in (results.folder / "report.html").read_text()

    def test_its_figures_can_be_drawn_again(self, results):
        kinds = ("held_out", "progress", "survivors", "importance", "ablation")
        again = load_results(results.folder)
        assert [name for name in again.figures if again.figure(name).axes] == [
            f"race_{kind}" for kind in kinds
        ]

    def test_solve_repeats_a_run_of_the_winner_from_best_yaml(self, results):
        assert results.best.keys().isdisjoint(["problem", "instance", "cities", "instance_seed"])
        run = of(results.runs, "winner").iloc[0]
        own = ["cities=30", f"instance_seed={run['instance_seed']}", f"seed={run['seed']}"]
        command = "solve", "tsp", "random", *own, "--settings", results.folder / "best.yaml"
        assert json.loads(aco(*command, "--json").stdout)["value"] == run["value"]
        other = json.loads(aco(*command, "--json", "selection=uniform", "iterations=30").stdout)
        assert other["evaluations"] == 600 and other["settings"]["beta"] == results.best["beta"]
        elsewhere = aco("solve", "knapsack", "random", "--settings", command[-1])
        assert "best.yaml: candidates, new_edges, slack." in elsewhere.stderr

    def test_best_of_takes_the_winner_at_the_other_studys_budget(self, results, home):
        before = stored(home)
        runs = run_study(write(home / "compare.yaml", COMPARE), folder=home).runs
        assert list(runs["beta"]) == [1, 1, *[results.best["beta"]] * 2]
        assert set(runs["evaluations"]) == {60} and stored(home) == before + 4

    def test_it_is_the_same_on_one_core_from_python(self, results, tmp_path):
        table = Experiment.load(write(tmp_path / "s.yaml", TUNE), folder=tmp_path).table()
        assert list(table["run"]) == list(results.runs["run"])

    def test_a_damaged_ledger_is_made_again_from_the_store(self, results, home):
        before = stored(home)
        aco("clean", "--yes", cwd=home)
        write(home / "results/tune/.parts/race.ledger", "")
        assert run_study(home / "tune.yaml", folder=home).best == results.best
        assert stored(home) == before

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("runs: 50", "runs: 60"),
            ("high: 8", "high: 7"),
            ("[1, 2, 3]", "[1, 2, 4]"),
            ("high: 16", "high: 17"),
            ("replicates: 1", "replicates: 2"),
            ("replicates: 1", "replicates: 1\nseed: 2"),
            ("replicates: 1", "replicates: 1\npreset: recommended"),
            ("evaluations: 100", "evaluations: 100, alpha: 2"),
        ],
    )
    def test_an_edit_makes_it_and_its_dependants_stale(self, home, old, new):
        compare = write(home / "compare.yaml", COMPARE)
        assert Experiment.load(compare, folder=home).standing() == ""
        write(home / "tune.yaml", TUNE.replace(old, new))
        assert Experiment.load(compare, folder=home).standing().endswith("the winner of tune")


@pytest.mark.parametrize(
    ("tune", "compare", "cause"),
    [
        (None, COMPARE, "best_of: .*tune.yaml: No such file"),
        (COMPARE + "design: racing", COMPARE, "would need its own winner"),
        ("settings: {problem: tsp, instance: random}", COMPARE, "its design is not racing"),
        (TUNE, COMPARE.replace("factors:", "factors:\n  beta: [1, 2]"), "its race tunes 'beta'"),
        (TUNE, "settings: {best_of: tune.yaml}", "goes in a named level"),
        (TUNE, COMPARE + "held_out: {cities: 5}", "held_out is for `design: racing`"),
    ],
)
def test_a_bad_best_of_is_refused_before_the_race(tmp_path, tune, compare, cause):
    if tune:
        write(tmp_path / "tune.yaml", tune)
    with pytest.raises(AcoError, match=cause):
        Experiment.load(write(tmp_path / "compare.yaml", compare), folder=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("failing", "sizes", "said"),
    [
        ("3-1000|3-2000", [10, 20, 1000, 2000], "In the 2 runs where both succeed, it is better"),
        (
            "1-20|1-30",
            [10, 20, 30],
            "failed in 2 of 3 runs.\nOn 1 unseen instance, its mean value is 11.",
        ),
        ("1-10", [10], "After the race, it failed in 1 of 1 run.\nNote"),
        ("none", [10], "too few runs to test it against 'first guess' (13)"),
    ],
)
def test_the_verdict_compares_only_like_with_like(tmp_path, failing, sizes, said):
    for size in (1, *sizes):
        write(tmp_path / f"{size}.txt", str(size))
    script = f"size=$(cat $2); case $1-$size in {failing}) exit 1;; esac; echo $(($1 + size))"
    study = {
        "design": {"kind": "racing", "runs": 20, "detail_runs": 2},
        "replicates": 1,
        "programs": {"p": {"command": ["sh", "solver.sh", "{x}", "{instance}"], "value": "(.+)"}},
        "settings": {"program": "p", "instance": "1.txt"},
        "factors": {"x": [1, 3]},
        "held_out": {"instance": [f"{size}.txt" for size in sizes]},
        "analyses": {"race": {"response": "value"}},
    }
    write(tmp_path / "solver.sh", script)
    results = run_study(write(tmp_path / "s.yaml", json.dumps(study)), folder=tmp_path)
    assert said in (results.folder / "analyses/race.txt").read_text()


@pytest.mark.slow
def test_a_winner_that_leaves_a_setting_out_does_so_in_any_study(tmp_path):
    race = TUNE.replace("  q0: {low: 0, high: 1}", "  beta_end: [none, 0]")
    race = race.replace("low: 0, high: 8", "low: 4, high: 6").replace(", pseudo_random", "")
    write(tmp_path / "tune.yaml", race + QUIET)
    compare = COMPARE.replace("iterations: 3", "iterations: 3, beta_end: 0")
    runs = run_study(write(tmp_path / "compare.yaml", compare), folder=tmp_path).runs
    assert list(runs["beta_end"].isna()) == [False, False, True, True]


@pytest.mark.slow
def test_a_regression_on_a_race_has_only_its_runs_and_takes_its_ranges_for_numbers(tmp_path):
    study = {
        "design": {"kind": "racing", "runs": 30},
        "settings": {"problem": "knapsack", "instance": "random", "evaluations": 40},
        "factors": {"tournament_size": {"low": 2, "high": 20}},
        "analyses": {"regression": {"model": "main"}},
    }
    study["settings"]["selection"] = "tournament"
    results = run_study(study, name="s", folder=tmp_path)
    assert list(results.tables["regression"]["term"]) == ["Intercept", "tournament_size"]
    raced = results.runs["phase"].isin(["search", "final"]).sum()
    assert f"over {raced} runs" in (results.folder / "analyses/regression.txt").read_text()


@pytest.mark.slow
def test_a_program_that_fails_or_overruns_loses_and_is_listed(tmp_path):
    write(tmp_path / "solver.sh", SOLVER)
    results = run_study(write(tmp_path / "s.yaml", PROGRAM), folder=tmp_path)
    assert 0.3 <= results.best["x"] < 0.4 and results.best["program"] == "mine"
    reasons = results.tables["failures"]["reason"]
    assert reasons.str.contains("status 3").any() and reasons.str.contains("time_limit").any()
    assert results.runs["x"].min() >= 0.3
    assert "the runs of &#39;start slow&#39; failed" in (results.folder / "report.html").read_text()
    write(tmp_path / "solver.sh", "exit 1")
    with pytest.raises(AcoError, match="every candidate of the race failed"):
        run_study(tmp_path / "s.yaml", folder=tmp_path)
    assert not (results.folder / "best.yaml").exists()


@pytest.mark.slow
def test_the_workflow_races_first_and_then_follows_the_winner(project, results):
    project.write("tune.yaml", TUNE + QUIET)
    project.write("compare.yaml", COMPARE)
    assert "it waits for the winner" in project.snakemake("compare.yaml", extra=["-n"]).text
    project.snakemake("compare.yaml", extra=["--", "results/compare/runs.csv"])
    assert project.runs("compare")["beta"].iloc[-1] == results.best["beta"]
    project.snakemake("compare.yaml", extra=["--", "results/tune/best.yaml"])
    project.snakemake("compare.yaml")
    assert IDLE in project.snakemake("compare.yaml").text
    assert IDLE in project.snakemake("tune.yaml").text

    project.write("tune.yaml", TUNE.replace("low: 0, high: 8", "low: 9, high: 10") + QUIET)
    project.snakemake("compare.yaml", cores=1)
    assert project.runs("compare")["beta"].iloc[-1] >= 9
    made = project.stored()
    project.write("tune.yaml", TUNE + QUIET)
    project.snakemake("compare.yaml")
    assert project.runs("compare")["beta"].iloc[-1] == results.best["beta"]
    assert project.stored() == made


@pytest.mark.slow
def test_kills_change_no_run_of_a_race(project, results):
    project.write("tune.yaml", TUNE + QUIET)
    for shards, number in ((1, signal.SIGKILL), (3, signal.SIGINT), (6, signal.SIGKILL)):
        command = project.command("tune.yaml")
        with subprocess.Popen(command, cwd=project.folder, process_group=0) as process:
            while len(project.shards()) < shards and process.poll() is None:
                time.sleep(0.02)
            os.killpg(process.pid, number)
        time.sleep(0.5)
    project.snakemake("tune.yaml", cores=1)
    whole = pd.read_csv(results.folder / "runs.csv")
    pd.testing.assert_frame_equal(outcomes(project.runs("tune")), outcomes(whole))


@pytest.mark.slow
def test_an_edited_plugin_restarts_the_race_unless_old_runs_are_kept(tmp_path):
    study = TUNE.replace("  q0: {low: 0, high: 1}", "  local_search: [none, mine]")
    study = write(tmp_path / "s.yaml", f"{study}plugins: mine.py\n{QUIET}")
    local_search(tmp_path, "mine", "return")
    first = run_study(study, folder=tmp_path)
    before = stored(tmp_path)
    local_search(tmp_path, "mine", "self.array[0] = 1")
    assert Experiment.load(study, folder=tmp_path).standing().endswith("begins")
    kept = run_study(study, folder=tmp_path, keep_old_runs=True)
    assert list(kept.runs["run"]) == list(first.runs["run"]) and stored(tmp_path) == before
    assert "made by older code" in (kept.folder / "methods.txt").read_text()


@pytest.mark.slow
def test_a_race_runs_inside_a_module_without_the_profile(project, results, tmp_path):
    write(tmp_path / "tune.yaml", TUNE + QUIET)
    write(
        tmp_path / "Snakefile",
        f'module aco:\n    snakefile: "{project.folder}/Snakefile"\n'
        '    config: {"studies": ["tune.yaml"]}\n    prefix: "out"\n'
        "use rule * from aco as aco_*\n",
    )
    call(BIN / "snakemake", "--cores", "2", "--", "out/results/tune/best.yaml", cwd=tmp_path)
    assert load_results(tmp_path / "out/results/tune").best == results.best
