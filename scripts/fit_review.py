"""Fit the weights by which the review queue estimates that the two sides of a question are one entity.

    python scripts/fit_review.py DATA/aida DATA/gum DATA/chicago ... [--held-out FOLDER]

Each set is a folder with mentions.csv (with gold_entity), and perhaps seeds.csv and documents.jsonl. The weights go to
canon/review/weights.json. `--held-out` also writes, for each set, weights fitted without it, for benchmarks/review.py.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import canon
from canon import io
from canon.review.pairs import Pairs
from canon.review.regression import CASES, OWN_ROW, WEIGHTS_FILE, refit

SPREAD, CONSTANT_SPREAD = 0.1, 3.0
"""The prior standard deviation of a weight, for one standard deviation of its feature, and that of the constant."""
SAMPLED, CHANGES_PER_SET = 0.15, 200


def run(folder: Path) -> tuple[canon.Result, pd.Series]:
    """A run with default settings, and the gold ids that it did not see."""
    mentions = io.read_mentions(folder / "mentions.csv")
    seeds = io.read_seeds(path) if (path := folder / "seeds.csv").exists() else None
    texts = io.read_documents(path) if (path := folder / "documents.jsonl").exists() else None
    return canon.infer(mentions.drop(columns="gold_entity"), seeds, documents=texts), mentions["gold_entity"]


class Examples(NamedTuple):
    features: pd.DataFrame
    case: np.ndarray
    same: np.ndarray
    importance: np.ndarray


def chance_of_same(pairs: Pairs, entity: np.ndarray) -> np.ndarray:
    """For each pair, the chance that two mentions, one from each side, have one gold id; NaN if a side has none.

    A part and another row count as the same only as far as the part does not belong where it is. A part and the rest of
    its row count as the same if they are alike in their mixture of gold ids, since to part them would mend nothing.
    """
    tally, within = pairs.sides.tally(entity + 1, entity.max() + 2)[:, 1:], pairs.case == OWN_ROW
    part = tally[pairs.part]
    other, rest = tally[pairs.other] - part.multiply(within[:, None]), tally[pairs.sides.home[pairs.part]] - part

    def agreement(one: sparse.csr_array, another: sparse.csr_array) -> np.ndarray:
        mentions = one.sum(axis=1) * another.sum(axis=1)
        return one.multiply(another).sum(axis=1) / np.where(mentions > 0, mentions, np.nan)

    same, purity = agreement(part, other), np.maximum(agreement(part, part), agreement(other, other))
    return np.where(within, np.minimum(same / purity, 1), same * (1 - np.nan_to_num(agreement(part, rest))))


def examples(result: canon.Result, gold: pd.Series) -> Examples:
    """The pairs whose sides have gold ids. One counts more if more is at stake, and all sets count about alike."""
    pairs = Pairs(result)
    features, same = pairs.features(), chance_of_same(pairs, gold.replace("", None).factorize()[0])
    change = np.abs((pairs.case == OWN_ROW) - same)
    # Most pairs are plainly right as they are, and a sample stands for those.
    rate = np.where((change > 0.2) | ((features["pull"] > -3) & (pairs.case != OWN_ROW)), 1, SAMPLED)
    kept = np.flatnonzero(~np.isnan(same) & (np.random.default_rng(0).random(len(same)) < rate))
    importance = np.sqrt(pairs.stake[kept]) / rate[kept]
    importance *= CHANGES_PER_SET / (importance @ change[kept] + CHANGES_PER_SET / 10)
    return Examples(features.iloc[kept], pairs.case[kept], same[kept], importance)


def fit(sets: list[Examples], path: Path) -> None:
    frames, *arrays = zip(*sets, strict=True)
    features = pd.concat(frames)
    spread = SPREAD / np.maximum(features.std(), 0.3)
    spread["constant"] = CONSTANT_SPREAD
    zeros = dict.fromkeys(CASES, dict.fromkeys(features, 0.0))
    weights = refit(zeros, features, *map(np.concatenate, arrays), spread.to_numpy())
    rounded = {case: {name: round(weight, 3) for name, weight in own.items()} for case, own in weights.items()}
    path.write_text(json.dumps(rounded, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--held-out", type=Path)
    options = parser.parse_args()
    sets = {folder.name: examples(*run(folder)) for folder in options.sets}
    fit(list(sets.values()), WEIGHTS_FILE)
    for name in sets if options.held_out else ():
        options.held_out.mkdir(parents=True, exist_ok=True)
        fit([own for other, own in sets.items() if other != name], options.held_out / f"{name}.json")


if __name__ == "__main__":
    main()
