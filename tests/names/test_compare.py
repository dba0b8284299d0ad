"""The alignment of two names, and the search for candidates."""

import numpy as np
import pytest

from canon.names import compare as comparing
from canon.names.index import NameIndex, name_keys
from canon.names.parsed import Kind, Role
from canon.names.parsing import Parser
from canon.names.profiles import phonetic_keys, profile


def profiles(texts, kind=Kind.PER):
    return profile(Parser().parse(texts, np.full(len(texts), kind)))


def features(short, full, kind=Kind.PER):
    names = profiles([short, full], kind)
    return comparing.compare(names, np.array([0]), names, np.array([1])).view(comparing.FEATURES)[0, 0]


@pytest.mark.parametrize(
    ("short", "full", "relation"),
    [
        ("M. Voss", "Margaret Voss", comparing.INITIAL),
        ("Peggy Voss", "Margaret Voss", comparing.NICKNAME),
        ("Ada Lindqvsit", "Ada Lindqvist", comparing.RESPELT),
        ("Ada Brand Vold", "Ada Brandvold", comparing.JOINED),
    ],
)
def test_words_are_aligned_by_their_relation(short, full, relation):
    found = features(short, full)
    assert found["relation"][relation] > 0
    assert found["contained"].tolist() == [1, 1]


def test_each_kind_of_edit_is_counted():
    assert np.flatnonzero(features("Ada Lindqvsit", "Ada Lindqvist")["edits"]).tolist() == [comparing.SWAP]
    assert np.flatnonzero(features("Ada Tarow", "Ada Tarrow")["edits"]).tolist() == [comparing.DOUBLING]


def test_numbers_are_never_aligned_loosely():
    assert features("Arden Lodge 1701", "Arden Lodge 1707", Kind.ORG)["conflict"][Role.NUMBER] == 1


def test_very_long_names_and_empty_ones_can_be_compared():
    names = profiles(["x" * 500, " ".join(f"Word{n}abc" for n in range(90)), "x" * 499 + "y", "Mr.", "?"], Kind.ORG)
    ones, others = np.divmod(np.arange(25), 5)
    assert np.isfinite(comparing.compare(names, ones, names, others)).all()


def test_romanisations_share_a_phonetic_key():
    one, other, unlike = phonetic_keys(["khalid", "qaleed", "walid"])
    assert one == other != unlike


def test_the_search_finds_a_misspelt_name_first():
    listed = profiles(["Owen Farrow", "Katherine Lindqvist", "Katherine Moss", "Otto Lind"])
    index = NameIndex.build(name_keys(listed, grams=True), np.ones(listed.size))
    assert index.search(name_keys(profiles(["Catharine Lindkvist"]), grams=True), 2, 100).at(0)[0] == 1
