"""The settings that a winner is judged against: the defaults, and the recommended ones."""

from contextlib import suppress
from typing import Any

from aco_plugins.engine.settings import BUDGETS
from aco_plugins.errors import AcoError
from aco_plugins.plugins.resolve import resolve
from aco_plugins.study.cases import Case
from aco_plugins.study.space import Space

PRESETS = {"defaults": "plain", "recommended": "recommended"}


def baselines(space: Space, cases: list[Case]) -> list[str]:
    """Those that can be run on these cases, and that differ."""
    found: dict[tuple[str, ...], str] = {}
    for name in sorted(PRESETS, key=lambda name: name != own_baseline(space)):
        with suppress(AcoError):
            cells = [space.cell({}, case, baseline_settings(space, name, case)) for case in cases]
            found.setdefault(tuple(cell.config.identity for cell in cells), name)
    return sorted(found.values())


def own_baseline(space: Space) -> str:
    """What the study would run if it tuned nothing."""
    return next(name for name, preset in PRESETS.items() if preset == space.study.file.preset)


def baseline_settings(space: Space, name: str, case: Case) -> dict[str, Any]:
    """In full, so that the study's own preset has no say."""
    study, written = space.study, space.written({}, case)
    if written.get("program") is not None:
        raise AcoError("an external program has no defaults.")
    resolved = resolve(written, study.registry, study.folder, name == "recommended")
    settings = {k: v for k, v in resolved.settings.items() if v is not None and k != "seed"}
    if name == "recommended" != own_baseline(space) and "seconds" not in settings:
        # One evaluation with its local search can take longer than a whole run without.
        limits = resolved.setup.problem.recommended
        settings = {budget: limits[budget] for budget in BUDGETS if budget in limits} | settings
    return settings
