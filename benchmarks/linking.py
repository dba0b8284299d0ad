"""Score and time the linking of names to a run's rows and to a list's entries.

    python benchmarks/linking.py DATA/politics-2012 DATA/gum --lists DATA/sanctions --entries 1000000

A set is a folder with mentions.csv (with gold_entity) and seeds.csv. The table is built from every second document,
and the labelled mentions of the others are linked. A row stands for the commonest gold entity of its mentions. An
answer is right if it is a row that stands for the mention's entity, or "none of them" where no row does.
A folder given to `--lists` has list.csv and queries.csv, whose gold_entity is an id of the list or blank.
`--entries` times a list of invented names. Time is CPU time.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils

import canon
from canon import io

FUZZY_CUTOFF = 85
SURE = 0.9
QUERIES, PEER_QUERIES = 10_000, 256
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


def score_list(folder: Path) -> None:
    queries = io.read_mentions(folder / "queries.csv").reset_index(drop=True)
    gold = queries.pop("gold_entity")
    answers = canon.Linker(folder / "list.csv").link(queries, limit=5)
    answers = answers[answers["entity"] != ""]
    answers = answers.assign(right=answers["entity"] == gold.reindex(answers.index))
    first, wanted = answers[~answers.index.duplicated()], (gold != "").sum()
    made = first.loc[first["probability"] >= 0.5, "right"]
    figures = first["right"].sum() / wanted, answers["right"].sum() / wanted, 2 * made.sum() / (len(made) + wanted)
    print(f"\n{folder.name}: first {figures[0]:.3f}, among five {figures[1]:.3f}, F1 {figures[2]:.3f}")
    bands = first.groupby(pd.cut(first["probability"], [0, 0.1, 0.5, 0.9, 1]))
    print(bands.agg(names=("right", "size"), said=("probability", "mean"), right=("right", "mean")).round(3))


def invented_names(size: int) -> tuple[pd.Series, list[str]]:
    """Entries written "SURNAME, Given", and the first ones again as "Given Surname" with one letter replaced."""
    rng = np.random.default_rng(0)
    words = pd.read_csv(str(files("canon.names") / "data" / "words.csv.gz"), keep_default_na=False)

    def draw(weights: pd.Series) -> pd.Series:
        return pd.Series(rng.choice(words.iloc[:, 0].str.title().to_numpy(), size, p=weights / weights.sum()))

    family, bearers = draw(words["family"] ** 0.7), words["female"] + words["male"]
    given = draw(bearers) + (" " + draw(bearers)).where(rng.random(size) < 0.5, "")
    places = rng.integers(1, family[:QUERIES].str.len().clip(2))
    asked = [f"{a} {b[:at]}e{b[at + 1 :]}" for a, b, at in zip(given, family, places, strict=False)]
    return family.str.upper() + ", " + given, asked


def time_list(size: int) -> None:
    entries, asked = invented_names(size)
    with tempfile.TemporaryDirectory() as folder:
        entries.to_frame("name").to_csv(path := Path(folder, "list.csv"), index=False)
        for label in "Reading and indexing", "Opening it again":
            seconds = timed(lambda: canon.Linker(path).link("Ada Kell"))[1]
            print(f"{label}: {seconds:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")
        answers, seconds = timed(partial(canon.Linker(path).link, asked))
    right = answers["display_name"] == entries[: len(asked)]
    print(f"{len(asked):,} names: {seconds:.1f} s, {right.mean():.3f} right")
    choices, some = list(map(utils.default_process, entries)), list(map(utils.default_process, asked[:PEER_QUERIES]))
    for scorer, part in (fuzz.ratio, some), (fuzz.WRatio, some[:5]):
        seconds = timed(partial(process.cdist, part, choices, scorer=scorer, dtype=np.uint8))[1]
        print(
            f"cdist with {scorer.__name__}, scaled up from {len(part)} names: {seconds * len(asked) / len(part):,.0f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--lists", nargs="*", type=Path, default=[])
    parser.add_argument("--entries", type=int, help="the size of the invented list")
    options = parser.parse_args()
    if options.sets:
        print("| Set | Method | Right | New spellings | No row | Sure links | Seconds |\n|---|---|---|---|---|---|---|")
    for folder in options.sets:
        score(folder)
    for folder in options.lists:
        score_list(folder)
    if options.entries:
        time_list(options.entries)


if __name__ == "__main__":
    main()
