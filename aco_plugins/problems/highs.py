"""Exact solutions of integer programs."""

from typing import Any

from aco_plugins.api import Floats


def minimise(
    costs: Floats, constraints: list[tuple[Any, Any, Any]], seconds: float, whole: Any = 1
) -> tuple[Floats | None, bool]:
    """HiGHS's best x in [0, 1] under rows of (matrix, low, high), and whether it is optimal."""
    from scipy.optimize import milp  # slow to import, and runs never need it

    options = {"mip_rel_gap": 0, "time_limit": max(seconds, 1e-3)}
    result = milp(costs, constraints=constraints, integrality=whole, bounds=(0, 1), options=options)
    return result.x, bool(result.success)
