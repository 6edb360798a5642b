"""Outside the checkout: a built wheel, a git URL, an outside plugin package, and a cluster."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from helpers import ROOT, Project, aco, call, outcomes, write

EXTRAS = ROOT / "examples" / "aco-extras"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_works_in_any_folder(tmp_path, source):
    call(sys.executable, "-m", "venv", tmp_path / "my venv")
    scripts, folder = tmp_path / "my venv" / "bin", tmp_path / "my work"
    pip = [scripts / "python", "-m", "pip"]
    if source == "wheel":
        call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    call(*pip, "install", package, EXTRAS, "pytest")

    call(scripts / "aco", "init", folder)
    snakemake = [scripts / "snakemake", "--cores", "all"]
    call(*snakemake, cwd=folder)
    assert len(pd.read_csv(folder / "results" / "example" / "runs.csv")) == 40
    call(*snakemake, "--report", "all.html", cwd=folder)
    assert "report.html" in (folder / "all.html").read_text()
    dry = call(*snakemake, "-n", "--configfile", "config/paper.yaml", cwd=folder).text
    assert "sortcap: 640 runs" in dry and "tournament: 36,000 runs" in dry

    if source == "wheel":
        call(*snakemake, "--config", f"studies={EXTRAS / 'study.yaml'}", cwd=folder)
        assert set(pd.read_csv(folder / "results/study/runs.csv")["update"]) == {
            "ant_system",
            "hypercube",
        }
        call(
            scripts / "python",
            "-m",
            "pytest",
            EXTRAS / "tests",
            "-c",
            "/dev/null",
            "-p",
            "no:cacheprovider",
            cwd=folder,
        )


def slurm_answers():
    if not shutil.which("sbatch"):
        return False
    try:
        return subprocess.run(["sinfo"], capture_output=True, timeout=3).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def test_slurm_gives_the_same_values(tmp_path):
    if not slurm_answers():
        pytest.skip("no SLURM answers here")
    pytest.importorskip("snakemake_executor_plugin_slurm")
    local, cluster = Project(tmp_path / "local"), Project(tmp_path / "cluster")
    command = cluster.command()[0], "--profile", "profiles/slurm", "--slurm-no-account"
    call(*command, cwd=cluster.folder, env={"NUMBA_CACHE_DIR": tmp_path / "cache"})
    local.snakemake()
    [log] = cluster.folder.glob(".snakemake/log/*")
    assert "submitted with SLURM" in log.read_text()
    pd.testing.assert_frame_equal(
        outcomes(cluster.runs("example")), outcomes(local.runs("example"))
    )
    assert (cluster.folder / "results" / "example" / "report.html").exists()


@pytest.mark.slow
def test_slurm_gives_a_race_the_same_winner(tmp_path):
    if not slurm_answers():
        pytest.skip("no SLURM answers here")
    pytest.importorskip("snakemake_executor_plugin_slurm")
    local, cluster = Project(tmp_path / "local"), Project(tmp_path / "cluster")
    fixed = "settings: {problem: tsp, instance: random, evaluations: 50}\nanalyses: {}\n"
    for project in (local, cluster):
        project.write("t.yaml", fixed + "design: {kind: racing, runs: 20}\nfactors: {beta: [0, 5]}")
        project.write("s.yaml", fixed + "figures: {}\nfactors: {it: {tuned: {best_of: t.yaml}}}")
    command = cluster.command()[0], "--profile", "profiles/slurm", "--slurm-no-account"
    call(*command, "--config", "studies=s.yaml", cwd=cluster.folder)
    local.snakemake("s.yaml")
    assert set(cluster.runs("s")["beta"]) == {5}
    pd.testing.assert_frame_equal(outcomes(cluster.runs("t")), outcomes(local.runs("t")))


@pytest.mark.slow
def test_nodes_of_two_kinds_share_a_cache_and_leave_the_installation_alone(tmp_path):
    package = shutil.copytree(ROOT / "aco_plugins", tmp_path / "lib" / "aco_plugins")
    installed = {file: file.stat().st_mtime_ns for file in package.rglob("*")}
    env = {
        "PYTHONPATH": package.parent,
        "PYTHONDONTWRITEBYTECODE": 1,
        "NUMBA_CACHE_DIR": tmp_path / "cache",
    }
    command = [
        "solve",
        "knapsack",
        "random",
        "local_search=none",
        "beta=0",
        "evaluations=2000",
        "--json",
    ]
    generic = env | {"NUMBA_CPU_NAME": "generic"}
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda each: aco(*command, env=each), [env, generic, env, generic]))
    alone = env | {"NUMBA_CACHE_DIR": tmp_path / "alone"}
    assert "Compiling" in aco(*command, env=alone).stderr
    shared, single = (list(tmp_path.glob(f"{name}/**/*.nbc")) for name in ("cache", "alone"))
    assert len(shared) == 2 * len(single) > 0
    assert not any("Compiling" in aco(*command, env=each).stderr for each in (env, generic))
    assert installed == {file: file.stat().st_mtime_ns for file in package.rglob("*")}
    runs.append(aco(*command, env=env | {"NUMBA_CACHE_DIR": write(tmp_path / "no folder", "")}))
    assert len({str(json.loads(run.stdout)["solution"]) for run in runs}) == 1
