"""Score runs whose weights never saw their set, beside the better of two peers, with an independent scorer.

    python scripts/fit_document_model.py SHARED/data --held-out RUNS
    python benchmarks/accuracy.py SHARED RUNS

SHARED holds score.py, peers.py and data/. Sets that rules labelled are listed, but left out of the summary.
"""

import argparse
import importlib
import sys
from pathlib import Path

import pandas as pd

LABELLED_BY_RULE = ("nba-2017", "politics-2012")
TRUST = ["calibration_error", "wrong_when_sure", "errors_in_least_sure_tenth"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("runs", type=Path)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.shared))
    score, peers = importlib.import_module("score"), importlib.import_module("peers")

    lines, trust = [], {}
    for run in sorted(arguments.runs.iterdir()):
        data = arguments.shared / "data" / run.name
        trust[run.name] = scores = score.score_groups(data, run)
        gold = score.read(data / "mentions.csv")
        gold = gold.assign(fingerprint=peers.fingerprint(gold), rules=peers.rules(gold))
        for kind, part in gold[gold["gold_entity"] != ""].groupby("type"):
            peer = max(score.b_cubed(part["gold_entity"], part[name])["b3_f1"] for name in ("fingerprint", "rules"))
            lines.append((run.name, kind, scores[kind], peer))
    f1 = pd.DataFrame(lines, columns=["set", "kind", "canon", "peer"]).set_index(["set", "kind"])
    errors = (1 - f1.drop(index=list(LABELLED_BY_RULE), errors="ignore")).groupby("kind").sum()
    trusted = pd.DataFrame(trust).T[TRUST]
    print(f1.round(3), "\nErrors as a share of the peer's:", (errors["canon"] / errors["peer"]).round(2), sep="\n")
    print(trusted.round(3), trusted.drop(index=list(LABELLED_BY_RULE), errors="ignore").mean().round(3), sep="\n")


if __name__ == "__main__":
    main()
