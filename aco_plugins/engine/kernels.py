"""Marks for code that is compiled into the loop.

The marks only take notes, so that importing a plugin never imports numba.
"""

import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # float64 in the loop; constructors take any numbers
Integers = NDArray[np.signedinteger]
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

LOADED_AT = time.time()  # no plugin's code was read much before this
FUNCTIONS: list[Callable[..., Any]] = []
CLASSES: dict[type, bool] = {}  # whether the class's methods may allocate
_definitions: Counter[str] = Counter()


class Fault(Exception):
    """Raised inside the loop as `Fault(setting that names the plugin, what it did)`."""


def kernel(function: Function) -> Function:
    """Let compiled methods call this function."""
    FUNCTIONS.append(function)
    return function


def called(method: Function) -> Function:
    """Keep a long method out of its callers. Copies of it would only slow the compiler."""
    method.inlined = False  # type: ignore[attr-defined]
    return method


@overload
def compiled(state: Class, /) -> Class: ...
@overload
def compiled(*, allocates: bool) -> Callable[[Class], Class]: ...
def compiled(state: Any = None, /, *, allocates: bool = False) -> Any:
    """Compile the methods of this `NamedTuple` of arrays and numbers into the loop.

    Methods run without reference counting, which is most of their speed, so they cannot
    create arrays or lists unless `allocates` is set.
    """
    if state is None:
        return lambda later: compiled(later, allocates=allocates)  # type: ignore[call-overload]
    if not getattr(state, "_fields", None):
        state = _padded(state)
    # numba tells tuples apart by name and fields alone, so no two may share a name.
    name = f"{state.__module__}.{state.__qualname__}"
    _definitions[name] += 1
    state.__name__ = f"{name}.{_definitions[name]}"
    CLASSES[state] = allocates
    return state


class _Padding(NamedTuple):
    unused: int = 0


def _padded(state: type) -> type:
    """The same class with a field, since numba drops an empty tuple from a method's arguments."""
    if not issubclass(state, tuple):
        raise TypeError(f"@compiled needs a NamedTuple, and {state.__name__} is not one")
    identity = {"__module__": state.__module__, "__qualname__": state.__qualname__}
    return type(state.__name__, (_Padding,), methods(state) | identity)


def methods(state: type) -> dict[str, Any]:
    """The methods that the author of a state wrote."""
    return {k: v for k, v in vars(state).items() if isfunction(v) and k not in vars(_Padding)}


def variables(**initial: float) -> Any:
    """Numbers that a state can change, as attributes: `now = variables(room=0, cost=0.0)`."""
    layout = _layout(tuple((name, isinstance(value, float)) for name, value in initial.items()))
    return np.array([tuple(initial.values())], layout)[0]


@cache
def _layout(fields: tuple[tuple[str, bool], ...]) -> np.dtype:
    # numba remembers every dtype object that it meets, so equal layouts share one.
    return np.dtype((np.record, [(name, "f8" if real else "i8") for name, real in fields]))


def machine_code(function: Function, arguments: tuple[Any, ...]) -> Function:
    """A function compiled for arguments of these types, and kept on disk."""
    from aco_plugins.engine.compiler import compile_for  # numba takes 0.3 s to import

    return compile_for(function, arguments)


@kernel
def index(number: Any) -> Any:
    """An entry of a narrow array as a full integer, which in numba `int` does not make it."""
    return np.int64(number)
