"""A workbench for experiments on ant colony optimisation."""

from typing import TYPE_CHECKING, Any

from aco_plugins.errors import AcoError

if TYPE_CHECKING:
    from aco_plugins.solving import Result, solve

__all__ = ["AcoError", "Result", "solve"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `aco --help` and light workflow steps skip NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from aco_plugins import solving

    return getattr(solving, name)
