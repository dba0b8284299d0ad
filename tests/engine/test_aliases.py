"""Rows that no word ties to another, but that may still be another's."""

import math

import pytest

import canon
from canon.models.base import TERMS

WEDDING = [*["Miss Voss / Mr. Kell"] * 3, *["Mrs. Kell / Mrs. Kell / Mr. Kell"] * 4, *["Miss Quill / Tobias Wren"] * 3]


def place(result, name):
    return result.mentions["mention"].tolist().index(name)


def offered(result, name):
    """The probability of each row for this name, by the row's display name."""
    options = result.alternatives(place(result, name)).merge(result.table, on="entity")
    return dict(zip(options["display_name"], options["probability"], strict=True))


def test_a_wife_may_be_the_woman_named_beside_her_husband(mentions_of):
    result = canon.infer(mentions_of(*WEDDING))
    assert 0.1 < offered(result, "Miss Voss")["Mrs. Kell"] < offered(result, "Miss Voss")["Miss Voss"]
    assert "Mr. Kell" not in offered(result, "Miss Voss")
    assert "Mrs. Kell" not in offered(result, "Miss Quill")
    pair = {result.mentions["entity"][place(result, name)] for name in ("Miss Voss", "Mrs. Kell")}
    assert set(result.near_duplicates.iloc[0][["entity", "other"]]) == pair
    first = canon.review_queue(result)[0]
    assert {first.left.label, first.right.label} == {"Miss Voss", "Mrs. Kell"}


def test_a_bare_title_may_be_anybody_beside_it(mentions_of):
    result = canon.infer(mentions_of("Ada Kell / Kell / Director", "Tobias Wren / Wren"))
    assert set(offered(result, "Director")) == {"Director", "Ada Kell"}
    assert offered(result, "Ada Kell") == {"Ada Kell": 1}


def test_the_evidence_gives_the_odds_of_an_alias(mentions_of):
    result = canon.infer(mentions_of(*WEDDING))
    own, alias = (row for _, row in result.alternatives(place(result, "Miss Voss")).head(2).iterrows())
    assert result.mentions["probability"][place(result, "Miss Voss")] == own["probability"]
    assert result.options.groupby("group")["probability"].sum().to_numpy() == pytest.approx(1, abs=1e-3)
    odds = math.exp(alias[list(TERMS)].sum() - own[list(TERMS)].sum())
    assert odds == pytest.approx(alias["probability"] / own["probability"], rel=0.01)


def test_a_decision_removes_the_doubt(mentions_of):
    mentions = mentions_of(*WEDDING)
    names = mentions["mention"].tolist()
    apart = canon.Different(names.index("Miss Voss"), names.index("Mrs. Kell"))
    assert "Mrs. Kell" not in offered(canon.infer(mentions, constraints=[apart]), "Miss Voss")
