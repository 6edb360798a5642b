"""Rank tests of alternatives, after Demšar (2006)."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from aco_plugins.analysis.data import Data, select
from aco_plugins.analysis.findings import Findings, Table, listing, number, p_value
from aco_plugins.analysis.specs import Compare
from aco_plugins.errors import AcoError

MOST_ALTERNATIVES = 40
LEVEL = 0.05


def analyse(spec: Compare, data: Data) -> Findings:
    data, response, cautions = select(data, spec)
    by, across = _roles(spec, data)
    runs = data.runs
    labels = runs[by].drop_duplicates().astype(object)
    if not 2 <= len(labels) <= MOST_ALTERNATIVES:
        raise AcoError(
            f"it takes 2 to {MOST_ALTERNATIVES} alternatives, and `by` gives {len(labels)}."
        )
    names = [_name(row) for _, row in labels.iterrows()]
    alternative = pd.Series(
        np.array(names)[runs.groupby(by, sort=False, dropna=False).ngroup()], runs.index
    )
    sign = -1 if data.more_is_better(response, spec.goal) else 1
    loss = sign * runs[response]

    blocks = across + ["replicate"] * data.paired
    if blocks:
        table = (
            loss.groupby([*(runs[name] for name in blocks), alternative]).mean().unstack()[names]
        )
        complete = table.dropna()
        if len(complete) < 2:
            raise AcoError(f"fewer than two levels of {listing(blocks)} have all the alternatives.")
        if len(complete) < len(table):
            cautions.append(
                f"{len(table) - len(complete)} blocks lack an alternative, and are left out."
            )
        samples = {name: complete[name].to_numpy() for name in names}
        ranks = complete.rank(axis=1).mean()
        scope = f"over {len(complete):,} blocks of {listing(blocks)}"
        if len(names) * (len(names) - 1) / 2 ** len(complete) > LEVEL:
            cautions.append(
                f"{len(complete)} blocks are too few for Wilcoxon's test to separate any of "
                f"{len(names)} alternatives. Add instances, or pair the runs with `seeds: common`."
            )
    else:
        samples = {name: loss[alternative == name].to_numpy() for name in names}
        ranks, scope = loss.rank().groupby(alternative).mean(), f"over {len(runs):,} runs"

    order = list(ranks.sort_values(kind="stable").index)
    overall, pairs = _overall(samples, bool(blocks)), _pairs(samples, order, bool(blocks), sign)
    standing = pd.DataFrame(
        {
            "alternative": order,
            "mean_rank": ranks[order].to_numpy(),
            "mean": [sign * samples[name].mean() for name in order],
            "median": [sign * np.median(samples[name]) for name in order],
            "beats": [
                int((pairs["significant"] & (pairs["ahead"] == name)).sum()) for name in order
            ],
        }
    )
    test = "Wilcoxon's signed-rank test" if blocks else "the Mann-Whitney test"
    caption = (
        f"Every pair by {test}, with Holm's correction. win_rate is the chance that the one ahead "
        "does better, ties counting half, and rank_biserial runs from 0 (alike) to 1 (always)."
    )
    tables = {
        "ranks": Table(standing, f"The alternatives by mean rank {scope}. Rank 1 is the best."),
        "pairs": Table(pairs, caption),
        "overall_test": Table(pd.DataFrame([overall]), "Whether any of them differ.", "folded"),
    }
    if across:
        means = runs[response].groupby([*(runs[name] for name in across), alternative], sort=False)
        caption = f"The mean {response} of each alternative, by {listing(across)}."
        tables = {"means": Table(_side_by_side(means.mean(), names), caption)} | tables
    sentences = _sentences(overall, pairs, order, f"in {response} {scope}")
    return Findings(f"Comparison by {listing(by)}", sentences, cautions, tables)


def _roles(spec: Compare, data: Data) -> tuple[list[str], list[str]]:
    """The factors that make up an alternative, and those that make up a block."""
    varying = data.varying()
    across = [data.column(name) for name in spec.across or []]
    by = [data.column(name) for name in spec.by or []]
    by = by or [name for name in varying if name not in (across or data.instance_factors)]
    # A factor that only some alternatives read cannot form blocks.
    by += [n for n in varying if n not in by + across and data.runs[n].isna().any()]
    if not by:
        raise AcoError("only the instance varies, so there are no alternatives.")
    return by, across if spec.across is not None else [name for name in varying if name not in by]


def _side_by_side(means: pd.Series, names: list[str]) -> pd.DataFrame:
    """A row for each block, in the study's order, and a column for each alternative."""
    wide = means.unstack().reindex(means.index.droplevel(-1).unique())[names]
    return wide.rename(columns=lambda name: name + " " * (name in wide.index.names)).reset_index()


