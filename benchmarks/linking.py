"""Score and time the linking of new names.

    python benchmarks/linking.py DATA/politics-2012 DATA/nba-2017 --rows 50000

A set is a folder with mentions.csv (with gold_entity) and seeds.csv. The table is built from every second document,
and the labelled mentions of the others are linked. A row stands for the commonest gold entity of its mentions. An
answer is right if it is a row that stands for the mention's entity, or "none of them" where no row does.
`--rows` also times a table of invented names. Time is CPU time.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils

import canon
from canon import io
from canon.names import lexicon

FUZZY_CUTOFF = 85
SURE = 0.9
T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def aliases(result: canon.Result) -> dict[str, str]:
    """Each spelling with its commonest row, the commonest spellings first."""
    counts = result.mentions.loc[result.mentions["entity"] != "", ["mention", "entity"]].value_counts().reset_index()
    return counts.drop_duplicates("mention").set_index("mention")["entity"].to_dict()


def fuzzy(known: dict[str, str], names: pd.Series) -> pd.Series:
    """RapidFuzz's best match among the known spellings."""
    choices, entities = [utils.default_process(name) for name in known], list(known.values())
    best = {
        name: process.extractOne(utils.default_process(name), choices, scorer=fuzz.WRatio, score_cutoff=FUZZY_CUTOFF)
        for name in names.unique()
    }
    return names.map({name: entities[match[2]] if match else "" for name, match in best.items()})


def score(folder: Path) -> None:
    mentions = io.read_mentions(folder / "mentions.csv")
    gold, first_half = mentions.pop("gold_entity"), mentions["doc_id"].factorize()[0] % 2 == 0
    seeds = io.read_seeds(folder / "seeds.csv")
    # A seed with no mentions would have no gold entity, so a right link to it would count as wrong.
    seeds = seeds[np.array(canon.explained_counts(mentions[first_half], seeds)) > 0]
    result = canon.infer(mentions[first_half], seeds)
    pairs = pd.DataFrame({"entity": result.mentions["entity"].array, "gold": gold[first_half].array})
    pairs = pairs[(pairs != "").all(axis=1)].value_counts().reset_index()
    meaning = pairs.drop_duplicates("entity").set_index("entity")["gold"]
    asked, truth = mentions[~first_half & (gold != "")], gold[~first_half & (gold != "")]
    known, names = aliases(result), asked["mention"]
    present, unseen = truth.isin(meaning), ~names.isin(known.keys())
    whole = io.read_documents(folder / "documents.jsonl").set_index("doc_id")["text"]

    def link(*contexts: pd.Series) -> pd.DataFrame:
        return canon.Linker(result).link(names.to_frame(), *contexts)

    link()
    methods: dict[str, Callable[[], pd.DataFrame]] = {
        "Canon": link,
        "Canon, with the document as context": partial(link, asked["doc_id"].map(whole)),
        "Exact spelling": lambda: names.map(known).fillna("").to_frame("entity"),
        "RapidFuzz WRatio": lambda: fuzzy(known, names).to_frame("entity"),
    }
    for method, work in methods.items():
        answers, seconds = timed(work)
        right = (answers["entity"].map(meaning) == truth) | ((answers["entity"] == "") & ~present)
        shares = [right.mean(), right[present & unseen].mean(), right[~present].mean()]
        figures = [f"{share:.3f}" for share in shares]
        sure = (answers["entity"] != "") & (answers.get("probability", 1) >= SURE)
        print(f"| {folder.name} | {method} | {' | '.join(figures)} | {right[sure].mean():.3f} | {seconds:.2f} |")
    counts = f"{len(names):,} mentions: {(present & unseen).sum():,} in new spellings, {(~present).sum():,} with no row"
    print(f"| {folder.name} | {counts} | | | | | |", flush=True)


def time_large(rows: int) -> None:
    rng, census = np.random.default_rng(0), lexicon.name_frequencies()
    words = np.array([word.title() for word in census])
    bearers = np.array(list(census.values()), np.float64)
    given, family = (rng.choice(words, 2 * rows, p=w / w.sum()) for w in (bearers[:, :2].sum(axis=1), bearers[:, 2]))
    people = pd.Series(np.char.add(np.char.add(given, " "), family), dtype="str").drop_duplicates()[:rows]
    result = canon.infer(people.to_frame("mention").assign(type="PER"), settings=canon.Settings(sweeps=4))
    forms = ("{0} {1}", "{1}, {0}", "{0[0]}. {1}", "{0} {1}e", "Dr. {0} {1}")
    names = pd.Series([forms[i % len(forms)].format(*name.split()) for i, name in enumerate(people[:10_060])])
    linker, reading = timed(lambda: canon.Linker(result))
    print(f"\nA table of {len(result.table):,} rows is read in {reading:.2f} s.\n")
    print("| Batch | Canon, seconds | RapidFuzz WRatio, seconds |\n|---|---|---|")
    known = aliases(result)
    for label, batch in ("The first 10", names[:10]), ("50 more", names[10:60]), ("10,000 more", names[60:]):
        peer = f"{timed(partial(fuzzy, known, batch))[1]:.3f}" if len(batch) <= 50 else ""
        print(f"| {label} | {timed(partial(linker.link, batch))[1]:.3f} | {peer} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, help="the size of the invented table")
    options = parser.parse_args()
    if options.sets:
        print("| Set | Method | Right | New spellings | No row | Sure links | Seconds |\n|---|---|---|---|---|---|---|")
    for folder in options.sets:
        score(folder)
    if options.rows:
        time_large(options.rows)


if __name__ == "__main__":
    main()
