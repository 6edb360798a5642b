"""What a race chooses from: conditions, declined combinations, starts and bad studies."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aco_plugins import AcoError, Experiment
from aco_plugins.study.factors import Factor, Range
from aco_plugins.study.parameters import Parameter
from aco_plugins.tuning.shares import blanked, candidate_at
from helpers import aco, write

TOURS = {"problem": "tsp", "instance": "random", "cities": 12, "evaluations": 20}
PERCENT = {"low": "60%", "high": "200%"}
BETA = {"beta": {"low": 0, "high": 5}}


def race_of(tmp_path, factors, settings=TOURS, design={}, **keys):  # noqa: B006
    study = {"design": {"kind": "racing"} | design, "settings": settings, "factors": factors}
    return Experiment.load(study | keys, name="s", folder=tmp_path).race


def drawn(space, count=150):
    drafts = np.random.default_rng(1).random((count, len(space.parameters)))
    return drafts, [candidate_at(space, draft) for draft in drafts]


def test_a_setting_acts_only_where_its_owner_is_in_use(tmp_path):
    factors = {
        "update": ["rank_based", "max_min"],
        "selection": ["roulette", "pseudo_random"],
        "q0": {"low": 0, "high": 1},
        "ranks": {"low": 2, "high": 4},
        "q": {"low": 1, "high": 9},
    }
    space = race_of(tmp_path, factors).space
    drafts, candidates = drawn(space)
    for each, blanks in zip(candidates, np.isnan(blanked(space, drafts)[0]), strict=True):
        assert ("q0" in each) == (each["selection"] == "pseudo_random")
        assert ("ranks" in each) == (each["update"] == "rank_based")
        assert ("q" in each) == (each["update"] == "rank_based")  # max_min reads it to no effect
        assert [p.name not in each for p in space.parameters] == list(blanks)
    assert {repr(each["ranks"]) for each in candidates if "ranks" in each} == {"2", "3", "4"}


def test_ranges_and_lists_inside_a_named_level_act_only_there(tmp_path):
    levels = {
        "slow": {"update": "max_min", "evaporation": {"low": 0.01, "high": 0.1}},
        "fast": {"evaporation": {"low": 0.5, "high": 0.9}, "ants": [5, 10]},
    }
    space = race_of(tmp_path, {"algorithm": levels}).space
    for each in drawn(space, 40)[1]:
        used = json.loads(space.cell(each, space.training[0]).config.settings)
        if each["algorithm"] == "slow":
            assert each.keys() == {"algorithm", "slow.evaporation"}
            assert used["evaporation"] <= 0.1 and used["ants"] == 20
        else:
            assert used["evaporation"] == each["fast.evaporation"] >= 0.5 and used["ants"] < 20


def test_what_is_declined_is_never_proposed_and_is_named(tmp_path):
    race = race_of(tmp_path, {"local_search": ["none", "drop", "two_opt"]} | BETA)
    searches = {each and each["local_search"] for each in drawn(race.space)[1]}
    assert searches == {None, "none", "two_opt"}
    assert [line.partition(":")[0] for line in race.survey.unusable] == [
        "local_search drop is never proposed"
    ]


def test_factors_of_the_instance_and_crossed_ones_are_not_tuned(tmp_path):
    factors = {"instance_seed": {"low": 1, "high": 5}, "spread": ["uniform", "clustered"]}
    factors |= {"ants": [4, 8]} | BETA
    held_out = {"instance_seed": [9], "cities": 30}
    space = race_of(tmp_path, factors, design={"crossed": "ants"}, held_out=held_out).space
    assert [p.name for p in space.parameters] == ["beta"]
    assert (len(space.training), len(space.held_out)) == (20, 4)
    assert {space.cell({}, c).config.instance.settings["cities"] for c in space.held_out} == {30}


def test_a_start_is_completed_with_the_nearest_defaults(tmp_path):
    factors = {"beta": {"low": 2, "high": 5}, "update": ["elitist", "max_min"]}
    factors |= {"evaporation": {"low": 0.01, "high": 1}, "ants": [1, 16, 50]}
    start = {"mine": {"Update": "MAX_MIN", "ants": "5e1"}}
    starts = race_of(tmp_path, factors, design={"start": start}).survey.starts
    assert starts == {"mine": {"update": "max_min", "ants": 50, "beta": 2, "evaporation": 0.02}}


@pytest.mark.parametrize(
    ("factors", "keys", "cause"),
    [
        ({"instance_seed": [1, 2]}, {}, "nothing to tune"),
        ({"update": ["max_mni", "elitist"]}, {}, "Did you mean 'max_min'"),
        ({"update": ["max_min", "MAX_MIN"]}, {}, "listed twice"),
        ({"beta": {"low": -1, "high": 2}}, {}, "beta: -1"),
        ({"selection": ["roulette", "pseudo_random"], "q0": {"low": 0, "high": 2}}, {}, "q0: 2"),
        ({"q0": {"low": 0, "high": 1}} | BETA, {}, "nothing here reads 'q0'"),
        ({"betta": {"low": 0, "high": 1}}, {}, "Did you mean 'beta'"),
        ({"local_search": ["drop", "item_swap"]}, {}, "declines"),
        ({"seed": [1, 2]} | BETA, {}, "chooses the seeds"),
        ({"instance_seed": {"low": 1, "high": 1e9}} | BETA, {}, "limit of a race is 10,000"),
        ({"selection": ["tournament"], "tournament_size": PERCENT}, {}, "not of percentages"),
        (BETA, {"seeds": "independent"}, "common seeds"),
        (BETA, {"held_out": {"beta": 3}}, "beta is tuned"),
        (BETA, {"held_out": {"instance_sed": 3}}, "Did you mean 'instance_seed'"),
        (BETA, {"held_out": {"instance_seed": [2, 1]}}, "instance_seed 1 is a training instance"),
        (BETA, {"design": {"start": {"beta": 7}}}, "7 is not a number from 0 to 5"),
        (BETA, {"design": {"start": {"ants": 7}}}, "unknown tuned factor 'ants'"),
        (BETA, {"design": {"runs": 5}}, "runs: 5 is not valid"),
    ],
)
def test_a_bad_race_is_refused_with_its_cause(tmp_path, factors, keys, cause):
    with pytest.raises(AcoError, match=cause):
        race_of(tmp_path, factors, **keys)


def test_plan_describes_a_race_without_running_it(tmp_path):
    study = {"design": "racing", "settings": TOURS, "factors": BETA}
    write(tmp_path / "s.yaml", json.dumps(study))
    text = aco("plan", "s.yaml", cwd=tmp_path).stdout
    assert "budget   1,000 runs" in text and "of CPU time for the race" in text
    assert not (tmp_path / "results").exists()


@given(
    low=st.floats(1e-6, 1e6),
    stretch=st.floats(1.0001, 1e6),
    scale=st.sampled_from(["linear", "log"]),
    integer=st.booleans(),
    share=st.floats(0, 1, exclude_max=True),
)
def test_a_proposal_lies_in_its_range_and_near_its_share(low, stretch, scale, integer, share):
    low, high = (round(low) + 1, round(low * stretch) + 2) if integer else (low, low * stretch)
    ranged = Range(low=low, high=high, scale=scale, integer=integer)
    ends = [Factor("x", []).level(ranged.at(end)) for end in (0, 1)]
    parameter = Parameter(Factor("x", ends, ranged=ranged, integer=integer))
    value = parameter.at(share)
    assert ends[0].label <= value <= ends[1].label and isinstance(value, int) >= integer
    assert parameter.at(parameter.share(value)) == pytest.approx(value, rel=1e-9)
    assert integer or parameter.share(value) == pytest.approx(share, abs=2e-3)
