"""Runs a shard. No run can take another down with it, whether it raises or crashes."""

import json
import multiprocessing
import signal
import sys
import traceback
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from multiprocessing.connection import Connection
from secrets import token_hex
from time import monotonic

from aco_plugins.errors import AcoError
from aco_plugins.execution.orders import CellWork
from aco_plugins.execution.runs import Row, prepare
from aco_plugins.store.layout import RUNS
from aco_plugins.store.shards import stored, write_shard

SAVE_EVERY = 30  # seconds: the most finished work that a kill can lose

Task = tuple[CellWork, int, str, str]


def run_shard(name: str, cells: list[CellWork]) -> dict[str, str]:
    """Store the runs that succeed, and return a message for each key that does not."""
    done = stored(prefix=name)  # by an attempt that ran out of time
    tasks = [(cell, *run) for cell in cells for run in cell["runs"] if run[1] not in done]
    rows: list[Row] = []
    failures: dict[str, str] = {}
    saved_at = monotonic()

    def save() -> None:
        if rows:
            write_shard(RUNS / f"{name}-{token_hex(4)}.parquet", rows)
            rows.clear()

    signal.signal(signal.SIGTERM, _leave)
    try:
        with closing(_isolated(tasks)) as results:
            for (cell, seed, key, _), result in results:
                if isinstance(result, str):
                    failures[key] = f"{result}\n    Run: {describe(cell['settings'], seed)}"
                    print("Failed:", failures[key], flush=True)
                else:
                    rows.append(result)
                if monotonic() - saved_at > SAVE_EVERY:
                    save()
                    saved_at = monotonic()
    finally:
        save()
    return failures


def describe(settings: str, seed: int) -> str:
    """A run's settings, as `aco solve` takes them."""
    values = json.loads(settings) | {"seed": seed}
    return " ".join(f"{name}={value}" for name, value in values.items() if value is not None)


def _leave(number: int, _: object) -> None:
    sys.exit(128 + number)


def _isolated(tasks: list[Task]) -> Generator[tuple[Task, Row | str], None, None]:
    """Each task with its row or error, from a child process that is replaced if it dies."""
    context, at = multiprocessing.get_context("fork"), 0
    while at < len(tasks):
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(tasks[at:], ours, theirs))
        child.start()
        theirs.close()
        try:
            while at < len(tasks):
                yield tasks[at], ours.recv()
                at += 1
        except EOFError:
            child.join()
            yield tasks[at], _death(child.exitcode or 0)
            at += 1
        finally:
            child.terminate()
            child.join()


def _death(status: int) -> str:
    cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
    if cause == "SIGKILL":
        return "the process was killed (SIGKILL), most likely for lack of memory."
    return (
        f"the process crashed ({cause}). A plugin may index past the end of an array: "
        "`aco solve --interpret` with these settings checks every index."
    )


def _work(tasks: list[Task], parents_end: Connection, pipe: Connection) -> None:
    parents_end.close()  # so that sending fails, and this process ends, if the parent is killed
    for result in _results(tasks):
        pipe.send(result)


def _results(tasks: list[Task]) -> Iterator[Row | str]:
    current, execute = None, None
    for cell, seed, key, request in tasks:
        try:
            if cell is not current or execute is None:
                current, execute = cell, None
                execute = prepare(cell)
            yield execute(seed, key, request)
        except Exception as error:
            message = str(error) if isinstance(error, AcoError) else repr(error)
            _log_once("".join(traceback.format_exception(error)))
            yield message


@cache
def _log_once(report: str) -> None:
    print(report, file=sys.stderr, flush=True)
