"""Time the row matching on made-up tables of people, from the frames to the scores.

python benchmarks/matching.py
"""

import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from canon.evaluation.matching import match
from canon.evaluation.words import table_words

# column: distinct words (None for one per row), share of cells filled
COLUMNS = {"first": (2_000, 0.9), "last": (None, 1.0), "title": (5, 0.5), "office": (20, 0.3), "middle": (26, 0.2)}


def people(rng: np.random.Generator, size: int) -> pd.DataFrame:
    """Words follow Zipf's law, so that a fifth of the rows share the commonest title."""
    table = {}
    for column, (distinct, filled) in COLUMNS.items():
        odds = 1 / (np.arange(distinct or size) + (1 if distinct else 50))
        words = np.char.add(column, rng.choice(len(odds), size, p=odds / odds.sum()).astype(str))
        table[column] = np.where(rng.random(size) < filled, words, "")
    return pd.DataFrame(table, dtype="str")


def tables(size: int, reference_size: int, wrong: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A response in which this share of the cells is drawn anew, and its reference."""
    rng = np.random.default_rng(0)
    reference = people(rng, reference_size)
    response = reference.mask(rng.random(reference.shape) < wrong, people(rng, reference_size))
    return response.sample(size, random_state=0), reference


def canon(response: pd.DataFrame, reference: pd.DataFrame, solver: str = "scipy") -> float:
    ours, theirs = table_words([response, reference])
    return match(ours.by_row(), theirs.by_row(), solver).res


def dense(response: pd.DataFrame, reference: pd.DataFrame) -> float:
    """The usual way: every pair's similarity, and SciPy's solver on the whole matrix."""
    ours, theirs = (words.by_row() for words in table_words([response, reference]))
    shared = (ours @ theirs.T).toarray()
    similarity = shared / (ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - shared)
    return similarity[linear_sum_assignment(similarity, maximize=True)].sum() / len(response)


def main() -> None:
    small: dict[str, Callable[..., float]] = {"canon": canon, "dense scipy": dense}
    lapjv = {"canon, lapjv": partial(canon, solver="lapjv")} if find_spec("lapjv") else {}
    cases = [
        (600, 3_642, 0.2, small | lapjv),
        (8_000, 8_000, 0.2, small),
        (50_000, 50_000, 0.2, {"canon": canon}),
        (50_000, 50_000, 1.0, {"canon": canon}),
    ]
    canon(*tables(10, 10, 0.5))
    print(f"{'rows':>16} {'redrawn':>8} {'method':>13} {'CPU s':>7} {'S_res':>9}")
    for size, reference_size, wrong, methods in cases:
        pair = tables(size, reference_size, wrong)
        for name, method in methods.items():
            began = time.process_time()
            score = method(*pair)
            seconds = time.process_time() - began
            print(
                f"{f'{size:,} x {reference_size:,}':>16} {wrong:8.0%} {name:>13} {seconds:7.3f} {score:9.6f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
