"""The tables and findings of a regression."""

from pathlib import Path
from typing import Any

import pandas as pd
from statsmodels.stats.multitest import multipletests

from aco_plugins.analysis.data import Data
from aco_plugins.analysis.findings import Findings, Table, listing, number, p_value, point
from aco_plugins.analysis.regression import checks, effects
from aco_plugins.analysis.regression.best import best_settings, extrapolated, named_points
from aco_plugins.analysis.regression.fit import Fit, eliminate, positions
from aco_plugins.analysis.regression.model import Modelled, build_model
from aco_plugins.analysis.regression.published import beside_published
from aco_plugins.analysis.regression.transforms import box_cox
from aco_plugins.analysis.specs import Regression

IMPORTANCE = "Importance is a percentage of the regression's sum of squares."


def analyse(spec: Regression, data: Data) -> Findings:
    model = build_model(spec, data)
    anova = model.coded.by_term()
    anova["p_holm"] = (
        multipletests(anova["p"], method="holm")[1] if model.coded.testable else anova["p"]
    )
    ranked = [list(positions(model.coded.columns))[at] for at in anova["seq_ss"].argsort()[::-1]]
    best = best_settings(model)

    found = Findings(f"Regression of {model.label}")
    found.sentences = _conclusions(model, anova)
    found.cautions = [*model.cautions, *checks.cautions(model, anova)]
    _add_coded(found, model, anova)
    _add_best(found, model, best)
    final = _add_natural(found, model, spec)
    if spec.predict:
        _add_predictions(found, model, final, named_points(model, spec.predict))
    if spec.published:
        found.tables["published"], sentence = beside_published(model, Path(spec.published))
        found.sentences.append(sentence)
    plotted = {
        "residuals": effects.residuals(final, model.label),
        "main_effects": effects.main_effects(model),
        "interactions": effects.interactions(model, ranked),
        "half_normal": effects.half_normal(model.coded.coefficients()),
        "contour": effects.contour(model, ranked, best.iloc[0]),
    }
    found.tables |= {name: Table(frame, "", "plotted") for name, frame in plotted.items()}
    found.tables["importance_by_budget"] = Table(
        effects.importance_over_budget(model),
        "Each factor's percentage of all variation, at checkpoints of the same runs.",
        "folded",
    )
    return found


def _conclusions(model: Modelled, anova: pd.DataFrame) -> list[str]:
    summary, coded = model.coded.summary(), model.coded.coefficients().set_index("term")
    sentences = [
        f"The model explains {100 * summary['r_squared']:.1f}% of the variation in {model.label} "
        f"over {summary['runs']:,} runs."
    ]
    if not model.coded.testable:
        return sentences
    clear = anova[(anova["p_holm"] <= 0.05) & ~anova["term"].isin(model.blocks)]
    if clear.empty:
        return [*sentences, "No term stands out from the noise, once their number is allowed for."]

    def described(term: str, share: float) -> str:
        predictor, way = model.predictors.get(term), ""
        if predictor and predictor.labels == [term] and f"{term}:{term}" not in set(clear["term"]):
            subject = "raising it" if predictor.numeric else number(predictor.levels[1])
            way = (
                f"; {subject} {'raises' if coded['coef'][term] > 0 else 'lowers'} {model.response}"
            )
        return f"{term} ({share:.1f}% of all variation{way})"

    top = clear.nlargest(3, "seq_ss")
    sentences.append(
        f"What matters most: {listing(map(described, top['term'], top['share_of_total']))}."
    )
    acting = {name for term in clear["term"] for name in (term, *term.split(":"))}
    if idle := [name for name in model.predictors if name not in acting | set(model.blocks)]:
        sentences.append(f"No effect shows for {listing(idle)}, alone or in an interaction.")
    return sentences


def _add_coded(found: Findings, model: Modelled, anova: pd.DataFrame) -> None:
    errors = " Variance differs between cells, so errors are robust (HC3)." * model.robust
    found.tables["anova"] = Table(
        anova,
        f"The hierarchical model of {model.label} in coded units, term by term. The findings rest "
        f"on it. {IMPORTANCE} p_holm allows for the number of terms.{errors}",
    )
    ends = [
        f"{p.name} {number(p.levels[0])} to {number(p.levels[-1])}{' (log scale)' * p.log}"
        for p in model.predictors.values()
        if p.labels == [p.name]
    ]
    found.tables["coded"] = Table(
        model.coded.coefficients(),
        f"Its coefficients, with 95% intervals. From -1 to +1: {listing(ends, 20)}. A category of "
        f"a wider factor is measured from the mean of all.{errors}",
        "folded",
    )


