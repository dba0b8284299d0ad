"""Compare adding documents to a result with running everything again.

    python benchmarks/growth.py DATA/politics-2012 DATA/nba-2017 --time SYNTHETIC/1000000

A set is a folder with mentions.csv (with gold_entity) and seeds.csv, and perhaps documents.jsonl and reference.csv.
Its documents are shuffled. The last tenth is added at once, and the second half in five steps. The score is B-cubed F1
over all labelled person mentions. `--time` cuts corpora and additions of several sizes from one large set, and scores
the added mentions alone. Time is CPU time through the API.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import canon
from canon import io

PLANS = ((0.9, 1.0), (0.5, 0.6, 0.7, 0.8, 0.9, 1.0))
CORPORA = (10_000, 100_000, 900_000)
ADDITIONS = (100, 1_000, 10_000, 100_000)


def timed(work: Callable[[], canon.Result]) -> tuple[canon.Result, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def b_cubed(result: canon.Result, scored_from: int = 0) -> float:
    """Rows and gold entities are taken whole, whichever mentions are scored."""
    mentions = result.mentions
    labelled = mentions[(mentions["gold_entity"] != "") & (mentions["type"] == "PER")]
    row, gold, both = (
        labelled.groupby(keys)["mention"].transform("size")
        for keys in ("entity", "gold_entity", ["entity", "gold_entity"])
    )
    precision, recall = ((both / whole)[labelled.index >= scored_from].mean() for whole in (row, gold))
    return 2 * precision * recall / (precision + recall)


def score(folder: Path) -> None:
    mentions, seeds = io.read_mentions(folder / "mentions.csv"), io.read_seeds(folder / "seeds.csv")
    texts = io.read_documents(path) if (path := folder / "documents.jsonl").exists() else None
    reference = io.read_seeds(path) if (path := folder / "reference.csv").exists() else None
    codes, ids = mentions["doc_id"].factorize()
    arrival = np.random.default_rng(0).permutation(len(ids))[codes] / len(ids)
    mentions, arrival = mentions.iloc[np.argsort(arrival, kind="stable")], np.sort(arrival)

    def texts_until(end: int) -> pd.DataFrame | None:
        return None if texts is None else texts[texts["doc_id"].isin(mentions["doc_id"][:end].unique())]

    results = [canon.infer(mentions, seeds, documents=texts)]
    for plan in PLANS:
        cuts = np.searchsorted(arrival, plan)
        result = canon.infer(mentions[: cuts[0]], seeds, documents=texts_until(cuts[0]))
        for first, end in pairwise(cuts):
            result = canon.extend(result, mentions[first:end], documents=texts_until(end))
        results.append(result)
    figures = [f"{b_cubed(result):.3f}" for result in results]
    rows = " / ".join(f"{canon.evaluate(r, reference).scores['row_res']:.3f}" for r in results if reference is not None)
    print(f"| {folder.name} | {' | '.join(figures)} | {rows} |", flush=True)


def time_sizes(folder: Path) -> None:
    mentions, seeds = io.read_mentions(folder / "mentions.csv"), io.read_seeds(folder / "seeds.csv")
    canon.extend(canon.infer(mentions[:200], seeds), mentions[200:300])
    print("\n| Corpus | Added | Earlier mentions read | Seconds | Rerun, seconds | F1 of the added | Rerun, F1 |")
    print("|---|---|---|---|---|---|---|")
    for size in CORPORA:
        if additions := [added for added in ADDITIONS if added <= size and size + added <= len(mentions)]:
            earlier = canon.infer(mentions[:size], seeds)
        for added in additions:
            grown, seconds = timed(partial(canon.extend, earlier, mentions[size : size + added]))
            rerun, rerun_seconds = timed(partial(canon.infer, mentions[: size + added], seeds))
            read = grown.info["earlier_mentions_read"]
            print(
                f"| {size:,} | {added:,} | {read:,} | {seconds:.2f} | {rerun_seconds:.2f} "
                f"| {b_cubed(grown, size):.3f} | {b_cubed(rerun, size):.3f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--time", type=Path, metavar="SET", help="a large set to time")
    options = parser.parse_args()
    if options.sets:
        print(
            "| Set | One run | A tenth added | Half added in five steps | Row score, likewise |\n|---|---|---|---|---|"
        )
    for folder in options.sets:
        score(folder)
    if options.time:
        time_sizes(options.time)


if __name__ == "__main__":
    main()
