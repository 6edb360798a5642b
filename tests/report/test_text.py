"""Users' text stays text."""

import csv
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest

from aco_plugins.tables import read_table
from helpers import aco, call, write

pytestmark = pytest.mark.xdist_group("text")
LEVELS = ["<b>", "=1+1", "a_b & 5%", "$(x)$\\frac", "_[α]#^~{"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    runs = pd.DataFrame(
        list(product(LEVELS, [1, 2], [0, 1])) * 2, columns=["<i>", "pop size", "lambda"]
    )
    noise = np.random.default_rng(0).random(len(runs))
    runs.assign(cost=noise + 5 * (runs["<i>"] != "=1+1")).to_csv(folder / "t.csv", index=False)
    aco("analyze", folder / "t.csv", "--response", "cost", "--out", folder)
    return folder


def test_in_the_page(out):
    page = (out / "report.html").read_text()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page
    assert "could be made" not in page and "http" not in page.split("data:image")[0]


def test_in_csv(out):
    cells = [
        c
        for f in out.glob("tables/*.csv")
        for row in csv.reader(f.read_text().splitlines())
        for c in row
    ]
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)
    assert read_table(out / "tables" / "best.csv")["<i>"][0] == "=1+1"


def test_in_latex(out):
    text = "".join(file.read_text() for file in out.glob("tables/*.tex"))
    assert r"a\_b \& 5\%" in text and r"\$(x)\$\textbackslash{}frac" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile(out):
    body = "\n\n".join(rf"\input{{tables/{file.name}}}" for file in out.glob("tables/*.tex"))
    write(out / "paper.tex", rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    call(
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "paper.tex",
        cwd=out,
        errors="replace",
    )
    assert (out / "paper.pdf").exists()
