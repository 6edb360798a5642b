"""Least squares on whatever terms the runs can estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from aco_plugins.analysis.regression.terms import (
    Column,
    Matrix,
    Predictor,
    Term,
    columns_of,
    design_matrix,
    spell,
)

DEPENDENT = 1e-9  # what is left of a unit column that the earlier ones span


@dataclass(frozen=True)
class Fit:
    predictors: Mapping[str, Predictor]
    terms: list[Term]
    coded: bool
    columns: list[Column]
    """Those that could be estimated."""
    aliased: dict[Column, list[Column]]
    """The others, each with the estimated columns that it cannot be told from."""
    kept: list[int]
    norms: Matrix
    """Columns are fitted at unit length, since natural units span many decades."""
    triangle: Matrix
    """R of the QR decomposition of [columns, response]: all that a smaller model needs."""
    result: Any

    @property
    def testable(self) -> bool:
        """Whether any error is left to test against."""
        return bool(self.result.df_resid > 0 and self.result.ssr > 1e-20 * self.result.centered_tss)

    def matrix(self, points: pd.DataFrame) -> Matrix:
        full = design_matrix(points, self.terms, self.predictors, self.coded)
        return full[:, self.kept] / self.norms

    def estimate(self, rows: Matrix) -> pd.DataFrame:
        """`mean`, `low` and `high` of the response at rows of `matrix`."""
        mean = rows @ self.result.params
        low, high = np.full((2, len(rows)), np.nan)
        if self.testable:
            low, high = self.result.get_prediction(rows).conf_int().T
        return pd.DataFrame({"mean": mean, "low": low, "high": high})

    def robust(self) -> "Fit":
        return replace(self, result=self.result.get_robustcov_results("HC3", use_t=True))

    def coefficients(self) -> pd.DataFrame:
        result, unknown = self.result, np.full(len(self.columns), np.nan)
        low, high = result.conf_int().T / self.norms if self.testable else (unknown, unknown)
        squares = np.append(np.nan, self.triangle[1 : len(self.columns), -1] ** 2)
        return pd.DataFrame(
            {
                "term": [column.label for column in self.columns],
                "coef": result.params / self.norms,
                "se": result.bse / self.norms if self.testable else unknown,
                "t": result.tvalues if self.testable else unknown,
                "p": result.pvalues if self.testable else unknown,
                "seq_ss": squares,
                "importance": 100 * squares / np.nansum(squares),
                "share_of_total": 100 * squares / result.centered_tss,
                "low": low,
                "high": high,
            }
        )

    def by_term(self) -> pd.DataFrame:
        """The analysis of variance: sequential sums of squares, and each term's test given all."""
        rows, table = [], self.coefficients()
        for term, at in positions(self.columns).items():
            f, p = term_test(self.result, at) if self.testable else (np.nan, np.nan)
            shares = table.loc[at, ["seq_ss", "importance", "share_of_total"]].sum()
            rows.append({"term": spell(term), "df": len(at), **shares, "f": f, "p": p})
        return pd.DataFrame(rows)

    def summary(self) -> dict[str, float]:
        result, tested = self.result, self.testable and self.result.df_model > 0
        return {
            "r_squared": result.rsquared,
            "f": result.fvalue if tested else np.nan,
            "runs": int(result.nobs),
            "p": result.f_pvalue if tested else np.nan,
            "adjusted_r_squared": result.rsquared_adj if self.testable else np.nan,
            "df_model": int(result.df_model),
            "df_residual": int(result.df_resid),
        }


def fit(
    runs: pd.DataFrame,
    y: Matrix,
    terms: list[Term],
    predictors: Mapping[str, Predictor],
    coded: bool,
) -> Fit:
    """Fit the terms in order, leaving out each column that the earlier ones already span."""
    matrix, columns = design_matrix(runs, terms, predictors, coded), columns_of(terms, predictors)
    norms = np.linalg.norm(matrix, axis=0)
    matrix /= np.where(norms > 0, norms, 1)
    whole = _triangle(np.column_stack([matrix, y]))
    kept, aliases = _independent(whole[:, :-1])
    return Fit(
        predictors=predictors,
        terms=terms,
        coded=coded,
        columns=[columns[at] for at in kept],
        aliased={columns[at]: [columns[twin] for twin in twins] for at, twins in aliases.items()},
        kept=kept,
        norms=norms[kept],
        triangle=_triangle(whole[:, [*kept, -1]]),
        result=OLS(y, matrix[:, kept], hasconst=True).fit(),
    )


def eliminate(full: Fit, threshold: float) -> list[Term]:
    """Backward elimination: drop the least significant term until all pass, ignoring hierarchy."""
    remaining = list(range(len(full.columns)))
    while True:
        # The triangle has the runs' sums of squares in a few rows, so no step reads the runs.
        model = OLS(full.triangle[:, -1], full.triangle[:, remaining])
        model.df_resid = full.result.nobs - len(remaining)
        result, places = model.fit(), positions([full.columns[at] for at in remaining])
        p = {term: term_test(result, at)[1] for term, at in places.items()}
        worst = max(p, key=p.__getitem__, default=None)
        if worst is None or p[worst] <= threshold:
            return list(places)
        remaining = [at for at in remaining if full.columns[at].term != worst]


def positions(columns: list[Column]) -> dict[Term, list[int]]:
    """Where the columns of each term are. The intercept is left out."""
    found: dict[Term, list[int]] = {}
    for at, column in enumerate(columns):
        if column.term:
            found.setdefault(column.term, []).append(at)
    return found


def term_test(result: Any, at: list[int]) -> tuple[float, float]:
    """F and p for the hypothesis that these coefficients are all 0."""
    if len(at) == 1:
        return result.tvalues[at[0]] ** 2, result.pvalues[at[0]]
    test = result.f_test(np.eye(len(result.params))[at])
    return float(test.fvalue), float(test.pvalue)


def _triangle(matrix: Matrix) -> Matrix:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _independent(matrix: Matrix) -> tuple[list[int], dict[int, list[int]]]:
    kept: list[int] = []
    aliases: dict[int, list[int]] = {}
    basis = np.empty((len(matrix), 0))
    for at, column in enumerate(matrix.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # once is not enough for near twins
        if np.linalg.norm(rest) > DEPENDENT:
            kept.append(at)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
        else:
            weights = np.linalg.lstsq(matrix[:, kept], column)[0]
            aliases[at] = [kept[k] for k in np.flatnonzero(np.abs(weights) > 1e-6)]
    return kept, aliases
