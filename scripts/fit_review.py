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
    """The features of each question whose sides have gold ids, with its `case`, its answer and its `weight`."""
    doubts, entity = Doubts(result), gold.replace("", None).factorize()[0]
    asked, features = doubts.features()

    def commonest(mentions: np.ndarray) -> float:
        known = entity[mentions][entity[mentions] >= 0]
        return np.bincount(known).argmax() if len(known) else np.nan

    answers = []
    for question in asked.itertuples():
        left = doubts.mentions(question.part, question.number)
        answers.append(commonest(left) - commonest((doubts.row == question.other) & ~left))
    # Large parts matter most, and each set counts alike.
    weight = np.sqrt(asked["size"]) / np.sqrt(asked["size"]).groupby(asked["case"]).transform("sum")
    return features.assign(case=asked["case"], same=np.equal(answers, 0), weight=weight)[~np.isnan(answers)]


def logistic_regression(own: pd.DataFrame) -> dict[str, float]:
    features = own.drop(columns=["case", "same", "weight"])
    x, sign, weight = features.to_numpy(), 2.0 * own["same"].to_numpy() - 1, own["weight"] / own["weight"].sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (x @ weights)
        gradient = -x.T @ (weight.to_numpy() * sign * expit(-margin)) + PENALTY * weights
        return PENALTY / 2 * weights @ weights - weight @ log_expit(margin), gradient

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
