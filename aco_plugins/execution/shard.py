"""Runs a shard, and saves its runs as they finish."""

import json
from time import monotonic

from aco_plugins.errors import Failure
from aco_plugins.execution.runs import Row
from aco_plugins.execution.supervisor import Supervisor
from aco_plugins.fingerprint import digest
from aco_plugins.settings import as_pairs
from aco_plugins.store import Store
from aco_plugins.study.cells import Run
from aco_plugins.study.run_configs import RunConfigs

SAVE_EVERY = 30  # seconds: the most finished work that a kill can lose


def run_shard(store: Store, configs: RunConfigs, runs: list[Run]) -> dict[str, Failure]:
    """Store the runs that succeed, and return the cause for each key that does not."""
    name = digest([run.key for run in runs])
    done = store.runs.keys_saved_as(name)  # by an attempt that ran out of time
    rows: list[Row] = []
    failures: dict[str, Failure] = {}
    saved_at = started_at = monotonic()

    def record(run: Run, result: Row | str) -> None:
        nonlocal started_at
        if isinstance(result, str):
            settings = json.loads(run.cell.config.settings) | {"seed": run.seed}
            failures[run.key] = Failure(
                result, f"\n    Run: {as_pairs(settings)}", monotonic() - started_at
            )
            print("Failed:", failures[run.key], flush=True)
        else:
            rows.append(result)
        save_if_due()
        started_at = monotonic()

    def save_if_due() -> None:
        if monotonic() - saved_at > SAVE_EVERY:
            save()

    def save() -> None:
        nonlocal saved_at
        if rows:
            store.runs.add(name, rows, {row["code"]: configs.codes[row["code"]] for row in rows})
            rows.clear()
        saved_at = monotonic()

    try:
        Supervisor(store, configs, record, save_if_due).run([r for r in runs if r.key not in done])
    finally:
        save()
    return failures
