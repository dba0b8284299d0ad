"""How much error the review queue removes, with the gold ids as the reviewer.

python benchmarks/review.py FOLDER... [--answers 50] [--weights FOLDER] [--random] [--rerun]

FOLDER holds mentions.csv (with gold_entity) and may hold seeds.csv and documents.jsonl. The reviewer says "same" if
the two sides' commonest gold ids are equal, and skips a question if a side has none. Random questions are drawn from
the queue's own candidates, which is a much stronger rival than random pairs of rows. `--weights` names the folder that
`scripts/fit_review.py --held-out` wrote, so that each set is reviewed with weights that did not see it.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import canon
from canon import io
from canon.results.corrections import check_decision
from canon.results.decisions import Decision, constraints_of
from canon.review.queue import Question, answer, questions
from canon.review.regression import default_weights

Ask = Callable[[canon.Result, list[Decision], list[str]], Question | None]


def error(result: canon.Result, gold: pd.DataFrame) -> float:
    return 1 - canon.evaluate(result, gold=gold).scores["b3_f1"]


def best(result: canon.Result, decisions: list[Decision], skipped: list[str]) -> Question | None:
    return next(iter(canon.review_queue(result, decisions, limit=1, skipped=skipped)), None)


def at_random(seed: int, result: canon.Result, decisions: list[Decision], skipped: list[str]) -> Question | None:
    rng = np.random.default_rng([seed, len(decisions), len(skipped)])
    return next(questions(result, decisions, skipped, rng), None)


def review(run: canon.Result, gold: pd.Series, ask: Ask, answers: int) -> list[Decision]:
    result = run
    decisions: list[Decision] = []
    skipped: list[str] = []
    while len(decisions) < answers and (question := ask(result, decisions, skipped)):
        left, right = (gold.iloc[side.mentions].mode() for side in (question.left, question.right))
        if left.empty or right.empty:
            skipped.append(question.key)
            continue
        decision = answer(result, question, left[0] == right[0])
        check_decision(result, decisions, decision)
        decisions.append(decision)
        result = canon.apply_decisions(run, decisions)
    return decisions


def measure(folder: Path, options: argparse.Namespace) -> list[dict[str, object]]:
    mentions = io.read_mentions(folder / "mentions.csv")
    infer = partial(
        canon.infer,
        mentions.drop(columns="gold_entity"),
        io.read_seeds(path) if (path := folder / "seeds.csv").exists() else None,
        documents=io.read_documents(path) if (path := folder / "documents.jsonl").exists() else None,
    )
    if options.weights:
        default_weights().update(json.loads((options.weights / f"{folder.name}.json").read_bytes()))
    run, records = infer(), []
    before = error(run, mentions)
    askers: list[tuple[str, Ask]] = [("queue", best), ("random", partial(at_random, 0))]
    for name, ask in askers[: 1 + options.random]:
        began = time.process_time()
        decisions = review(run, mentions["gold_entity"].replace("", None), ask, options.answers)
        seconds = (time.process_time() - began) / max(len(decisions), 1)
        shown = canon.apply_decisions(run, decisions)
        record = {"set": folder.name, "questions": name, "F1 before": 1 - before, "CPU s/answer": seconds}
        record["error removed"] = 1 - error(shown, mentions) / before
        if options.rerun:
            rerun = infer(constraints=constraints_of(decisions), previous=shown)
            record["removed on a rerun"] = 1 - error(rerun, mentions) / before
        records.append(record)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--answers", type=int, default=50)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--random", action="store_true", help="also ask questions in random order")
    parser.add_argument("--rerun", action="store_true", help="also run again with the answers")
    options = parser.parse_args()
    found = pd.DataFrame([record for folder in options.folders for record in measure(folder, options)])
    print(found.round(3).to_string(index=False))
    print(found.groupby("questions").mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
