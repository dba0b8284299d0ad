"""The labelled sets that the weights are fitted on, each as one or more corpora."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from fitting.examples import Examples, make_examples
from fitting.invented.corpora import invented_archive, invented_corpora, invented_institutions, invented_scans
from fitting.invented.novels import invented_novels
from fitting.namesakes import articles_by_person, conflated_corpora

Labelled = tuple[pd.DataFrame, pd.DataFrame | None]

HUMAN_TEXT = ("aida", "gum", "hipe-de", "hipe-en", "hipe-fr", "litbank", "pdnc-austen", "wiki-fair")
WEIGHTS = dict.fromkeys(HUMAN_TEXT, 1.0) | {
    "politics-2012": 0.8,
    "nba-2017": 0.25,
    "en-docred": 0.7,
    "patents": 0.3,
    "historical": 0.15,
    "sanctions": 0.5,
    "invented": 4.0,
    "invented archive": 2.0,
    "invented novels": 0.8,
    "invented scans": 0.4,
    "namesakes": 0.5,
}
"""Each set's share of the loss. Labels made by rules, and errors made by programs, count for less."""
FOLDS = (
    ("aida", "hipe-de", "litbank", "nba-2017"),
    ("gum", "hipe-en", "politics-2012"),
    ("hipe-fr", "pdnc-austen", "wiki-fair"),
)
"""The text sets, in parts that are held out in turn."""
MOST_GROUPS = 6_000
SINGLE_DOCUMENTS = 16
INVENTED_CORPORA = 490
CONFLATED_CORPORA = 90


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_text_set(folder: Path) -> Labelled:
    documents = pd.read_json(folder / "documents.jsonl", lines=True, dtype=str)[["doc_id", "text"]]
    return read_table(folder / "mentions.csv"), documents


def _text_views(folder: Path) -> Iterator[tuple[float, Labelled]]:
    """The whole set; its names as a bare list; and some documents alone, as users also bring those."""
    mentions, documents = read_text_set(folder)
    yield 1.0, (mentions, documents)
    yield 0.25, (mentions[["mention", "type", "gold_entity"]], None)
    for name in mentions["doc_id"].drop_duplicates().sample(SINGLE_DOCUMENTS, random_state=0):
        yield 0.5, (mentions[mentions["doc_id"] == name], documents[documents["doc_id"] == name])


def _introductions(path: Path) -> Iterator[Labelled]:
    """Each text is a corpus, as its ids hold only within it. Lone personal names are often mislabelled there."""
    for line in map(json.loads, path.read_text(encoding="utf-8").strip().split("\n")):
        spans = pd.DataFrame(line["entities"], columns=["start", "end", "label", "entity"])
        names = [line["text"][start:end] for start, end in zip(spans["start"], spans["end"], strict=True)]
        spans = spans.assign(mention=names, doc_id="d", type=spans["label"], gold_entity=spans["entity"].astype(str))
        if len(spans) > 1:
            spans.loc[(spans["type"] == "PER") & ~spans["mention"].str.contains(" "), "gold_entity"] = ""
            yield spans.drop(columns=["label", "entity"]), pd.DataFrame({"doc_id": ["d"], "text": [line["text"]]})


def _corpora(data: Path, name: str) -> Iterator[tuple[float, Labelled]]:
    if name == "invented":
        yield from ((1.0, corpus) for corpus in invented_corpora(INVENTED_CORPORA))
    elif name == "invented archive":
        yield from ((1.0, (invented_archive(size, seed=size), None)) for size in (100, 150, 300, 600, 4000))
        yield from ((4.0, (invented_archive(2 + seed % 8, seed), None)) for seed in range(32))
        yield from ((6.0, (invented_institutions(size, seed=size), None)) for size in (60, 200, 600))
    elif name == "invented novels":
        shelves = [(6, 60), (6, 30), (3, 40), (5, 12), (12, 4), *[(1, 30), (1, 3), (1, 1), (1, 1)] * 3]
        yield from ((1.0, (invented_novels(*shelf, seed), None)) for seed, shelf in enumerate(shelves))
    elif name == "invented scans":
        yield from ((1.0, (invented_scans(size, seed), None)) for seed, size in enumerate((10, 30, 30, 60, 60, 150)))
    elif name == "namesakes":
        sources = [articles_by_person(*read_text_set(data / own)) for own in ("politics-2012", "nba-2017")]
        introductions = _introductions(data / "spans" / "en-docred.jsonl")
        sources.append([people[0] for own in introductions if (people := articles_by_person(*own))])
        yield from ((1.0, corpus) for corpus in conflated_corpora(sources, CONFLATED_CORPORA))
    elif name == "en-docred":
        yield from ((1.0, corpus) for corpus in _introductions(data / "spans" / "en-docred.jsonl"))
    elif name == "sanctions":
        listed = read_table(data / name / "list.csv").set_axis(["gold_entity", "mention"], axis=1)
        yield 1.0, (pd.concat([listed, read_table(data / name / "queries.csv")]).assign(type="PER"), None)
    elif (data / name / "documents.jsonl").exists():
        yield from _text_views(data / name)
    else:
        mentions = read_table(data / name / "mentions.csv")[["mention", "gold_entity"]]
        yield 1.0, (mentions[mentions["gold_entity"].isin(mentions["gold_entity"].unique()[:800])], None)


def read_examples(data: Path, name: str) -> Examples:
    """One set's examples, whose weights add up to its share of the loss."""
    parts = [(weight, make_examples(*corpus)) for weight, corpus in _corpora(data, name)]
    examples = Examples.join([replace(part, weight=weight * part.weight) for weight, part in parts])
    # A large set is thinned, keeping the weightiest groups.
    chance = np.minimum(MOST_GROUPS * max(WEIGHTS[name], 1) * examples.weight / examples.weight.sum(), 1)
    kept = np.random.default_rng(0).random(len(chance)) < chance
    examples = replace(examples, weight=examples.weight / chance).keep(kept)
    return replace(examples, weight=examples.weight * WEIGHTS[name] / examples.weight.sum())


def calibration_corpora(data: Path, name: str) -> list[tuple[float, Labelled]]:
    """A text set in the views that the links learn from, each with its share of the set's weight; or new inventions."""
    if name == "invented":
        return [(0.2 / 42, corpus) for corpus in invented_corpora(42, seed=1)]
    whole, bare, *single = (corpus for _, corpus in _text_views(data / name))
    return [(0.65, whole), (0.15, bare), *((0.2 / len(single), corpus) for corpus in single)]
