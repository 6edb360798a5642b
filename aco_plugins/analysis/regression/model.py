"""From a declaration and runs to the hierarchical, coded model that conclusions rest on."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.stats.diagnostic import het_breuschpagan

from aco_plugins.analysis.data import Data, select
from aco_plugins.analysis.findings import listing
from aco_plugins.analysis.regression.fit import Fit, fit
from aco_plugins.analysis.regression.terms import (
    Matrix,
    Predictor,
    Term,
    hierarchical,
    spell,
    standard_terms,
)
from aco_plugins.analysis.regression.transforms import TRANSFORMS, Transform, transformed
from aco_plugins.analysis.specs import Model, split_term
from aco_plugins.errors import AcoError, Uninformative

MOST_COLUMNS = 1000
UNEQUAL_VARIANCE = 0.01  # the p-value of Breusch and Pagan's test below which errors are robust


@dataclass(frozen=True)
class Modelled:
    data: Data
    response: str
    transform: Transform
    y: Matrix
    predictors: dict[str, Predictor]
    blocks: list[str]
    held: list[str]
    maximise: bool
    terms: list[Term]
    """As declared. The coded model has these and all that they contain."""
    coded: Fit
    robust: bool
    cautions: list[str]

    @property
    def label(self) -> str:
        return self.transform.label.format(self.response)

    def points(self) -> pd.DataFrame:
        """The distinct combinations of levels that were run."""
        return self.data.runs[list(self.predictors)].drop_duplicates()

    def natural(self, terms: list[Term]) -> Fit:
        return fit(self.data.runs, self.y, terms, self.predictors, coded=False)

    def predict(self, points: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, `low` and `high` in the response's own units."""
        estimate = self.coded.estimate(self.coded.matrix(points))
        with np.errstate(divide="ignore"):
            return self.transform.back(estimate).rename(columns={"mean": "predicted"})

    def term(self, written: str) -> Term:
        return tuple(self.data.column(name) for name in split_term(written))


def build_model(spec: Model, data: Data) -> Modelled:
    data, response, cautions = select(data, spec)
    y = transformed(spec.transform, response, data.runs[response].to_numpy(float))
    blocks = [data.column(name) for name in spec.blocks]
    declared = [tuple(map(data.column, split_term(term))) for term in spec.terms or []]
    names = [name for term in declared for name in term] or [
        data.column(name) for name in spec.factors or data.factors
    ]
    predictors = _predictors(spec, data, list(dict.fromkeys(blocks + names)), response, cautions)
    blocks = [name for name in blocks if name in predictors]
    free = [p for p in predictors.values() if p.name not in blocks]
    if not predictors:
        raise Uninformative(" ".join(["no factor varies among these runs.", *cautions]))

    model = spec.model or data.model.replace("ranks", "interactions")
    declared = [term for term in declared if set(term) <= set(predictors)]
    first = [(name,) for name in blocks]
    terms = list(dict.fromkeys(first + (declared or standard_terms(free, model))))
    # Left to choose, the conclusions allow for curvature wherever it can be seen.
    curved = not (spec.terms or spec.model) and model == "interactions"
    coded_terms = hierarchical(first + standard_terms(free, "quadratic") if curved else terms)
    _refuse_too_wide(coded_terms, predictors)
    if np.ptp(y) <= 1e-12 * np.abs(y).max():
        raise Uninformative(
            f"{response} is {data.runs[response].iloc[0]:g} in every run, so no factor shows."
        )
    coded = fit(data.runs, y, coded_terms, predictors, coded=True)
    robust = _variance_is_unequal(coded)
    held = data.instance_factors if spec.hold is None else map(data.column, spec.hold)
    return Modelled(
        data=data,
        response=response,
        transform=TRANSFORMS[spec.transform],
        y=y,
        predictors=predictors,
        blocks=blocks,
        held=[name for name in held if name in predictors and name not in blocks],
        maximise=data.more_is_better(response, spec.goal),
        terms=terms,
        coded=coded.robust() if robust else coded,
        robust=robust,
        cautions=cautions,
    )


def _predictors(
    spec: Model, data: Data, names: list[str], response: str, cautions: list[str]
) -> dict[str, Predictor]:
    categorical = {data.column(name) for name in [*spec.categorical, *spec.blocks]}
    logarithmic = {data.column(name) for name in spec.log}
    predictors, constant = {}, []
    for name in names:
        if name == response:
            raise AcoError(f"{name} is the response, so it cannot be a factor too.")
        levels, column = data.levels_of(name), data.runs[name]
        numeric = pd.api.types.is_any_real_numeric_dtype(column) and name not in categorical
        if len(levels) > 1:
            log = name in logarithmic or (numeric and not spec.terms and _spans_decades(levels))
            predictors[name] = Predictor(
                name, levels, numeric, log, natural_log=name in logarithmic
            )
        elif name not in map(data.column, spec.where):
            constant.append(name)
    if constant:
        cautions.append(
            f"Left out of the model, with one level or none that acts: {listing(constant)}."
        )
    return predictors


def _spans_decades(levels: list[float]) -> bool:
    """Whether levels are spread more like 1, 10, 100 than like 1, 50, 100."""
    low, middle, high = levels[0], float(np.median(levels)), levels[-1]
    return (
        len(levels) > 2
        and 0 < 20 * low <= high
        and middle < (math.sqrt(low * high) + (low + high) / 2) / 2
    )


def _refuse_too_wide(terms: list[Term], predictors: dict[str, Predictor]) -> None:
    widths = {term: math.prod(len(predictors[name].labels) for name in term) for term in terms}
    if sum(widths.values()) > MOST_COLUMNS:
        raise AcoError(
            f"the model has {sum(widths.values()):,} coefficients, and the limit is "
            f"{MOST_COLUMNS:,}. Its widest term is {spell(max(widths, key=widths.__getitem__))}. "
            "Name fewer factors or terms."
        )


def _variance_is_unequal(model: Fit) -> bool:
    result = model.result
    if not model.testable or result.df_model == 0:
        return False
    leverage = np.einsum("ij,ji->i", result.model.exog, result.model.pinv_wexog)
    if leverage.max() > 0.99:  # a run that fits itself has no robust error
        return False
    return bool(het_breuschpagan(result.resid, result.model.exog)[3] < UNEQUAL_VARIANCE)
