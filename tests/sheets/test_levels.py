"""Comparing values, and finding the pairs to compare."""

import numpy as np
import pyarrow as pa
import pytest
from rapidfuzz.distance import OSA

from canon.arrays import Ragged
from canon.models.document.sheets.candidates import Effort, candidates
from canon.models.document.sheets.levels import Level, Style, compare_values, encode_values


def levels(keys, style, left, right):
    values = encode_values(pa.array(keys, pa.large_string()), style)
    return compare_values(values, int(style), np.array(left, np.int32), np.array(right, np.int32))[0]


@pytest.mark.parametrize(
    ("style", "one", "other", "level"),
    [
        (Style.DATE, "19610724", "19610742", Level.TYPO),
        (Style.DATE, "19610712", "19611207", Level.TYPO),
        (Style.DATE, "19610724", "1961", Level.PART),
        (Style.DATE, "19610724", "19880311", Level.DIFFERENT),
        (Style.CODE, "155550117", "5550117", Level.PART),
        (Style.WORDS, "14 harbour st", "14 harbuor st", Level.TYPO),
        (Style.WORDS, "14 harbour st kell", "14 harbour", Level.PART),
        (Style.WORDS, "14 harbour st", "16 harbour st", Level.CONFLICT),
        (Style.WORDS, "14 harbour st", "902 mill rd", Level.DIFFERENT),
        (Style.ITEMS, "rope sail oar tar", "tar keel mast flag", Level.SLIGHTLY),
        (Style.ITEMS, "ropes", "roper", Level.DIFFERENT),
    ],
)
def test_levels(style, one, other, level):
    assert levels([one, other], style, [0, 1, 0, 0], [1, 0, 0, -1]).tolist() == [
        level,
        level,
        Level.SAME,
        Level.MISSING,
    ]


def test_edits_agree_with_rapidfuzz():
    rng = np.random.default_rng(0)
    keys = sorted({"".join(rng.choice(list("ab"), 7)) for _ in range(60)})
    left, right = np.triu_indices(len(keys), 1)
    edits = np.array([OSA.distance(keys[i], keys[j]) for i, j in zip(left, right, strict=True)])
    found = levels(keys, Style.CODE, left, right)
    assert np.array_equal(found == Level.TYPO, edits == 1)
    assert np.array_equal(found == Level.MOSTLY, edits == 2)


def test_candidates_are_the_earlier_records_that_share_the_most():
    rng = np.random.default_rng(1)
    sets = [set(rng.choice(40, 4).tolist()) for _ in range(80)]
    terms = Ragged.from_lists([sorted(own) for own in sets])
    weight = np.log(100 / np.maximum(np.bincount(terms.values), 1))
    found = candidates(terms, np.arange(80), Effort(10_000, 3, 0.01, 100.0))
    for record, own in enumerate(sets):
        shared = np.array([weight[list(own & other)].sum() for other in sets[:record]])
        assert shared[found.at(record)] == pytest.approx(np.sort(shared[shared > 0])[::-1][:3], abs=1e-4)