def _name(levels: pd.Series) -> str:
    words = [
        x if isinstance(x, str) else f"{name} {number(x, 10)}"
        for name, x in levels.dropna().items()
    ]
    return ", ".join(words) or "neither"


def _overall(samples: dict[str, Any], blocked: bool) -> dict[str, Any]:
    groups = list(samples.values())
    if not blocked:
        name, result = "Kruskal-Wallis", stats.kruskal(*groups)
    elif len(groups) > 2:
        name, result = "Friedman", stats.friedmanchisquare(*groups)
    else:
        name, result = "Wilcoxon", stats.wilcoxon(*groups)
    return {"test": name, "statistic": result.statistic, "p": np.nan_to_num(result.pvalue, nan=1.0)}


def _pairs(samples: dict[str, Any], order: list[str], blocked: bool, sign: int) -> pd.DataFrame:
    rows = []
    for pair in combinations(order, 2):
        one, other = (samples[name] for name in pair)
        if blocked:
            # Means of equal runs in another order differ in the last digit, which is no win.
            lead = np.where(np.isclose(one, other, rtol=1e-12, atol=0), 0.0, other - one)
            decided = lead[lead != 0]
            sizes = stats.rankdata(np.abs(decided))
            p = stats.wilcoxon(decided).pvalue if decided.size else 1.0
            wins, effect = (
                np.mean(np.sign(lead)) / 2 + 0.5,
                sizes @ np.sign(decided) / max(sizes.sum(), 1),
            )
            shift = np.median(lead)
        else:
            result = stats.mannwhitneyu(other, one)
            p, wins = (
                np.nan_to_num(result.pvalue, nan=1.0),
                result.statistic / (len(one) * len(other)),
            )
            effect, shift = 2 * wins - 1, np.median(other) - np.median(one)
        if effect < 0:  # head to head, the lower mean rank can be behind
            pair, wins, effect, shift = pair[::-1], 1 - wins, -effect, -shift
        rows.append((*pair, -sign * shift + 0.0, wins, effect, float(p)))
    columns = ["ahead", "behind", "median_difference", "win_rate", "rank_biserial", "p"]
    table = pd.DataFrame(rows, columns=columns)
    significant, corrected = multipletests(table["p"], LEVEL, "holm")[:2]
    return table.assign(p_holm=corrected, significant=significant)


def _sentences(
    overall: dict[str, Any], pairs: pd.DataFrame, order: list[str], scope: str
) -> list[str]:
    evidence = f"{scope} ({overall['test']} test, {p_value(overall['p'])})"
    if overall["p"] > LEVEL:
        return [f"No difference shows among the {len(order)} alternatives {evidence}."]
    beaten = list(pairs["behind"][pairs["significant"] & (pairs["ahead"] == order[0])])
    rest = [name for name in order[1:] if name not in beaten]
    verdicts = [f"clearly better than {listing(beaten)}"] * bool(beaten)
    verdicts += [f"not clearly better than {listing(rest)}"] * bool(rest)
    return [
        f"The alternatives differ {evidence}.",
        f"{order[0]} ranks first. It is {', but '.join(verdicts)}.",
    ]
