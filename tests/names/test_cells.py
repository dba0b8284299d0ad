"""The table's columns, and the cells that rows of names give."""

import numpy as np
import pandas as pd
import pytest

import canon
from canon.corpus.encoding import encode
from canon.models.document.cells import read_corpus


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns, dtype="str")


def seated(rows, seeds=None, types=None):
    """The reading of some rows of names, which come after the seeds' rows, and each name's row and spelling."""
    row = np.array([i for i, names in enumerate(rows) for _ in names.split(" / ")])
    mentions = pd.DataFrame({"mention": " / ".join(rows).split(" / ")})
    corpus = encode(mentions if types is None else mentions.assign(type=np.take(types, row)), seeds)
    return read_corpus(corpus), row + len(corpus.seeds.rows), corpus.spelling


def cells(rows, seeds=None, types=None):
    reading, row, name = seated(rows, seeds, types)
    found = reading.cells(row, name, np.ones(len(row)), row.max() + 1)[row.min() :]
    return [
        {column: reading.values[v] for column, v in zip(reading.columns, own, strict=True) if v >= 0} for own in found
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("A. Kell / A. Kell / Aron Kell", {"first": "Aron", "last": "Kell"}),
        ("Ada Lindqvsit / Ada Lindqvist / Lindqvist", {"first": "Ada", "last": "Lindqvist"}),
        ("Lizzy / Lizzy / Lizzy / Elizabeth Tarrow", {"first": "Elizabeth", "last": "Tarrow"}),
        ("T. J. Voss / TJ Voss", {"first": "T.J.", "last": "Voss"}),
        ("Miss Taylor / Mrs. Voss / Mrs. Voss", {"title": "Mrs.", "last": "Voss"}),
        ("Carter / Carter Zwolin", {"first": "Carter", "last": "Zwolin"}),
        ("Dovi / Mr. Zwolin", {"title": "Mr.", "first": "Dovi", "last": "Zwolin"}),
        ("Lucía Cárdenas Ortega / Cárdenas / Cárdenas", {"first": "Lucía", "last": "Cárdenas Ortega"}),
        ("Trade Minister Kell / Minister Kell", {"title": "Trade Minister", "last": "Kell"}),
        ("Varnex Intl & Co. / VARNEX", {"name": "Varnex Intl", "legal form": "& Co."}),
        ("U.K. / U.K. / the United Kingdom", {"place": "United Kingdom"}),
    ],
)
def test_a_cell_holds_the_commonest_fullest_value(names, expected):
    assert cells([names]) == [expected]


def test_each_kind_has_its_own_columns():
    assert cells(["Ada Kell", "Varnex Ltd", "Salem, Oregon"], types=["PER", "ORG", "GPE"]) == [
        {"first": "Ada", "last": "Kell"},
        {"name": "Varnex", "legal form": "Ltd"},
        {"place": "Salem", "region": "Oregon"},
    ]


def test_only_the_kinds_present_have_columns():
    assert seated(["Varnex", "Ohio"], types=["ORG", "LOC"])[0].columns == ["name", "legal form", "place", "region"]


def test_a_default_column_does_not_take_a_seed_columns_name():
    found = cells(["Owen Farrow", "Varnex Ltd"], table(["name"], ["Ada Kell"]), ["PER", "ORG"])
    assert found == [{"name": "Owen Farrow"}, {"organisation name": "Varnex", "legal form": "Ltd"}]


@pytest.mark.parametrize("headings", [("name", "party"), ("who", "side")])
def test_a_surname_in_a_describing_column_does_not_move_the_surnames(headings):
    found = cells(["Ada Kell", "Susan Brown", "Owen Farrow"], table(headings, ("Ada Kell", "Brown")))
    assert found == [{headings[0]: name} for name in ("Ada Kell", "Susan Brown", "Owen Farrow")]


def test_seeds_may_be_of_several_kinds():
    seeds = table(["type", "first", "last", "firm"], ("Person", "Ada", "Kell", ""), ("ORG", "", "", "Varnex"))
    reading = seated(["Owen Farrow", "Halden Mills"], seeds, ["PER", "ORG"])[0]
    assert reading.columns == ["first", "last", "firm"]
    assert reading.types.tolist() == ["PER", "ORG", "PER", "ORG"]
    assert cells(["Halden Mills"], seeds, ["ORG"]) == [{"firm": "Halden Mills"}]


def test_one_column_holds_a_chinese_name_as_it_is_written():
    found = cells(["王小明 / 王先生", "总统让·杜瓦"], table(["name"], ["李大华"]))
    assert found == [{"name": "王小明"}, {"name": "让·杜瓦"}]


def test_a_seeds_cells_win_and_its_blanks_are_filled():
    reading, _, name = seated(["Dr. Peggy Voss"], table(["title", "first", "last"], ("", "Margaret", "Voss")))
    assert [reading.values[v] for v in reading.cells(np.zeros(1), name, np.ones(1), 1)[0]] == [
        "Dr.",
        "Margaret",
        "Voss",
    ]


def test_teams_fill_the_linked_columns_of_players():
    rows, types = ["Ada Kell", "Cedar Bluff Miners / Miners"], ["PER", "ORG"]
    assert seated(rows, canon.preset("players"), types)[0].linked_columns == [2, 3]
    assert cells(rows, canon.preset("players"), types)[1] == {"city": "Cedar Bluff", "team": "Miners"}


def test_a_lone_word_shows_in_the_column_in_which_its_row_has_it():
    reading, row, name = seated(["Carter Zwolin / Carter", "Ivo Carter / Carter"])
    parts = reading.parts(row, name, 2)
    assert [reading.columns[parts.column[parts.group == group][0]] for group in (1, 3)] == ["first", "last"]
