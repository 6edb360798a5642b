"""What a study may declare under `analyses`. Light to import: the planner checks these."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from aco_plugins.analysis.findings import Drawn, Findings
from aco_plugins.errors import AcoError, unknown
from aco_plugins.plugins.hooks import hookimpl
from aco_plugins.settings import Fraction, Kind, Name, Names

if TYPE_CHECKING:
    from pandas import DataFrame

    from aco_plugins.analysis.data import Data

Transform = Annotated[
    Literal["none", "sqrt", "log", "reciprocal", "square"],
    BeforeValidator(lambda word: str(word).lower()),
]


class Output(Kind):
    """What every analysis and figure takes."""

    module: ClassVar[str] = ""
    """Where its code is, if it is slow to import: a function `analyse`, or `draw` for a figure."""
    column_keys: ClassVar[tuple[str, ...]] = ()
    """The keys whose values name factors or other columns."""

    title: Name | None = None
    """Its heading in the report."""
    response: Name | None = None
    """The column to study. The default is gap where it is known, and otherwise value."""
    goal: Literal["min", "max"] | None = None
    """Which way is better. The default is the problem's for value, and otherwise min."""
    where: dict[Name, Any] = Field(default_factory=dict)
    """Use only the runs with these values, such as {items: [400, 4000]}."""

    def columns(self) -> list[str]:
        """Every column that it names."""
        named = [self.response, *self.where]
        for key in self.column_keys:
            value = getattr(self, key)
            named += value if isinstance(value, list | dict) else [value]
        return [name for name in named if name is not None]

    def named_levels(self) -> list[tuple[str, Any]]:
        """Every level that it names, with its column."""
        return [(k, x) for k, v in self.where.items() for x in (v if type(v) is list else [v])]

    def modules(self) -> list[str]:
        return [self.module] if self.module else []

    def _in_module(self, function: str) -> Any:
        if not self.module:
            raise NotImplementedError(f"{type(self).__name__} does not define {function}")
        return getattr(import_module(self.module), function)


class Analysis(Output):
    """Turns runs into sentences and tables."""

    plugin_kind = "analysis"
    tables: ClassVar[tuple[str, ...]] = ()
    """The tables that it may write. Each can be a target of the workflow."""
    plots: ClassVar[str] = ""
    """The module whose function `draw` turns its tables into figures."""

    def analyse(self, data: "Data") -> Findings:
        """Raise `AcoError` if the data cannot support it, and the report will say so."""
        return self._in_module("analyse")(self, data)

    def draw(self, tables: Mapping[str, "DataFrame"], data: "Data") -> Iterable[tuple[str, Drawn]]:
        """Its figures, each with a name."""
        return import_module(self.plots).draw(self, tables, data) if self.plots else ()

    def fresh_runs(self) -> int:
        """Roughly how many runs it asks of `data.run_points`, for sizing its job."""
        return 0

    def modules(self) -> list[str]:
        return [name for name in (self.module, self.plots) if name]


class Model(Analysis):
    """What every analysis that fits a linear model takes."""

    column_keys: ClassVar[tuple[str, ...]] = ("factors", "blocks", "categorical", "log", "hold")

    transform: Transform = "none"
    """Applied to the response before fitting."""
    factors: Names | None = None
    """The factors of the model. The default is all that vary."""
    terms: Names | None = None
    """Terms in order, such as [alpha, beta, "alpha:beta", alpha^2]. They replace `model`."""
    model: Literal["main", "interactions", "quadratic"] | None = None
    """Main effects, with two-factor interactions, or with squares too. The design chooses."""
    blocks: Names | None = None
    """Factors that only shift the response. Default: those that say which instance it is."""
    categorical: Names = Field(default_factory=list)
    """Numeric factors to treat as categories."""
    log: Names = Field(default_factory=list)
    """Numeric factors that enter as their base-10 logarithm."""
    hold: Names | None = None
    """Factors that cannot be chosen: each level gets a best setting. Default: the instance's."""

    def columns(self) -> list[str]:
        return [
            *super().columns(),
            *(name for term in self.terms or [] for name in split_term(term)),
        ]


