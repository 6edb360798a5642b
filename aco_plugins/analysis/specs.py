"""What a study may declare under `analyses`. Light to import: the planner checks these."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from aco_plugins.errors import AcoError, unknown
from aco_plugins.settings import Fraction, Kind, from_percent, number_or_text

Name = Annotated[
    str, BeforeValidator(lambda name: str(name) if type(name) in (int, float) else name)
]
Names = Annotated[
    list[Name], BeforeValidator(lambda names: names if type(names) is list else [names])
]
Transform = Annotated[
    Literal["none", "sqrt", "log", "reciprocal", "square"],
    BeforeValidator(lambda word: str(word).lower()),
]


class Output(Kind):
    """What every analysis and figure takes."""

    module: ClassVar[str]
    """Its code, which has a function `analyse`, or `draw` for a figure."""
    column_keys: ClassVar[tuple[str, ...]] = ()
    """The keys whose values name factors or other columns."""

    title: Name | None = None
    """Its heading in the report."""
    response: Name | None = None
    """The column to study. The default is gap where it is known, and otherwise value."""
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


class Analysis(Output):
    plots: ClassVar[str | None] = None
    """The module whose `draw` turns its tables into figures."""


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
    blocks: Names = Field(default_factory=list)
    """Factors such as the instance that only shift the response. They enter first."""
    categorical: Names = Field(default_factory=list)
    """Numeric factors to treat as categories."""
    log: Names = Field(default_factory=list)
    """Numeric factors that enter as their base-10 logarithm."""
    hold: Names | None = None
    """Factors that cannot be chosen: each level gets a best setting. Default: the instance's."""
    goal: Literal["min", "max"] | None = None
    """Which way is better. The default is the problem's for value, and otherwise min."""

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

    eliminate: Fraction = Field(0.05, gt=0, lt=1)
    """The p-value above which backward elimination drops a term."""
    predict: dict[Name, dict[Name, Any]] = Field(default_factory=dict)
    """Named points at which to predict, each with a value for every factor."""
    published: str | None = None
    """A CSV with the columns term, coef and maybe importance, to show beside ours."""

    def columns(self) -> list[str]:
        return [*super().columns(), *(name for point in self.predict.values() for name in point)]


class Difference(Analysis):
    """The mean of each level less that of a baseline, with 95% intervals."""

    kind = "difference"
    module = "aco_plugins.analysis.difference"
    column_keys = ("by", "within", "across")

    by: Name
    """The factor whose levels are compared."""
    baseline: Any = None
    """The level that the others are compared with. The default is the first."""
    within: Names = Field(default_factory=list)
    """Compare apart at each level of these factors. The others are averaged over."""
    across: Name | None = None
    """The units over which the interval is taken. The default is the replicates."""
    ratio: bool = False
    """Give the ratio of geometric means, as suits run times."""

    def named_levels(self) -> list[tuple[str, Any]]:
        return super().named_levels() + [(self.by, self.baseline)] * (self.baseline is not None)


ANALYSES: list[type[Analysis]] = [Regression, Difference]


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


def same_level(one: Any, other: Any) -> bool:
    """Whether two spellings mean one level, as 10% and 0.1 do."""
    return _canonical(one) == _canonical(other)


def _canonical(level: Any) -> Any:
    return from_percent(number_or_text(str(level).strip().lower()))
