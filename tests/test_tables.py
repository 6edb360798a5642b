import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aco_plugins import AcoError
from aco_plugins.tables import read_table
from helpers import write

CLEAN = "pop size,rule,gap\n10,wheel,0.25\n2000,contest,1.5\n10,contest,NA\n2000,wheel,-3.125\n"
EXPECTED = pd.DataFrame(
    {
        "pop size": [10, 2000, 10, 2000],
        "rule": ["wheel", "contest", "contest", "wheel"],
        "gap": [0.25, 1.5, None, -3.125],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        EUROPEAN,
        CLEAN + "4020,Total,-1.375\n",
        "Results of Tuesday;;\n;;\n" + EUROPEAN + ";;\n",
        "Results, second try\n\n" + EUROPEAN.replace("2000", "2.000"),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "sep=\t\n" + CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("NA", ""),
        CLEAN.replace("2000", '"2,000"'),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("2000,wheel", "2e3,Wheel"),
        CLEAN.replace("2000", "+2E+03").replace("0.25", ".25").replace("10,", "10.,"),
        CLEAN.replace("0.25", "25%").replace("1.5", "150%").replace("-3.125", "-312.5%"),
        CLEAN.replace("pop size", '"pop size"').replace(",", "   "),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    pd.testing.assert_frame_equal(read_table(write(tmp_path / "t.csv", text)), EXPECTED)


def test_a_workbook(tmp_path):
    EXPECTED.to_excel(tmp_path / "t.xlsx", index=False, startrow=2)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.xlsx"), EXPECTED)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a;b\n1;1,234\n2;2,500\n", "could mark decimals or thousands"),
        ("a;b\n1.5;1,25\n2.5;2,5\n", "decimal point"),
        (CLEAN + "10,wheel\n", "line 6 has 2 fields"),
        (CLEAN + "10,wheel,0,5\n", "line 6 has 4 fields"),
        ("a,a\n1,2\n", "two columns are called 'a'"),
        ("1,2\n3,4\n", "should name the columns"),
        ("", "no table"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(AcoError, match=words):
        read_table(write(tmp_path / "t.csv", text))


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=8), st.sampled_from([",.", ";,", "\t,"]))
def test_numbers_survive_any_dialect(tmp_path_factory, numbers, dialect):
    path, frame = tmp_path_factory.mktemp("t") / "t.csv", pd.DataFrame({"a": 0.5, "b": numbers})
    frame.to_csv(path, sep=dialect[0], decimal=dialect[1], index=False)
    assert read_table(path)["b"].tolist() == numbers
