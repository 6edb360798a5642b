"""One run of an external program."""

import math
import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Timer
from time import perf_counter
from typing import Any

from aco_plugins.errors import AcoError
from aco_plugins.study.programs import Program


def run_program(program: Program, settings: dict[str, Any], seed: int) -> dict[str, Any]:
    """The run's value, seconds and evaluations. It runs in an empty folder of its own."""
    values = settings | {"seed": seed}
    if "instance" in program.placeholders():
        values["instance"] = Path(settings["instance"]).absolute()
    who = f"the program '{settings['program']}'"
    with TemporaryDirectory() as folder, TemporaryFile() as output:
        started = perf_counter()
        process = subprocess.Popen(
            program.arguments(values),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
        # A timer, since `wait(timeout)` polls, and that would blur the run's time.
        alarm = Timer(program.time_limit, _kill, [process.pid])
        alarm.start()
        try:
            status = process.wait()
            seconds = perf_counter() - started
        finally:
            alarm.cancel()
            _kill(process.pid)
        output.seek(0)
        text = output.read().decode(errors="replace")
    ending = f"Its output ends: {text[-300:].strip()!r}"
    if seconds >= program.time_limit:
        raise AcoError(f"{who} was stopped at its time_limit of {program.time_limit:g} s.")
    if status:
        raise AcoError(f"{who} exited with status {status}. {ending}")
    readings: dict[str, Any] = {"seconds": seconds}
    for name, pattern in (("value", program.value), ("evaluations", program.evaluations)):
        if pattern:
            number = _last_number(pattern, text)
            if not math.isfinite(number):
                raise AcoError(f"{who} printed no {name} that matches {pattern!r}. {ending}")
            readings[name] = number if name == "value" else round(number)
    return readings


def _last_number(pattern: str, text: str) -> float:
    try:
        return float(re.findall(pattern, text, re.MULTILINE)[-1])
    except (IndexError, ValueError):
        return math.nan


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
