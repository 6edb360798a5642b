"""What a race may choose from. The plugins say which settings act, and what they decline."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from aco_plugins.analysis.columns import RACE_COLUMNS
from aco_plugins.errors import AcoError, located, unknown
from aco_plugins.plugins.resolve import setting_name
from aco_plugins.settings import UNSET
from aco_plugins.study.cases import Case, cases_of, held_out_factors, untuned_factors
from aco_plugins.study.cells import BLANK, Cell, levels_of, settings_of
from aco_plugins.study.factors import Level
from aco_plugins.study.file import Study
from aco_plugins.study.parameters import Parameter
from aco_plugins.study.run_configs import RunConfigs

MOST_PARAMETERS, MOST_CHOICES = 100, 300
Candidate = dict[str, Any]
"""Values of parameters, by their names."""


class Space:
    def __init__(self, study: Study, configs: RunConfigs) -> None:
        self.study, self.configs = study, configs
        untuned = untuned_factors(study)
        tuned = (factor for factor in study.factors if factor not in untuned)
        # By name, so that their order in the file changes no run.
        self.tuned = sorted(tuned, key=lambda f: (f.family, f.within is not None, f.name))
        self.parameters = [Parameter(factor) for factor in self.tuned]
        self._names = {factor.name for factor in self.tuned}
        self.training = cases_of(study, untuned)
        self.held_out: list[Case] = []
        if study.file.held_out:
            self.held_out = cases_of(study, held_out_factors(study, untuned))
        self.kinds = list({case.kind: case for case in self.training}.values())
        """A training case of each kind. What can be run on these can be run on all."""
        self._refuse_unfit()

    def written(self, candidate: Candidate, case: Case) -> dict[str, Any]:
        """The settings of a candidate on an instance. A parameter that it lacks is left out."""
        levels = self._levels(candidate)
        tuned = settings_of(self.tuned, [levels.get(factor.name, BLANK) for factor in self.tuned])
        return self.study.settings | case.settings | tuned

    def cell(self, candidate: Candidate, case: Case, more: Mapping[str, Any] = {}) -> Cell:
        config, values = self.configs.make(self.written(candidate, case) | dict(more))
        levels, factors = case.levels | self._levels(candidate), self.study.factors
        row = [levels.get(factor.name, BLANK) for factor in factors]
        return Cell(levels_of(factors, row, values), config)

    def draft(self, shares: Iterable[float]) -> Candidate:
        """A value for every parameter."""
        return {p.name: p.at(share) for p, share in zip(self.parameters, shares, strict=True)}

    def acting(self, draft: Candidate) -> Candidate:
        """Without the values that make no difference. Raises `AcoError` if it cannot be run."""
        read, idle = self._read_and_idle(draft)
        lean = {name: value for name, value in draft.items() if name in read - idle}
        # A setting may be idle only because of its own value, and then its default would act.
        if not idle or (self.can_run(lean) and idle <= self._read_and_idle(lean)[1]):
            return lean
        return {name: value for name, value in draft.items() if name in read}

    def can_run(self, draft: Candidate) -> bool:
        with suppress(AcoError):
            return all(self.cell(draft, case) for case in self.kinds)
        return False

    def completed(self, partial: Candidate) -> Candidate:
        """With each other parameter as near to its default as it can be."""
        whole = dict(partial)
        # A choice of plugin goes first, since it decides the defaults of that plugin's settings.
        lacking = (parameter for parameter in self.parameters if parameter.name not in partial)
        for parameter in sorted(lacking, key=lambda parameter: parameter.ordered):
            usual = None
            with suppress(AcoError):  # an external program has no defaults
                settings = self.cell(whole, self.kinds[0]).config.settings
                usual = json.loads(settings).get(parameter.factor.setting)
            whole[parameter.name] = parameter.nearest(UNSET if usual is None else usual)
        return whole

    def read(self, typed: Mapping[str, Any]) -> Candidate:
        """Values as a user names them. Inside a named level, the setting's name will do."""
        given, found = {setting_name(name): value for name, value in typed.items()}, Candidate()
        used = set()
        for parameter in self.parameters:
            factor, names = parameter.factor, {setting_name(parameter.name)}
            if factor.within and found.get(factor.within[0]) == factor.within[1]:
                names.add(factor.setting)
            for name in names & given.keys():
                found[parameter.name] = parameter.read(given[name])
                used.add(name)
        if unused := given.keys() - used:
            raise unknown("tuned factor", min(unused), (p.name for p in self.parameters))
        return found

    def _levels(self, candidate: Candidate) -> dict[str, Level]:
        return {p.name: p.level(candidate[p.name]) for p in self.parameters if p.name in candidate}

    def _read_and_idle(self, draft: Candidate) -> tuple[set[str], set[str]]:
        """The parameters that are read on some kind of case, and those of them that act on none."""
        read, acting = set(), set()
        for cell in (self.cell(draft, case) for case in self.kinds):
            for factor, label in zip(self.study.factors, cell.levels, strict=True):
                if label is not None and factor.name in self._names:
                    read.add(factor.name)
                    if factor.named or factor.setting not in cell.config.idle:
                        acting.add(factor.name)
        return read, read - acting

    def _refuse_unfit(self) -> None:
        if "seed" in self.study.typed_settings():
            raise AcoError("a race chooses the seeds of its runs. Use the top-level `seed`.")
        for factor in self.study.factors:
            if factor.name in RACE_COLUMNS:
                raise AcoError(f"factors: {factor.name}: a race has a result of this name.")
        choices = sum(len(p.choices) for p in self.parameters if not p.ordered)
        with located("factors"):
            if all(len(parameter.choices) == 1 for parameter in self.parameters):
                raise AcoError("there is nothing to tune. Give a setting a range or a list.")
            if len(self.parameters) > MOST_PARAMETERS or choices > MOST_CHOICES:
                raise AcoError(
                    f"a race tunes up to {MOST_PARAMETERS} factors, with up to {MOST_CHOICES} "
                    "categories in all."
                )
