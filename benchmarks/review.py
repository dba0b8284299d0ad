"""How much error the review queue removes, with the gold ids as the reviewer.

python benchmarks/review.py FOLDER [--answers 50] [--seeds 3]

FOLDER holds mentions.csv (with gold_entity) and seeds.csv, and may hold documents.jsonl. The reviewer says "same" if
the two sides' commonest gold ids are equal, and skips a question if a side has none. Random questions are drawn from
the queue's own candidates, which is a much stronger rival than random pairs of rows.
"""

import argparse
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

Ask = Callable[[canon.Result, list[Decision], list[str]], Question | None]


def error(result: canon.Result) -> float:
    return 1 - canon.evaluate(result, gold=result.mentions).scores["b3_f1"]


def best(result: canon.Result, decisions: list[Decision], skipped: list[str]) -> Question | None:
    return next(iter(canon.review_queue(result, decisions, limit=1, skipped=skipped)), None)


def at_random(seed: int, result: canon.Result, decisions: list[Decision], skipped: list[str]) -> Question | None:
    rng = np.random.default_rng([seed, len(decisions), len(skipped)])
    return next(questions(result, decisions, skipped, rng), None)


def review(run: canon.Result, ask: Ask, answers: int) -> list[Decision]:
    result, gold = run, run.mentions["gold_entity"].replace("", None)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    texts = options.folder / "documents.jsonl"
    infer = partial(
        canon.infer,
        io.read_mentions(options.folder / "mentions.csv"),
        io.read_seeds(options.folder / "seeds.csv"),
        documents=io.read_documents(texts) if texts.exists() else None,
    )
    records = []
    for seed in range(options.seeds):
        settings = canon.Settings(seed=seed)
        run = infer(settings=settings)
        for name, ask in ("queue", best), ("random", partial(at_random, seed)):
            began = time.process_time()
            decisions = review(run, ask, options.answers)
            seconds = (time.process_time() - began) / max(len(decisions), 1)
            shown = canon.apply_decisions(run, decisions)
            rerun = infer(settings=settings, constraints=constraints_of(decisions), previous=shown)
            before, after, later = error(run), error(shown), error(rerun)
            records.append((name, 1 - before, 1 - after, 1 - after / before, 1 - later, 1 - later / before, seconds))
    columns = ["questions", "F1 before", "F1 after", "error removed", "F1 on a rerun", "removed then", "CPU s/answer"]
    print(pd.DataFrame(records, columns=columns).groupby("questions").mean().round(3).to_string())


if __name__ == "__main__":
    main()