def _add_best(found: Findings, model: Modelled, best: pd.DataFrame) -> None:
    if set(model.predictors) <= {*model.held, *model.blocks}:
        return
    predicted = model.predict(best)
    table = pd.concat([best.dropna(axis=1, how="all"), predicted], axis=1)
    found.tables["best"] = Table(
        table.infer_objects(),
        f"The setting with the {'highest' if model.maximise else 'lowest'} predicted "
        f"{model.response} inside the design's range, with a 95% interval. It is a prediction.",
    )
    fitted = model.coded.estimate(model.coded.matrix(best))["mean"]
    if not fitted.between(model.y.min(), model.y.max()).all():
        found.cautions.append(
            f"At its best setting the model predicts a better {model.response} than any run "
            "reached. It overshoots there, so other settings may be as good or better."
        )
    if len(best) <= 3:
        for (_, row), value in zip(best.iterrows(), predicted["predicted"], strict=True):
            held = point(dict(row[model.held]))
            found.sentences.append(
                f"The model's best setting{f' at {held}' * bool(held)} is "
                f"{point(dict(row.drop(model.held)))}, with a predicted {model.response} of "
                f"{number(value)}."
            )


def _add_predictions(found: Findings, model: Modelled, natural: Fit, points: pd.DataFrame) -> None:
    outside = extrapolated(model, points)
    given = points.dropna(axis=1, how="all").infer_objects().reset_index(names="point")
    classical = model.transform.back(natural.matrix(points) @ natural.result.params)
    predicted = model.predict(points).assign(predicted_natural=classical, extrapolated=outside)
    found.tables["predictions"] = Table(
        pd.concat([given, predicted], axis=1),
        f"The predicted {model.response} at named points, with 95% intervals. predicted_natural is "
        "from the model in natural units instead.",
    )
    found.cautions += [
        f"The prediction at '{label}' is an extrapolation: it leaves the design's range in {names}."
        for label, names in zip(points.index, outside, strict=True)
        if names
    ]


def _add_natural(found: Findings, model: Modelled, spec: Regression) -> Fit:
    """The classical tables. Returns the model that they end at."""
    full = final = model.natural(model.terms)
    fits: dict[str, Any] = full.summary() | {
        f"coded_{k}": model.coded.summary()[k] for k in ("r_squared", "f")
    }
    fits |= {"robust_errors": model.robust, "lack_of_fit_p": checks.lack_of_fit(model)}
    if suggestion := box_cox(model.coded, model.data.runs[model.response].to_numpy(float)):
        fits |= {"box_cox_power": suggestion[0], "suggested_transform": suggestion[1]}
    classical = full.coefficients().drop(columns=["low", "high"])
    found.tables["regression"] = Table(
        classical,
        f"All terms in natural units, with ordinary errors ({_quality(full)}). {IMPORTANCE}",
        "shown" if spec.terms else "folded",
    )
    if full.testable:
        reduced = model.natural(eliminate(full, spec.eliminate))
        final = full if spec.terms or not reduced.terms else reduced
        fits |= {f"reduced_{k}": reduced.summary()[k] for k in ("r_squared", "f")}
        found.tables["reduced"] = Table(
            reduced.coefficients().drop(columns=["low", "high"]),
            f"What backward elimination at {spec.eliminate:g} leaves, in natural units and without "
            f"hierarchy ({_quality(reduced)}). Its p-values are flattered by the selection.",
            "folded" if spec.terms else "shown",
        )
    found.tables["fit"] = Table(pd.DataFrame([fits]), "How well the models fit.", "folded")
    if suggestion and suggestion[1] != spec.transform and model.robust:
        found.cautions.append(
            f"Variance differs between cells, and the Box-Cox power is {suggestion[0]:g}: "
            f"`transform: {suggestion[1]}` may suit {model.response} better."
        )
    return final


def _quality(model: Fit) -> str:
    summary = model.summary()
    test = f", F {summary['f']:.2f}, {p_value(summary['p'])}" if pd.notna(summary["f"]) else ""
    return f"R² {100 * summary['r_squared']:.1f}%{test}"
