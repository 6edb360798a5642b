import io
import json
import os
import pty
import signal
import subprocess

import pandas as pd
import pytest

from aco_plugins import solve
from helpers import BIN, DATA, ROOT, aco, write


def test_solve_prints_what_python_returns():
    printed = json.loads(
        aco("solve", "knapsack", "random", "Ants=7", "evaluations=1e3", "--json").stdout
    )
    result = solve("knapsack", "random", ants=7, evaluations=1000)
    for name in ("value", "solution", "evaluations", "settings"):
        assert printed[name] == getattr(result, name)
    assert printed["seconds"] > 0 and printed["settings"]["ants"] == 7


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solve knapsak random", "Did you mean 'knapsack'?"),
        ("solve knapsack random alhpa=1", "Did you mean 'alpha'?"),
        ("solve knapsack random ants", "is not NAME=VALUE"),
        ("solve knapsack gone.txt", "gone.txt"),
        ("plan gone.yaml", "gone.yaml: No such file"),
        ("analyze gone.csv --response y --out o", "gone.csv: No such file"),
        ("analyze t.csv --response gpa --out o", "Did you mean 'gap'?"),
        ("analyze t.csv --response gap --terms a,c --out o", "unknown column 'c'"),
        ("analyze t.csv --response gap --transform log --out o", "log cannot take the gap 0"),
        ("analyze t.csv --response b --out o", "it holds 'x'"),
        ("clean", "there is no results/_store"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, words):
    write(tmp_path / "t.csv", "a,b,gap\n1,x,0\n2,x,1\n1,y,2\n2,y,4\n")
    done = aco(*arguments.split(), cwd=tmp_path, ok=False)
    assert words in done.stderr and len(done.text.splitlines()) == 1
    assert not (tmp_path / "o").exists()


def test_analyze_writes_the_interfaces_tables(tmp_path):
    table = DATA / "table3-synthetic-runs.csv"
    terms = ["--terms", "beta, alpha,alpha:beta", "--transform", "sqrt"]
    aco("analyze", table, "--response", "GAP", "--out", tmp_path, *terms)
    regression = pd.read_csv(tmp_path / "tables" / "regression.csv")
    assert list(regression)[:7] == ["term", "coef", "se", "t", "p", "seq_ss", "importance"]
    assert list(regression["term"]) == ["Intercept", "beta", "alpha", "alpha:beta"]
    assert regression["seq_ss"][1] == pytest.approx(14.349, rel=0.002)
    assert pd.read_csv(tmp_path / "tables" / "fit.csv")["runs"].tolist() == [640]
    assert (tmp_path / "figures" / "regression_residuals.pdf").read_bytes().startswith(b"%PDF")


def test_a_constant_response_still_gets_its_report(tmp_path):
    write(tmp_path / "t.csv", "a,y\n1,5\n2,5\n1,5\n2,5\n")
    aco("analyze", "t.csv", "--response", "y", "--out", "o", cwd=tmp_path)
    assert "y is 5 in every run" in (tmp_path / "o" / "report.html").read_text()


@pytest.mark.slow
def test_plan(tmp_path):
    study = ROOT / "config" / "studies" / "sortcap.yaml"
    words = " ".join(aco("plan", study, cwd=tmp_path).stdout.split())
    assert "cells 128 runs 640" in words and "of CPU time" in words
    cells = pd.read_csv(io.StringIO(aco("plan", study, "--csv", cwd=tmp_path).stdout))
    assert len(cells.iloc[:, :7].drop_duplicates()) == len(cells) == 128
    assert list(tmp_path.iterdir()) == []


def test_plugins_lists_settings_with_defaults_and_help():
    words = " ".join(aco("plugins").stdout.split())
    assert "update: ant_system" in words and "instance: sortcap" in words
    assert "evaporation 0.1 number ≥ 0, ≤ 1 The share of pheromone lost" in words


def test_init_overwrites_nothing(tmp_path):
    mine = write(tmp_path / "example.yaml", "mine")
    assert "exists already" in aco("init", tmp_path, ok=False).stderr
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


@pytest.mark.slow
def test_solve_saves_and_draws(tmp_path):
    files = ["--out", "tour.txt", "--plot", "tour.png"]
    text = aco("solve", "tsp", "random", "cities=30", "evaluations=50", *files, cwd=tmp_path).stdout
    assert sorted(map(int, (tmp_path / "tour.txt").read_text().split())) == list(range(30))
    assert (tmp_path / "tour.png").stat().st_size > 10_000 and "% above it" in text
    mine = write(tmp_path / "k.txt", "1 5\n1 1\n")
    assert "is the instance" in aco("solve", "knapsack", mine, "--out", mine, ok=False).stderr


@pytest.mark.slow
def test_ctrl_c_prints_the_best_so_far():
    screen, terminal = pty.openpty()
    command = [BIN / "aco", "solve", "tsp", "random", "cities=30", "seconds=500", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"evaluations  best" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130 and sorted(printed["solution"]) == list(range(30))
