"""The tuner against functions whose minima and importances are known. Nothing is really run."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aco_plugins import AcoError, Experiment
from aco_plugins.tuning.ledger import Ledger, Trial
from aco_plugins.tuning.rounds import next_round
from aco_plugins.tuning.scores import with_scores

UNIT = {"low": 0, "high": 1}


def raced(factors, cost, seconds=lambda candidate: 1.0, seed=1, **design):
    """The ledger of a race in which `cost(candidate, block)` stands for a run."""
    command = ["true", *(f"{{{name}}}" for name in factors)]
    study = {
        "design": {"kind": "racing"} | design,
        "programs": {"p": {"command": command, "value": "(.)"}},
        "settings": {"program": "p"},
        "factors": factors,
        "seed": seed,
    }
    race, ledger = Experiment.load(study, name="unstored").race, Ledger()
    while entries := next_round(race.survey, race.design, ledger):
        ledger.rounds += 1
        for entry in entries:
            values = ledger.candidates[entry.candidate]
            outcome = cost(values, entry.block), seconds(values)
            ledger.trials.append(Trial(ledger.rounds, *entry, "", *outcome))
            ledger.failures["any"] = "it broke.", 0
    return ledger


def noise(candidate, block):
    return np.random.default_rng([block, *map(ord, str(candidate))]).normal()


def bowl(candidate, block):
    """Least at x 0.3, y 0.01 and b. Its instances differ in level and in scale by far more."""
    height = 9 * (candidate["x"] - 0.3) ** 2 + (math.log10(candidate["y"]) + 2) ** 2 / 2
    height += (candidate["kind"] != "b") + 0.05 * noise(candidate, block)
    return 10.0 ** (block % 5) * height - 1000 * (block % 3)


BOWL = {"x": UNIT, "y": {"low": 1e-4, "high": 10, "scale": "log"}, "kind": ["a", "b", "c"]}


@pytest.fixture(scope="module")
def bowl_race():
    return raced(BOWL | {"dummy": UNIT}, bowl, runs=200)


def test_it_finds_a_noisy_minimum_on_instances_of_any_scale(bowl_race):
    winner = bowl_race.candidates["winner"]
    assert winner["kind"] == "b" and winner["x"] == pytest.approx(0.3, abs=0.08)
    assert math.log10(winner["y"]) == pytest.approx(-2, abs=0.35)


def test_the_weak_are_dropped_early_and_the_winner_is_run_most(bowl_race):
    runs = Counter(trial.candidate for trial in bowl_race.raced())
    wrong = [runs[name] for name in runs if bowl_race.candidates[name]["kind"] != "b"]
    assert np.mean(wrong) < 1.2 and runs[bowl_race.survivors[0]] >= 6


def test_a_larger_budget_repeats_the_search_of_a_smaller_one(bowl_race):
    smaller = raced(BOWL | {"dummy": UNIT}, bowl, runs=150)
    searched = [trial for trial in smaller.trials if trial.phase == "search"]
    assert len(searched) >= 100 and bowl_race.trials[: len(searched)] == searched


def test_the_order_of_factors_and_levels_changes_no_run():
    turned = dict(reversed((BOWL | {"kind": ["c", "a", "b"]}).items()))
    assert raced(turned, bowl, runs=60).trials == raced(BOWL, bowl, runs=60).trials


def test_importance_follows_the_shares_of_variance():
    """Of 3x + y, x has 90% of the variance and y 10%."""
    ledger = raced({"x": UNIT, "y": UNIT, "z": UNIT}, lambda c, _: 3 * c["x"] + c["y"], runs=150)
    assert ledger.importance == pytest.approx({"x": 0.9, "y": 0.1, "z": 0}, abs=0.1)


def test_the_ablation_goes_from_the_start_by_the_largest_gain():
    start = {"x": 1, "y": 1}
    ledger = raced({"x": UNIT, "y": UNIT}, lambda c, _: c["x"] + 5 * c["y"], runs=80, start=start)
    assert ledger.path == [("start 1", []), ("step 1", ["y"]), ("winner", ["x"])]
    assert ledger.candidates["step 1"] == {"x": 1, "y": ledger.candidates["winner"]["y"]}
    assert ledger.candidates["c1"] == start


def test_a_few_rivals_race_until_one_is_clearly_best():
    ledger = raced({"x": list("abcde")}, lambda c, b: (c["x"] != "d") + 0.3 * noise(c, b), runs=900)
    assert ledger.candidates["winner"] == {"x": "d"} and len(ledger.raced()) < 200


def test_one_misleading_instance_does_not_decide_a_small_space():
    def cost(candidate, block):
        return candidate["x"] if block % 4 == 0 else -5 * candidate["x"]

    ledger = raced({"x": {"low": 0, "high": 8, "integer": True}}, cost, runs=80)
    assert ledger.candidates["winner"]["x"] >= 7


def test_without_finals_the_winner_is_none_that_was_beaten():
    def cost(candidate, block):
        return None if candidate["x"] < 3 else candidate["x"]

    space = {"x": {"low": 0, "high": 20, "integer": True}}
    ledger = raced(space, cost, lambda c: 0.3 if c["x"] < 3 else 0.002, cpu_seconds=0.5)
    assert {trial.block for trial in ledger.raced()} == {0}
    assert ledger.candidates["winner"] == {"x": 3}


def test_a_candidate_that_fails_once_loses():
    def cost(candidate, block):
        return None if candidate["x"] < 0.4 and block % 2 else candidate["x"]

    ledger = raced({"x": UNIT}, cost, runs=150)
    assert 0.4 <= ledger.candidates["winner"]["x"] < 0.5


def test_an_instance_on_which_all_fail_counts_against_none():
    ledger = raced({"x": UNIT}, lambda c, block: None if block % 3 == 2 else c["x"], runs=150)
    assert ledger.candidates["winner"]["x"] < 0.05


def test_if_all_fail_there_is_no_winner():
    with pytest.raises(AcoError, match=r"every candidate .* it broke"):
        raced({"x": UNIT}, lambda *_: None, runs=100)


@pytest.mark.parametrize("seconds", [1, 7, 40, 300])
def test_a_budget_in_seconds_is_kept_to_within_a_few_runs(seconds):
    ledger = raced({"x": UNIT}, lambda c, _: c["x"], lambda c: 1 + c["x"], cpu_seconds=seconds)
    assert 0.8 * seconds - 2 <= sum(t.seconds for t in ledger.raced()) <= 1.05 * seconds + 3


@settings(max_examples=6)
@given(runs=st.integers(20, 90), round_runs=st.sampled_from([20, 45]), seed=st.integers(0, 99))
def test_the_budget_is_used_and_never_passed(runs, round_runs, seed):
    ledger = raced(BOWL, bowl, runs=runs, round_runs=round_runs, seed=seed)
    pairs = [(trial.candidate, trial.block) for trial in ledger.raced()]
    assert runs - 3 < len(set(pairs)) == len(pairs) <= runs


COSTS = st.lists(st.none() | st.integers(-50, 50), min_size=1, max_size=30).filter(any)


@given(COSTS, st.floats(0.01, 1e6))
def test_scores_keep_the_order_of_a_block_whatever_its_instances_scale(costs, scale):
    blocks = [costs, [cost and scale * cost for cost in costs]]
    trials = [Trial(1, "search", "c", at, "", c, 0) for at in (0, 1) for c in blocks[at]]
    first, second = with_scores(trials, instances=2)["score"].to_numpy().reshape(2, -1)
    order = np.argsort([math.inf if cost is None else cost for cost in costs])
    assert (np.diff(first[order]) >= 0).all() and (np.diff(second[order]) >= 0).all()
    if np.median([abs(cost) for cost in costs if cost is not None]) > 0:
        assert list(first) == pytest.approx(list(second), abs=1e-6)
