"""Each design's defining property, checked on its matrix."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aco_plugins import AcoError, Experiment, run_study
from aco_plugins.study.file import study_from
from helpers import ROOT

NAMES = "abcdefghijklmnopqrstuvwxyz"
RANGE = {"low": -1, "high": 1}


def study(design, factors, **keys):
    return study_from({"design": design, "factors": factors} | keys, "x", ROOT)


def matrix(design, factors, **keys):
    built = study(design, factors, **keys)
    rows = built.design.rows(built.factors, built.file.seed)
    return pd.DataFrame([[level.label for level in row] for row in rows], columns=list(factors))


def alike(count, levels):
    return dict.fromkeys(NAMES[:count], levels)


def resolution(signs):
    """The length of the shortest word that is constant."""
    for length in range(1, signs.shape[1] + 1):
        for word in combinations(signs, length):
            if signs[list(word)].prod(axis=1).nunique() == 1:
                return length
    return np.inf


def is_orthogonal(table):
    return all(
        pd.crosstab(table[a], table[b]).stack().nunique() == 1 for a, b in combinations(table, 2)
    )


@pytest.mark.parametrize(
    ("factors", "asked", "length", "points"),
    [(7, "III", 3, 8), (9, "V", 5, 128), (6, 6, 6, 32), (8, 4, 4, 16)],
)
def test_fractions_have_their_resolution(factors, asked, length, points):
    signs = matrix({"kind": "fractional_factorial", "resolution": asked}, alike(factors, [-1, 1]))
    assert len(signs.drop_duplicates()) == len(signs) == points
    assert resolution(signs) >= length


def test_generators_and_their_alias_table():
    design = {"kind": "fractional_factorial", "generators": {"b": "-a:c:d"}}
    signs = matrix(design, alike(4, [-1, 1]))
    assert len(signs) == 8 and (signs["b"] == -signs["a"] * signs["c"] * signs["d"]).all()
    built = study(design, alike(4, [-1, 1]))
    aliases = dict(built.design.aliases(built.factors))
    assert (aliases["a"], aliases["a:b"], len(aliases)) == ("-b:c:d", "-c:d", 7)


@pytest.mark.parametrize(("factors", "points"), [(3, 4), (8, 12), (11, 12), (19, 20), (25, 28)])
def test_plackett_burman(factors, points):
    table = matrix("plackett_burman", alike(factors, [0, 1]))
    assert len(table) == points and is_orthogonal(table)


@settings(max_examples=10)
@given(st.integers(2, 7), st.integers(0, 99))
def test_latin_square(n, seed):
    table = matrix("latin_square", alike(3, list(range(n))), seed=seed)
    assert len(table) == n * n and is_orthogonal(table) and (table.nunique() == n).all()


@pytest.mark.parametrize(
    ("levels", "array", "points"),
    [([3] * 4, None, 9), ([2] + [3] * 6, None, 18), ([4] * 3, None, 16), ([2] * 3, "l8", 8)],
)
def test_taguchi(levels, array, points):
    factors = {name: list(range(count)) for name, count in zip(NAMES, levels, strict=False)}
    table = matrix({"kind": "taguchi", "array": array}, factors)
    assert len(table.drop_duplicates()) == points and is_orthogonal(table)


def test_one_factor_at_a_time():
    table = matrix({"kind": "one factor at a time", "baseline": {"b": 2}}, alike(3, [1, 2, 3]))
    assert sorted((table != [1, 2, 1]).sum(axis=1)) == [0] + [1] * 6


def fits_a_quadratic(table):
    x = table.to_numpy(float)
    products = [x[:, i] * x[:, j] for i in range(x.shape[1]) for j in range(i + 1)]
    model = np.column_stack([np.ones(len(x)), x, *products])
    return np.linalg.matrix_rank(model) == model.shape[1]


def test_central_composite():
    faced = matrix("central_composite", alike(3, RANGE))
    assert len(faced) == 8 + 6 + 3 and set(faced["a"]) == {-1, 0, 1} and fits_a_quadratic(faced)
    x = matrix({"kind": "central_composite", "axial": "rotatable"}, alike(3, RANGE))
    assert x.abs().max(axis=None) == 1
    assert (x["a"] ** 4).sum() == pytest.approx(3 * (x["a"] ** 2 * x["b"] ** 2).sum())


def test_box_behnken():
    table = matrix("box_behnken", alike(4, [-1, 1]))
    assert sorted(table.abs().sum(axis=1)) == [0] * 3 + [2] * 24 and fits_a_quadratic(table)


@settings(max_examples=10)
@given(st.integers(0, 2**31))
def test_latin_hypercube(seed):
    factors = {
        "alpha": {"low": 0, "high": 4},
        "q": {"low": 0.01, "high": 100, "scale": "log"},
        "ants": {"low": 1, "high": 5},
        "selection": ["roulette", "uniform"],
    }
    table = matrix({"kind": "latin_hypercube", "samples": 20}, factors, seed=seed)
    assert (
        sorted(table["alpha"] * 5 // 1)
        == sorted((np.log10(table["q"]) + 2) * 5 // 1)
        == list(range(20))
    )
    assert table["ants"].value_counts().to_dict() == dict.fromkeys(range(1, 6), 4)
    assert set(table["selection"].value_counts()) == {10}
    reordered = matrix(
        {"kind": "latin_hypercube", "samples": 20}, dict(reversed(factors.items())), seed=seed
    )
    assert reordered[list(factors)].equals(table)


def test_a_crossed_factor_repeats_the_design_and_centre_points_add_runs():
    factors = {
        "items": [10, 20, 30],
        "alpha": [1, 3],
        "ants": {"low": 1, "high": 100, "scale": "log"},
    }
    design = {"kind": "central_composite", "crossed": "items"}
    settings = {"problem": "knapsack", "instance": "random"}
    checked = Experiment.load(
        {"design": design, "factors": factors, "settings": settings}, name="x"
    )
    assert len(checked.cells) == 3 * 9
    assert [cell.levels for cell in checked.cells if cell.copies == 3] == [
        (n, 2, 10) for n in (10, 20, 30)
    ]
    assert len({run.key for run in checked.runs}) == 3 * 11 * 5


@pytest.mark.parametrize(
    ("design", "factors", "words"),
    [
        ("fractional_factorial", alike(3, [0, 1]), "either `resolution` or `generators`"),
        ("plackett_burman", alike(3, [0, 1, 2]), "needs 2 levels, but a has 3"),
        ("latin_square", alike(2, [0, 1]), "it takes 3 factors"),
        ("box_behnken", alike(3, [0, 1, 2]), "give a as a range"),
        ("taguchi", alike(2, list(range(7))), "has columns for factors of 7, 7 levels"),
        ({"kind": "fractional_factorial", "generators": {"c": "a"}}, alike(3, [0, 1]), "a copy"),
        ("latin_hypercube", {"a": {"low": 0, "high": 1, "scale": "log"}}, "above 0 on a log scale"),
    ],
)
def test_a_design_that_does_not_fit_says_why(design, factors, words):
    with pytest.raises(AcoError, match=words):
        matrix(design, factors)


@pytest.mark.parametrize("design", ["latin_hypercube", "central_composite", "full_factorial"])
def test_fixed_designs_take_conditional_ranges(design):
    factors = {
        "algorithm": {
            "bounded": {"update": "max_min", "evaporation": {"low": 0.01, "high": 0.1}},
            "ranked": {"update": "rank_based", "evaporation": {"low": 0.5, "high": 0.9}},
        },
        "ranks": {"low": 2, "high": 40},
    }
    crossed = {"crossed": "algorithm"} if design == "central_composite" else {}
    study = {"settings": {"problem": "tsp", "instance": "random"}, "factors": factors}
    cells = Experiment.load(study | {"design": {"kind": design} | crossed}, name="s").cells
    for cell in cells:
        algorithm, slow, fast, ranks = cell.levels
        used = json.loads(cell.config.settings)
        if algorithm == "bounded":
            assert (fast, ranks) == (None, None) and used["evaporation"] == slow <= 0.1
        else:
            assert slow is None and used["evaporation"] == fast >= 0.5 and used["ranks"] == ranks
    assert {cell.levels[0] for cell in cells} == {"bounded", "ranked"}


@pytest.mark.slow
@pytest.mark.parametrize("rival", ["max_min", "ant_colony_system"])  # one loses, and one wins
def test_tune_confirms_a_setting_with_a_conditional_integer(tmp_path, rival):
    study = {
        "design": {"kind": "latin_hypercube", "samples": 24},
        "settings": {"problem": "tsp", "instance": "random", "cities": 30, "evaluations": 60},
        "factors": {"update": ["rank_based", rival], "ranks": {"low": 2, "high": 40}},
        "analyses": {"tune": {"replicates": 3}},
        "figures": {},
    }
    table = run_study(study, name="s", folder=tmp_path).tables["confirmation"]
    best = table[table["recommended"]].iloc[0]
    assert (best["update"] == rival) == (rival == "ant_colony_system") and best["runs"] == 3


def test_a_range_inside_a_named_level_is_covered_there():
    ranged = {"evaporation": {"low": 0, "high": 1}}
    factors = {"it": {"a": ranged, "b": ranged | {"update": "elitist"}}}
    study = {"settings": {"problem": "tsp", "instance": "random"}, "factors": factors}

    def inside_b(design):
        cells = Experiment.load(study | {"design": design}, name="s").cells
        return sorted(cell.levels[2] for cell in cells if cell.levels[0] == "b")

    assert inside_b("one_factor_at_a_time") == [0, 1]
    slices = [int(10 * x) for x in inside_b({"kind": "latin_hypercube", "samples": 20})]
    assert slices == list(range(10))
