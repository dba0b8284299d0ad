"""The table's columns, and the cells that rows of names give."""

import numpy as np
import pandas as pd
import pytest

import canon
from canon.corpus.encoding import encode
from canon.models.document.cells import read_corpus
from canon.names.display import completed_office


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
        ("Ada Halloran Voss / Halloran Voss / Halloran Voss", {"first": "Ada", "middle": "Halloran", "last": "Voss"}),
        ("Mayor Earl Owen Voss", {"title": "Mayor", "first": "Earl", "middle": "Owen", "last": "Voss"}),
        ("Mr. de Zwolin / Zwolin", {"title": "Mr.", "last": "de Zwolin"}),
        ("Varnex Intl & Co. / VARNEX", {"name": "Varnex Intl", "legal form": "& Co."}),
        ("U.K. / U.K. / the United Kingdom", {"place": "United Kingdom"}),
    ],
)
def test_a_cell_holds_the_commonest_fullest_value(names, expected):
    assert cells([names]) == [expected]


def test_a_title_is_written_as_in_its_own_row():
    found = cells(["Prof. Ada Kell / Prof. Kell", "Professor Owen Farrow"])
    assert [row["title"] for row in found] == ["Prof.", "Professor"]


def test_one_longer_mention_does_not_rename_a_place():
    assert cells(["Arden / Arden / Arden Oregon"], types=["LOC"]) == [{"place": "Arden"}]


def row_of(counts, kind):
    """The cells and the name of a row whose mentions have these spellings, so many times each."""
    names = [name for name, count in counts.items() for _ in range(count)]
    mentions = pd.DataFrame({"mention": names, "type": kind})
    together = [canon.Same(tuple(range(len(names))))] if len(names) > 1 else []
    (row,) = canon.infer(mentions, constraints=together).table.to_dict("records")
    return row


@pytest.mark.parametrize(
    ("counts", "suffix"),
    [
        ({"Owen Farrow": 20, "Owen Farrow Jr.": 1}, ""),
        ({"Farrow": 30, "Owen Farrow Jr.": 1}, "Jr."),
        ({"Owen Farrow": 6, "Owen Farrow Jr.": 2}, "Jr."),
        ({"Farrow": 3, "Farrow 12": 1}, ""),
        ({"Mayor Farrow 10:45": 1}, ""),
        ({"Volunteer 12": 2}, "12"),
    ],
)
def test_a_stray_suffix_or_number_fills_no_cell(counts, suffix):
    names = " / ".join(name for name, count in counts.items() for _ in range(count))
    assert cells([names], types=["PER"])[0].get("suffix", "") == suffix


@pytest.mark.parametrize(
    ("counts", "name"),
    [
        ({"KLV": 3, "KLV Board": 1}, "KLV"),
        ({"KLV": 12, "Kell Lumber Ventures": 1}, "Kell Lumber Ventures"),
        ({"Varnex": 9, "Varnex Europe": 1}, "Varnex"),
        ({"Cedar Bluff": 9, "Cedar Bluff Miners": 3}, "Cedar Bluff Miners"),
    ],
)
def test_an_organisations_cell_and_name_agree(counts, name):
    row = row_of(counts, "ORG")
    assert (row["name"], row["display_name"]) == (name, name)


@pytest.mark.parametrize(
    ("counts", "name"),
    [
        ({"Gov. Ada Kell": 3, "Kell": 5}, "Ada Kell"),
        ({"Former Trade Minister Ada Kell Jr.": 1}, "Ada Kell Jr."),
        ({"Ada Kell, organist of the cathedral": 1}, "Ada Kell"),
        ({"un ingénieur rural, Mme Farrow": 1}, "Mme Farrow"),
        ({"the young Owen Far¬ row": 1}, "Owen Farrow"),
        ({"Gov. Kell": 1, "Kell": 1}, "Gov. Kell"),
        ({"Mrs. Owen Farrow": 1}, "Mrs. Owen Farrow"),
        ({"Pope John Paul II": 1}, "Pope John Paul II"),
    ],
)
def test_an_office_or_a_description_is_no_part_of_a_name(counts, name):
    assert row_of(counts, "PER")["display_name"] == name


@pytest.mark.parametrize(
    ("office", "description", "expected"),
    [
        ("Mayor", "outgoing Labour Mayor", "Mayor"),
        ("Mayor", "outspoken former Deputy Mayor", "Deputy Mayor"),
        ("General", "Oregon Attorney General", "Attorney General"),
        ("Minister", "Deputy Foreign Minister", "Deputy Foreign Minister"),
        ("Senator", "Green Party Senator", "Senator"),
    ],
)
def test_a_description_adds_only_the_words_of_an_office(office, description, expected):
    assert completed_office(office, description) == expected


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
