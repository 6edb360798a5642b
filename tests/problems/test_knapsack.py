from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from aco_plugins import AcoError, solve
from aco_plugins.problems.knapsack.instance import Knapsack, RandomKnapsack

ITEMS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=9)


def brute_force(items, capacity):
    choices = np.array(list(product([0, 1], repeat=len(items)))) @ np.array(items)
    return choices[choices[:, 1] <= capacity, 0].max()


@given(ITEMS, st.integers(0, 120))
def test_the_optimum_is_the_best_of_all_subsets(items, capacity):
    instance = Knapsack(*zip(*items, strict=True), capacity)
    assert instance.optimum(10) == (brute_force(items, capacity), True)
    assert instance.greedy() <= brute_force(items, capacity)


@given(ITEMS, st.integers(0, 120), st.sampled_from(["first_misfit", "complete"]), st.integers(0, 2))
def test_solutions_are_feasible_and_rightly_valued(items, capacity, fill, beta):
    values, weights = np.array(items).T
    result = solve(
        "knapsack",
        Knapsack(values, weights, capacity),
        fill=fill,
        beta=beta,
        local_search="none",
        iterations=5,
    )
    assert len(set(result.solution)) == len(result.solution)
    assert weights[result.solution].sum() <= capacity
    assert values[result.solution].sum() == result.value


@pytest.mark.parametrize("items", [100, 400, 4000])
def test_random_optima_agree_with_highs(items):
    instance = RandomKnapsack(items=items).generate()
    fits = LinearConstraint(instance.weights, ub=1000)
    options = {"mip_rel_gap": 0}
    highs = milp(-instance.values, constraints=fits, integrality=1, bounds=(0, 1), options=options)
    assert instance.optimum(10) == (round(-highs.fun), True)


def test_random_instances_are_as_stated():
    first, again, other = (
        RandomKnapsack(items=5000, instance_seed=s).generate() for s in (1, 1, 2)
    )
    assert set(first.values) == set(first.weights) == set(range(1, 101))
    assert (first.values == again.values).all() and (first.values != other.values).any()


def test_greedy_goes_on_past_an_item_that_does_not_fit():
    assert Knapsack([10, 9, 1], [5, 6, 2], 7).greedy() == 11


@pytest.mark.parametrize("selection", ["roulette", "tournament"])
@pytest.mark.parametrize(
    ("values", "weights", "capacity", "value", "solution"),
    [
        ([1, 2, 3], [1, 1, 1], 99, 6, [0, 1, 2]),
        ([1, 2], [5, 6], 4, 0, []),
        ([7], [3], 3, 7, [0]),
        ([5, 0, 4], [0, 2, 2], 2, 9, [0, 2]),
        ([0.1, 0.2, 0.25], [0.1, 0.2, 0.3], 0.3, 0.3, [0, 1]),
        ([3, 3, 5], [2**40 + 1, 2**40, 2**41], 2**41, 5, [2]),
        ([3, 3, 5], [2**40 + 1, 2**40, 2**41], 2**41 + 1, 6, [0, 1]),
    ],
)
def test_edge_cases(values, weights, capacity, value, solution, selection):
    instance = Knapsack(values, weights, capacity)
    result = solve(
        "knapsack",
        instance,
        selection=selection,
        beta=0,
        alpha=0,
        evaluations=300,
        local_search="none",
    )
    assert (result.value, sorted(result.solution)) == (value, solution)
    assert instance.optimum(10) == (value, True)


@given(st.integers(0, 2**31))
def test_real_weights_never_overfill(seed):
    values, weights = np.random.default_rng(seed).random((2, 12))
    capacity = weights[:5].sum()
    result = solve("knapsack", Knapsack(values, weights, capacity), evaluations=200)
    assert sum(map(Fraction, weights[result.solution])) <= Fraction(capacity)
    assert result.value == pytest.approx(values[result.solution].sum(), rel=1e-12)


def test_an_optimum_not_proved_in_time_says_so():
    weights = np.random.default_rng(0).integers(10**9, 2 * 10**9, 200)
    reference = Knapsack(weights + 10**8, weights, weights.sum() // 2).optimum(0.05)
    assert not reference.proved and reference.value > 0


@pytest.mark.parametrize(
    ("values", "weights", "words"),
    [
        ([1, np.nan], [1, 1], r"values\[1\] is nan"),
        ([1, 1], [np.inf, 1], r"weights\[0\] is inf"),
        ([1, -2], [1, 1], r"values\[1\] is -2"),
        ([1, 2], [1], "2 values but 1 weights"),
    ],
)
def test_a_bad_entry_is_named(values, weights, words):
    with pytest.raises(AcoError, match=words):
        Knapsack(values, weights, 5)


def test_too_many_items_are_refused_with_the_limit():
    with pytest.raises(AcoError, match="50000000"):
        solve("knapsack", "random", items=10**12)