class Regression(Model):
    """A linear model with its tables, diagnostics and best setting."""

    kind = "regression"
    module = "aco_plugins.analysis.regression.analyse"
    plots = "aco_plugins.figures.regression"
    tables = (
        *("anova", "best", "coded", "fit", "importance_by_budget"),
        *("predictions", "published", "reduced", "regression"),
    )
    file_keys = ("published",)

    eliminate: Fraction = Field(0.05, gt=0, lt=1)
    """The p-value above which backward elimination drops a term."""
    predict: dict[Name, dict[Name, Any]] = Field(default_factory=dict)
    """Named points at which to predict, such as {mine: {alpha: 2, ants: 150}}."""
    published: str | None = None
    """A CSV with the columns term, coef and maybe importance, to show beside ours."""

    def columns(self) -> list[str]:
        return [*super().columns(), *(name for point in self.predict.values() for name in point)]


class Difference(Analysis):
    """The mean of each level less that of a baseline, with 95% intervals."""

    kind = "difference"
    module = "aco_plugins.analysis.difference"
    tables = ("difference",)
    column_keys = ("by", "within", "across")

    by: Name
    """The factor whose levels are compared."""
    baseline: Any = None
    """The level that the others are compared with. The default is the first."""
    within: Names = Field(default_factory=list)
    """Compare apart at each level of these factors. The others are averaged over."""
    across: Name | None = None
    """The units over which the interval is taken. The default is the unit of error."""
    ratio: bool = False
    """Give the ratio of geometric means, as suits run times."""

    def named_levels(self) -> list[tuple[str, Any]]:
        own = [] if self.baseline is None else [(self.by, self.baseline)]
        return super().named_levels() + own


class Describe(Analysis):
    """Mean, median, mode, best, spread and percentiles, with a ranking of the cells."""

    kind = "describe"
    module = "aco_plugins.analysis.describe"
    plots = "aco_plugins.figures.describe"
    tables = ("ranking", "summary")
    column_keys = ("by",)

    by: Names | None = None
    """The factors whose combinations are ranked. The default is all but the instance's."""


class Compare(Analysis):
    """Rank tests of alternatives, with effect sizes and a critical-difference diagram."""

    kind = "compare"
    module = "aco_plugins.analysis.compare"
    plots = "aco_plugins.figures.compare"
    tables = ("means", "overall_test", "pairs", "ranks")
    column_keys = ("by", "across")

    by: Names | None = None
    """The factors that make up an alternative. The default is all but the instance's."""
    across: Names | None = None
    """The factors that make up a block. The default is all the others."""


class Tune(Model):
    """Runs the model's best setting on fresh seeds, beside the design's best cell."""

    kind = "tune"
    module = "aco_plugins.analysis.tune"
    plots = "aco_plugins.figures.tune"
    tables = ("confirmation",)

    replicates: int = Field(30, ge=2, le=100_000)
    """Fresh runs of each setting."""
    also: dict[Name, dict[Name, Any]] = Field(default_factory=dict)
    """Further named points to run. A factor left out is run at all its levels."""

    def columns(self) -> list[str]:
        return [*super().columns(), *(name for point in self.also.values() for name in point)]

    def fresh_runs(self) -> int:
        return 20 * self.replicates


class Race(Analysis):
    """The winner of a race beside the defaults on runs that it never saw, and why it won."""

    kind = "race"
    module = "aco_plugins.analysis.race"
    plots = "aco_plugins.figures.race"
    tables = ("ablation", "failures", "held_out", "importance", "progress", "survivors")

    def columns(self) -> list[str]:
        return [*super().columns(), "phase"]


class TraceExport(Analysis):
    """Every improvement of every run as one long CSV, for IOHanalyzer's tools."""

    kind = "traces"
    module = "aco_plugins.analysis.traces"
    tables = ("traces",)


@hookimpl
def aco_analyses() -> list[type[Analysis]]:
    return [Describe, Regression, Difference, Tune, Compare, Race, TraceExport]


def split_term(term: str) -> list[str]:
    """The factors of a term: `a:b` gives a and b, and `a^2` gives a twice."""
    parts = [part.strip() for part in term.split(":")]
    return [name for p in parts for name in ([p[:-2]] * 2 if p.endswith("^2") else [p])]


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column that `name` means, in any letter case."""
    known = list(columns)
    matches = [name] if name in known else [c for c in known if c.lower() == name.strip().lower()]
    if len(matches) > 1:
        raise AcoError(f"'{name}' could be any of the columns {', '.join(matches)}.")
    if not matches:
        raise unknown("column", name, known)
    return matches[0]
