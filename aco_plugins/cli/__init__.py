"""The `aco` command. Each subcommand imports what it needs, so that help is quick."""

import gc
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from aco_plugins.errors import AcoError

app = typer.Typer(
    help="A workbench for experiments on ant colony optimisation. Run studies with `snakemake`.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="A single-file plugin to load.")
]


def main() -> None:
    notices = logging.getLogger("aco_plugins")
    notices.addHandler(logging.StreamHandler())
    notices.setLevel(logging.INFO)
    try:
        app()
    except AcoError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'a file'}: {error.strerror}")
    finally:
        gc.freeze()  # or Python would search numba's objects for garbage on its way out


@app.command()
def solve(
    problem: Annotated[str, Argument(help="Such as knapsack or set_cover: see `aco plugins`.")],
    instance: Annotated[str, Argument(help="A file, or a generator such as random or sortcap.")],
    settings: Annotated[list[str] | None, Argument(metavar="[NAME=VALUE]...")] = None,
    saved: Annotated[
        Path | None,
        Option("--settings", metavar="FILE", help="Settings in YAML, such as a race's best.yaml."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save as .json, .csv, or an index a line.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the convergence, and the tour or map.")
    ] = None,
    plugins: Plugins = None,
    interpret: Annotated[
        bool, Option("--interpret", help="Run as plain Python, with every index checked.")
    ] = False,
) -> None:
    """One run, from the problem's recommended settings. Ctrl-C gives the best so far."""
    from aco_plugins.cli.solving import solve_and_print

    solve_and_print(
        problem,
        instance,
        settings or [],
        saved=saved,
        json=json,
        out=out,
        plot=plot,
        plugins=plugins or [],
        interpret=interpret,
    )


@app.command()
def analyze(
    table: Annotated[Path, Argument(help="A CSV, TSV, Excel or Parquet file, one row a run.")],
    response: Annotated[str, Option(metavar="COLUMN", help="The column to explain.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets report.html, tables/ and figures/.")],
    factors: Annotated[str | None, Option(metavar="a,b", help="The columns that were set.")] = None,
    terms: Annotated[str | None, Option(metavar="a,b,a:b", help="The model, in order.")] = None,
    transform: Annotated[str, Option(help="none, sqrt, log, reciprocal or square.")] = "none",
    blocks: Annotated[str | None, Option(metavar="a,b", help="Such as the instance.")] = None,
    categorical: Annotated[
        str | None, Option(metavar="a,b", help="Numbers that are labels.")
    ] = None,
    goal: Annotated[str | None, Option(help="min or max: which way is better.")] = None,
    predict: Annotated[
        list[str] | None, Option(metavar="a=1,b=2", help="A point at which to predict.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="Of a workbook with several.")] = None,
) -> None:
    """The workflow's analysis and report, for any table of results."""
    from aco_plugins.cli.analysing import analyse_table

    lists = {"factors": factors, "terms": terms, "blocks": blocks, "categorical": categorical}
    analyse_table(table, out, response, transform, goal, lists, predict or [], sheet)


@app.command()
def plan(
    study: Annotated[Path, Argument(help="A study file.")],
    csv: Annotated[bool, Option("--csv", help="Print one row for each design cell.")] = False,
    pilot: Annotated[bool, Option(help="Time a few runs, to estimate the cost.")] = True,
) -> None:
    """Validate a study, and state its size and cost."""
    from aco_plugins.cli.planning import print_cells, print_plan

    print_cells(study) if csv else print_plan(study, pilot)


@app.command()
def plugins(plugins: Plugins = None) -> None:
    """Every installed plugin, with its settings and defaults."""
    from aco_plugins.cli.listing import print_plugins

    print_plugins(plugins or [])


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make a folder in which `snakemake --cores all` runs an example study."""
    from aco_plugins.cli.starting import start_folder

    start_folder(folder)


@app.command()
def clean(yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Delete the stored runs that no study's results use, after showing them and asking."""
    from aco_plugins.cli.cleaning import clean_store

    clean_store(yes)
