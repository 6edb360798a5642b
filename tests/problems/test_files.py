"""Every reader, on good files, on files as people save them, and on damaged ones."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aco_plugins import AcoError, solve
from aco_plugins.plugins.registry import load_registry
from aco_plugins.plugins.resolve import resolve
from helpers import ROOT, public, write

HEAD = "NAME: x\nTYPE: TSP\nDIMENSION: 4\n"
POINTS = (
    HEAD + "EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\n4 0 4e1\nEOF\n"
)
EXPLICIT = HEAD + "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\n"
PLACES = "name,X,Y,Demand,Fixed cost\na,0,0,1,5\nb,30,0,2,6\nc,30,40,3,7\nd,0,40,1,80\n"
BLOCK = "k_{}\nn 3\nc 10\nz 0\ntime 0.00\n1,6,5,0\n2,{},6,1\n3,3,4,1\n-----\n\n"
FILES = {
    "pisinger": ("knapsack", "3 10\n6 5\n8 6\n3 4\n", {}, 11),
    "pisinger with choice": ("knapsack", "3 10\n6 5\n8 6\n3 4\n0 1 1\n", {}, 11),
    "pisinger blocks": ("knapsack", BLOCK.format(1, 8) + BLOCK.format(2, 9), {"index": 1}, 12),
    "jooken": ("knapsack", "3\n0 6 5\n1 8 6\n2 3 4\n10\n", {}, 11),
    "items": ("knapsack", "item,Weights (kg),Profit\na,5,6\nb,6,8\nc,4,3\n", {"capacity": 10}, 11),
    "mknap": ("multi_knapsack", "1\n3 2 0\n6 8 3\n5 6 4\n1 5 5\n10 9\n", {}, 9),
    "scp": ("set_cover", "3 4\n2 3 4\n9\n2 1 4 3 2\n3 4\n2 3 4\n", {}, 6),
    "rail": ("set_cover", "3 4\n2 1 1\n3 1 2\n4 2 2 3\n9 3 1 2 3\n", {}, 6),
    "covered places": ("set_cover", PLACES, {"radius": 30}, 12),
    "points": ("tsp", POINTS, {}, 140),
    "matrix": ("tsp", EXPLICIT.format("UPPER_ROW", "30 50 40\n40 50\n30"), {}, 140),
    "toured places": ("tsp", PLACES, {}, 140),
    "median": ("p_median", PLACES, {"facilities": 2}, 60),
    "center": ("p_center", PLACES, {"facilities": 1}, 50),
    "fixed charge": ("fixed_charge", PLACES, {}, 48),
}
QUICK = {"evaluations": 60}


def read(problem, path, **own):
    return resolve({"problem": problem, "instance": path} | own, load_registry()).source.load()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\n" + text.replace("\n", " \r\n")])
def test_a_good_file(tmp_path, name, saved):
    problem, text, own, best = FILES[name]
    assert solve(problem, write(tmp_path / "é f", saved(text)), **own, **QUICK).value == best


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_in_half_or_of_another_problem_is_refused(tmp_path, name):
    problem, text, own, _ = FILES[name]
    others = [other for kind, other, *_ in FILES.values() if kind != problem and other != PLACES]
    halves = [text[: len(text) * 2 // 3]] if text != PLACES else []
    for bad in [*halves, *others, ""]:
        with pytest.raises(AcoError, match=r"^\S+bad: (?!cannot be read)"):
            read(problem, write(tmp_path / "bad", bad), **own)


DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.sampled_from(
            ["", "0", "-1", "7", "0.5", "1e12", "1e300", "nan", "inf", "x", "\n", ",", "3 3"]
        ),
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FILES)
@settings(max_examples=40)
@given(DAMAGE)
def test_a_damaged_file_gives_a_message_or_a_valid_run(tmp_path_factory, name, damage):
    problem, text, own, _ = FILES[name]
    pieces = re.split(r"([\s,]+)", text)
    for at, replacement in damage:
        pieces[at % len(pieces)] = replacement
    path = write(tmp_path_factory.mktemp("d") / "damaged", "".join(pieces))
    try:
        instance = read(problem, path, **own)
    except AcoError as error:
        assert "cannot be read" not in str(error) and len(str(error)) < 500
    else:  # plain Python checks every index
        quick = {"steps": 5} if problem == "set_cover" else {}
        assert np.isfinite(solve(problem, instance, evaluations=6, interpret=True, **quick).value)


@pytest.mark.parametrize(
    ("problem", "text", "words"),
    [
        ("knapsack", "1000000000000 10\n1 1\n", "line 1: the number of items .* to 50,000,000"),
        ("knapsack", "3 10\n6 5\n8 6\n", "line 3: the numbers end here, with 4 of the 6"),
        ("knapsack", "2 10\n6 5\n8 inf\n", "line 3: 'inf' is not a finite number"),
        ("knapsack", "value,weight\n1,2\n", "such as capacity=1000"),
        ("knapsack", "value,weight,capacity\n1,2,9\n3,?,9\n", "line 3: weight is '\\?'"),
        ("set_cover", "2 2\n1 1\n1 1\n0\n", "no column covers row 1"),
        ("set_cover", "2 3\n1 1 1\n1 9\n1 1\n", "line 3: 9 is not a whole number from 1 to 3"),
        ("set_cover", PLACES, "needs the setting radius"),
        ("tsp", POINTS.replace("3 30", "2 30"), "line 8: expected a new city number"),
        ("tsp", POINTS.replace("TSP", "CVRP"), "its TYPE is CVRP"),
        ("tsp", "lat,lon\n100,20\n1,2\n", "line 2: 100 is no latitude"),
        ("fixed_charge", "x,y\n1,2\n3,4\n", "a column fixed_cost"),
    ],
)
def test_the_message_has_the_place_and_the_cause(tmp_path, problem, text, words):
    with pytest.raises(AcoError, match=words):
        read(problem, write(tmp_path / "bad", text))


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0 1 2 4 1 0 3 5 2 3 0 6 4 5 6 0"),
        ("LOWER_ROW", "1 2 3 4 5 6"),
        ("UPPER_COL", "1 2 3 4 5 6"),
        ("UPPER_ROW", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 4 3 5 6"),
        ("LOWER_DIAG_ROW", "0 1 0 2 3 0 4 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 3 0 4 5 6 0"),
        ("UPPER_DIAG_ROW", "0 1 2 4 0 3 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 4 0 3 5 0 6 0"),
    ],
)
def test_every_explicit_layout(tmp_path, layout, numbers):
    matrix = read("tsp", write(tmp_path / "f", EXPLICIT.format(layout, numbers))).matrix
    assert matrix.tolist() == [[0, 1, 2, 4], [1, 0, 3, 5], [2, 3, 0, 6], [4, 5, 6, 0]]


@pytest.mark.parametrize(
    ("kind", "second", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("CEIL_2D", "3 4.1", 6),
        ("MAN_2D", "3 -4.2", 7),
        ("MAX_2D", "3 -4.6", 5),
        ("ATT", "30 40", 16),
        ("GEO", "0.30 0", 56),
        ("GEO", "-1.30 0", 167),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_3D", "2 3 6", 11),
        ("MAX_3D", "2 3 6", 6),
    ],
)
def test_every_distance_type(tmp_path, kind, second, distance):
    origin = "0 " * len(second.split())
    text = f"dimension : 2\nEDGE_WEIGHT_TYPE : {kind}\nNODE_COORD_SECTION:\n1 {origin}\n2 {second}"
    assert read("tsp", write(tmp_path / "f", text)).length([0, 1]) == 2 * distance


def test_latitudes_give_great_circles():
    table = ROOT / "instances" / "sortcap.csv"
    miles = read("p_median", table).distances
    assert (np.rint(miles) == read("p_median", "sortcap").distances).all()
    assert read("tsp", table, unit="km").length([0, 1]) == pytest.approx(
        2 * miles[0, 1] * 1.60934, rel=1e-4
    )


def published(name):
    return pd.read_csv(public("index.csv"), index_col="file")["value"][name]


@pytest.mark.parametrize("name", ["att48", "bays29", "berlin52", "pr1002", "pr2392", "ulysses22"])
def test_published_tours_have_their_published_lengths(name):
    listed = (
        public(f"tsp/{name}.opt.tour").read_text().partition("TOUR_SECTION")[2].partition("-1")[0]
    )
    instance = read("tsp", public(f"tsp/{name}.tsp"))
    assert instance.length([int(city) - 1 for city in listed.split()]) == published(
        f"tsp/{name}.tsp"
    )


@pytest.mark.parametrize(
    "name",
    [
        "knapsack/f5_l-d_kp_15_375",
        "knapsack/knapPI_1_10000_1000_1",
        "knapsack/knapPI_3_100_1000_1",
        "set_cover/scp41.txt",
    ],
)
def test_exact_solvers_find_published_optima(name):
    reference = read(name.split("/")[0], public(name)).optimum(30)
    assert reference == (pytest.approx(published(name), rel=1e-12), True)


@pytest.mark.parametrize("name", ["tsp/gr17.tsp", "tsp/si175.tsp", "tsp/ftv170.atsp"])
def test_matrices_lead_to_published_optima(name):
    value = solve("tsp", public(name), evaluations=3000).value
    assert published(name) <= value <= 1.01 * published(name)
