"""Hands jobs to processes that stay alive, since most jobs take less time than their imports."""

import atexit
import json
import os
import subprocess
import sys
from collections import defaultdict

from snakemake.shell import shell

from aco_plugins.workflow.jobs import STEPS, Job
from aco_plugins.workflow.steps import KEEP_MEMORY

# Snakemake sets these for a shell command, so that a job keeps to its cores.
THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
THREAD_LIMITS.append("VECLIB_MAXIMUM_THREADS")

_idle: defaultdict[object, list[subprocess.Popen[str]]] = defaultdict(list)


def carry_out(job: Job, log: str, threads: int, scratch: str) -> None:
    """Runs have workers of their own, which hold no library for statistics or figures."""
    idle = _idle[job.step == "runs", threads, scratch]
    try:
        worker = idle.pop()
    except IndexError:
        worker = _start(dict.fromkeys(THREAD_LIMITS, str(threads)) | {"TMPDIR": scratch})
    assert worker.stdin and worker.stdout
    modules = [f"{STEPS}.{job.step}", *job.imports]
    print(json.dumps([str(job.file), log, modules]), file=worker.stdin, flush=True)
    if status := worker.stdout.readline():
        idle.append(worker)
    if status != "0\n":  # Snakemake would add a traceback to any error but a command's
        shell("exit 1  # the log of this job says why")


def _start(environment: dict[str, str]) -> subprocess.Popen[str]:
    worker = subprocess.Popen(
        [sys.executable, "-m", STEPS],
        env=os.environ | environment | KEEP_MEMORY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(worker.communicate)  # which ends its input, and so the worker
    return worker
