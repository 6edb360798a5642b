"""The docs' examples work, and their generated page is current."""

import re
import shutil
import sys

import pytest

from aco_plugins.study.file import read_study
from aco_plugins.workflow.checked import check
from helpers import BIN, ROOT, call, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These install, test, or take minutes. CI and the benchmarks run them.
ELSEWHERE = re.compile(
    r"python3 -m venv|config/paper|^snakemake --cores all *(#|$)|-n +#|--report|keep_old"
)


def blocks(language):
    return [
        pytest.param(block, id=f"{page.stem}-{at}")
        for page in PAGES
        for at, block in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S))
    ]


def test_the_reference_is_current():
    made = call(sys.executable, ROOT / "docs" / "make_reference.py").stdout
    assert made == (ROOT / "docs" / "reference.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("block", blocks("yaml"))
def test_study_examples_are_valid(tmp_path, block):
    assert check(read_study(write(tmp_path / "example.yaml", block))).cells


@pytest.mark.slow
@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run(tmp_path, block):
    runner = ["-m", "pytest", "-p", "no:cacheprovider"] if "class Test" in block else []
    call(sys.executable, *runner, write(tmp_path / "test_example.py", block), cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_run(project, block):
    for name in ("examples", "instances", "tests/data"):
        shutil.copytree(ROOT / name, project.folder / name)
    for line in block.splitlines():
        if not ELSEWHERE.search(line):
            call("bash", "-c", line, cwd=project.folder, env={"PATH": f"{BIN}:/usr/bin:/bin"})
    for page in project.folder.rglob("report.html"):
        assert "could be made" not in page.read_text()
