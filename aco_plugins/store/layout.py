"""Where results go, relative to the folder in which snakemake runs."""

from pathlib import Path

RESULTS = Path("results")
STORE = RESULTS / "_store"
RUNS = STORE / "runs"
INSTANCES = STORE / "instances"
WORK = STORE / "work"  # the jobs of the latest invocation, and their receipts
LOGS = STORE / "logs"
LOCK = STORE / "lock"
PARTS = ".parts"  # in a study's results: what each step made, and from what
WANTED = ".keys"  # in PARTS: runs that `aco clean` must keep, though runs.csv lacks them
