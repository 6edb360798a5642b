"""Compiles the loop for one combination of plugins, and keeps it on disk."""

import gc
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from aco_plugins.engine import kernels
from aco_plugins.engine.intrinsics import processor
from aco_plugins.engine.methods import OPTIONS, register_kernels
from aco_plugins.errors import AcoError
from aco_plugins.files import cache_folder
from aco_plugins.fingerprint import code_digest, digest, source_files

_compiled: dict[tuple[Any, ...], Any] = {}
_log = logging.getLogger("aco_plugins")
rtsys.initialize(cpu_target.target_context)  # what cached code needs of the compiler


def compile_for(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """`function` as machine code for arguments of the same types as these."""
    key = function, _outline(arguments)
    if key not in _compiled:
        signature = tuple(map(numba.typeof, arguments))
        dispatcher = numba.njit(**OPTIONS)(function)
        with _disk_cache(dispatcher, signature, _classes(arguments)) as stored:
            if not stored:
                _log.info("Compiling this combination of plugins. It takes a few seconds, once.")
            register_kernels()
            try:
                with _without_collection():
                    _compiled[key] = dispatcher.compile(signature)
            except NumbaError as error:
                raise AcoError(_explain(error)) from error
    return _compiled[key]


def _outline(part: Any) -> Any:
    """What decides a value's numba type, found in a twentieth of the time."""
    kind = type(part)
    if issubclass(kind, tuple):
        return kind, *map(_outline, part)
    if issubclass(kind, np.ndarray):
        flags = part.flags
        return part.dtype, part.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return kind, getattr(part, "dtype", None)


@contextmanager
def _without_collection() -> Iterator[None]:
    """numba makes millions of objects that stay alive, and the collector would keep rescanning."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _classes(part: Any) -> set[type]:
    if not isinstance(part, tuple):
        return set()
    return ({type(part)} & kernels.CLASSES.keys()).union(*map(_classes, part))


@contextmanager
def _disk_cache(dispatcher: Any, signature: tuple[Any, ...], classes: set[type]) -> Iterator[bool]:
    """Give this combination a cache folder of its own, and say whether it is filled.

    numba watches only the loop's own file, and one unreadable entry spoils a shared index.
    """
    modules = sorted({__name__, dispatcher.__module__, *(state.__module__ for state in classes)})
    if any("<locals>" in state.__qualname__ for state in classes) or _changed_under_us(modules):
        yield False
        return
    options = str(numba.config.OPT), numba.config.BOUNDSCHECK
    key = digest(
        code_digest(*modules),
        dispatcher.__name__,
        str(signature),
        numba.__version__,
        sys.version,
        processor(),
        options,
    )
    folder = cache_folder() / key
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "lock").acquire()
    except OSError:  # a read-only home, as on some cluster nodes
        yield False
        return
    with lock:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        dispatcher._cache = _QuickCache(dispatcher.py_func)
        numba.config.CACHE_DIR = usual
        yield any(folder.glob("*/*.nbc"))


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all that numba would need to compile it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _changed_under_us(modules: list[str]) -> bool:
    """Whether the code in memory may differ from the files, so that their hash is not its own."""
    files, soon = source_files(*modules), time.time() + 1
    return any(not file or kernels.LOADED_AT < file.stat().st_mtime < soon for file in files)


def _explain(error: NumbaError) -> str:
    """The innermost cause and place in numba's long report, and what to do."""
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = list(re.finditer(r'(?:File "| at )([^"\n]+\.py)(?:", line | \()(\d+)', report))
    own = next((place for place in places if f"numba{os.sep}" not in place[1]), None)
    where = f"{Path(own[1]).resolve()}, line {own[2]}" if own else "a plugin"
    if "NRT required" in report or "Only accept returning of array" in report:
        return (
            f"{where} cannot be compiled: it creates or returns an array or list. Create it in "
            "`state`, or mark the class `@compiled(allocates=True)`."
        )
    before = report[: places[0].start()] if places else report
    cause = re.split(r"\(step: [^)]*\)\s*", before)[-1].strip().partition("\n")[0]
    cause = re.sub(r"[\w.]+\.(\w+)\.\d+\(.*", r"\1", cause)  # a state's type is pages long
    return (
        f"{where} cannot be compiled: {cause}\nUse only numbers, arrays and `@kernel` functions "
        "there, or remove `@compiled` to run the class as plain Python."
    )
