import os
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from canon.errors import InputError, MissingExtraError
from canon.evaluation import assignment, matching

needs_lapjv = pytest.mark.skipif(not find_spec("lapjv") and not os.environ.get("CI"), reason="needs the lapjv extra")


def random_sets(seed):
    """Small sets over few words, so that ties, twins, empty sets and common words abound."""
    rng = np.random.default_rng(seed)
    words = int(rng.integers(1, 120))
    odds = rng.choice([0.02, 0.3, 0.9]) / (1 + np.arange(words)) ** rng.choice([0.3, 1.0])
    return [sparse.csr_array((rng.random((rng.integers(1, 70), words)) < odds).astype(np.int32)) for _ in range(2)]


def optimum(left, right):
    shared = (left @ right.T).toarray()
    similarity = shared / np.maximum(left.sum(axis=1)[:, None] + right.sum(axis=1) - shared, 1)
    return similarity[linear_sum_assignment(similarity, maximize=True)].sum()


@pytest.mark.parametrize(
    ("solver", "limits"),
    [
        pytest.param("scipy", {}, id="scipy"),
        pytest.param("lapjv", {}, id="lapjv", marks=needs_lapjv),
        pytest.param("scipy", {"assignment.MOST_DENSE_CELLS": 0}, id="flow"),
        pytest.param("scipy", {"matching.MOST_PAIRS": 0, "matching.RARE": 1}, id="hubs"),
        pytest.param(
            "scipy", {"matching.MOST_PAIRS": 0, "matching.RARE": 0, "matching.MOST_COMMON_WORDS": 3}, id="long"
        ),
    ],
)
def test_every_way_of_solving_reaches_the_dense_optimum(solver, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(f"canon.evaluation.{name}", value)
    for seed in range(40):
        left, right = random_sets(seed)
        found = matching.match(left, right, solver)
        assert found.similarity.sum() == pytest.approx(optimum(left, right), abs=1e-7)
        assert len(set(found.response)) == len(set(found.reference)) == len(found.similarity)


def test_a_word_that_every_row_shares_is_not_expanded_into_pairs():
    size = 20_000  # 400 million pairs would not fit in memory.

    def sets(first_word):
        words = np.column_stack([np.zeros(size, int), first_word + np.arange(size)]).ravel()
        return sparse.csr_array((np.ones(2 * size, np.int32), words, 2 * np.arange(size + 1)), (size, 2 * size + 1))

    assert matching.match(sets(1), sets(size + 1)).res == pytest.approx(1 / 3)


@needs_lapjv
def test_lapjv_refuses_a_block_too_large_for_a_dense_matrix(monkeypatch):
    monkeypatch.setattr(assignment, "MOST_LAPJV_SIDE", 2)
    with pytest.raises(InputError, match="Use the scipy solver"):
        assignment.assign(sparse.coo_array(np.ones((3, 3))), "lapjv")


def test_a_missing_or_unknown_solver_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "lapjv", None)
    with pytest.raises(MissingExtraError, match=r"\.\[lapjv\]"):
        matching.match(*random_sets(0), "lapjv")
    with pytest.raises(InputError, match="scipy, lapjv"):
        matching.match(*random_sets(0), "greedy")
