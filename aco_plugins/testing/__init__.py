"""A conformance kit for plugins. Derive a test class from one of these, and run pytest."""

import pytest

pytest.register_assert_rewrite("aco_plugins.testing.conformance")

from aco_plugins.testing.conformance import (  # noqa: E402
    LocalSearchConformance,
    ProblemConformance,
    SelectionConformance,
    UpdateConformance,
)

__all__ = [
    "LocalSearchConformance",
    "ProblemConformance",
    "SelectionConformance",
    "UpdateConformance",
]
