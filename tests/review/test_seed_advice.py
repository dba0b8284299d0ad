import pandas as pd
import pytest

import canon
from canon import io
from canon.paths import APP_FOLDER
from canon.review import seed_advice

NAMES = {
    "Margaret Voss": 5,
    "Peggy Voss": 1,
    "Ms. Voss": 2,
    "M. Voss": 1,
    "Mr. Voss": 3,
    "Anton Voss": 4,
    "Sen. Ivo Brandt": 2,
    "Ivo Brandt": 6,
    "Brandt": 9,
    "Renée Ault": 1,
}
MENTIONS = pd.DataFrame({"mention": [name for name, count in NAMES.items() for _ in range(count)]})


def seeds(*rows):
    return pd.DataFrame(rows, columns=["title", "first", "last"], dtype="str")


def test_a_seed_explains_its_variants_and_not_its_relatives():
    assert canon.explained_counts(MENTIONS, seeds(("", "Margaret", "Voss"), ("", "Anton", "Voss"))) == [9, 7]


@pytest.mark.parametrize("row", [("", "Ivo", "Brnadt"), ("", "Iov", "Brandt"), ("", "Margeret", "Voss")])
def test_a_mistyped_seed_explains_nothing(row):
    assert canon.explained_counts(MENTIONS, seeds(row)) == [0]


def test_blank_and_repeated_rows_keep_their_places():
    table = seeds(("", "", ""), ("", "Ivo", "Brandt"), (None, "-", None), ("", "ivo", "BRANDT"))
    assert canon.explained_counts(MENTIONS, table) == [0, 17, 0, 17]
    assert canon.explained_counts(MENTIONS, seeds()) == []


def test_rare_spellings_count_in_a_corpus_too_large_to_read_whole(monkeypatch):
    monkeypatch.setattr(seed_advice, "COMMON_SPELLINGS", 2)
    assert canon.explained_counts(MENTIONS, seeds(("", "Renee", "Ault"), ("", "Margaret", "Voss"))) == [1, 9]


def test_suggestions_are_frequent_full_varied_and_new():
    assert canon.suggest_seeds(MENTIONS, seeds()).to_numpy().tolist() == [
        ["Sen.", "Ivo", "Brandt"],
        ["", "Margaret", "Voss"],
        ["", "Renée", "Ault"],
    ]
    again = canon.suggest_seeds(MENTIONS, seeds(("", "Ivo", "Brandt"), ("", "Margaret", "Voss")))
    assert again["first"].tolist() == ["Anton", "Renée"]


def test_nothing_is_suggested_without_a_full_name():
    found = canon.suggest_seeds(pd.DataFrame({"mention": ["Voss", "", "Mr. Brandt"]}), seeds())
    assert found.empty
    assert list(found.columns) == ["title", "first", "last"]


@pytest.mark.parametrize(
    ("preset", "name", "row"),
    [
        ("organisations", "Norvik Shipping Ltd.", ["Norvik Shipping", "Ltd."]),
        ("chinese", "王小明教授", ["王", "小明", "教授"]),
    ],
)
def test_suggestions_follow_the_columns(preset, name, row):
    mentions = pd.DataFrame({"mention": [name, name]})
    found = canon.suggest_seeds(mentions, canon.preset(preset))
    assert found.to_numpy().tolist() == [row]
    assert canon.explained_counts(mentions, found) == [2]


@pytest.mark.parametrize("sample", ["politics", "sports"])
def test_every_suggestion_for_a_sample_explains_mentions(sample):
    folder = APP_FOLDER / "sample_data" / sample
    mentions, given = io.read_mentions(folder / "mentions.csv"), io.read_seeds(folder / "seeds.csv")
    found = canon.suggest_seeds(mentions, given)
    assert len(found) >= 5
    assert min(canon.explained_counts(mentions, pd.concat([given, found]))) > 0
