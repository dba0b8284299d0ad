"""Fit the weights by which the review queue estimates that the two sides of a question are one entity.

    python scripts/fit_review.py DATA/aida DATA/gum ... [--held-out FOLDER]

Each set is a folder with mentions.csv (with gold_entity), and perhaps seeds.csv and documents.jsonl. The weights go to
canon/review/weights.json. `--held-out` also writes, for each set, weights fitted without it, for benchmarks/review.py.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import canon
from canon import io
from canon.review.questions import WEIGHTS_FILE, Doubts

PENALTY = 1e-4


def run(folder: Path) -> tuple[canon.Result, pd.Series]:
    """A run with default settings, and the gold ids that it did not see."""
    mentions = io.read_mentions(folder / "mentions.csv")
    seeds = io.read_seeds(path) if (path := folder / "seeds.csv").exists() else None
    texts = io.read_documents(path) if (path := folder / "documents.jsonl").exists() else None
    return canon.infer(mentions.drop(columns="gold_entity"), seeds, documents=texts), mentions["gold_entity"]


def examples(result: canon.Result, gold: pd.Series) -> pd.DataFrame:
    """The features of each question whose sides have gold ids, with its `case` and `weight`.

    `same` is the chance that two mentions, one from each side, have one gold id. For a spelling and another row, it
    counts only as far as the spelling does not belong where it is.
    """
    doubts, entity = Doubts(result), gold.replace("", None).factorize()[0]
    asked, features = doubts.features()

    def shares(mentions: np.ndarray) -> np.ndarray:
        known = entity[mentions][entity[mentions] >= 0]
        return np.bincount(known, minlength=entity.max() + 1) / (len(known) or np.nan)

    same = []
    for question in asked.itertuples():
        left = doubts.mentions(question.part, question.number)
        same.append(shares(left) @ shares((doubts.row == question.other) & ~left))
        if question.case == "other row":
            same[-1] *= 1 - np.nan_to_num(shares(left) @ shares((doubts.row == question.row) & ~left))
    # A question counts as much as its answer can change, and each set counts alike.
    stake = np.minimum(asked["size"], result.table["mention_count"].to_numpy()[asked["other"]])
    weight = stake / stake.groupby(asked["case"]).transform("sum")
    return features.assign(case=asked["case"], same=same, weight=weight).dropna()


def logistic_regression(own: pd.DataFrame) -> dict[str, float]:
    features = own.drop(columns=["case", "same", "weight"])
    x, same, weight = features.to_numpy(), own["same"].to_numpy(), own["weight"].to_numpy() / own["weight"].sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = x @ weights
        log_likelihood = weight @ (same * log_expit(log_odds) + (1 - same) * log_expit(-log_odds))
        gradient = x.T @ (weight * (expit(log_odds) - same)) + PENALTY * weights
        return PENALTY / 2 * weights @ weights - log_likelihood, gradient

    found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="BFGS").x
    return dict(zip(features.columns, found.round(3).tolist(), strict=True))


def fit(sets: list[pd.DataFrame], path: Path) -> None:
    weights = {case: logistic_regression(own) for case, own in pd.concat(sets).groupby("case")}
    path.write_text(json.dumps(weights, indent=1) + "\n")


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
