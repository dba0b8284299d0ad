"""Score and time the mention finders.

    python benchmarks/finders.py DATA/spans/en-news.jsonl DATA/gum --finders builtin spacy transformers

A set is a folder with documents.jsonl and mentions.csv, or a file of annotated text. A found span is right if it
overlaps a gold span of its type, matched one to one. Words a second are by elapsed time, on all cores,
after a first document has loaded the libraries.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import pandas as pd

from canon import io
from canon.tagging.finders import FINDERS, find_mentions


def load(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    if path.is_dir():
        gold = io.read_mentions(path / "mentions.csv").astype({"start": int, "end": int})
        return gold, io.read_documents(path / "documents.jsonl")
    return io.to_mentions(io.read_annotations(path))


def overlapping(gold: pd.DataFrame, found: pd.DataFrame) -> int:
    unmatched = defaultdict(list)
    for doc_id, start, end in zip(gold["doc_id"], gold["start"], gold["end"], strict=True):
        unmatched[doc_id].append((start, end))
    for doc_id, start, end in zip(found["doc_id"], found["start"], found["end"], strict=True):
        if match := next((span for span in unmatched[doc_id] if start < span[1] and span[0] < end), None):
            unmatched[doc_id].remove(match)
    return len(gold) - sum(map(len, unmatched.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--finders", nargs="+", choices=FINDERS, default=["builtin"])
    parser.add_argument("--model", help="for the last of the finders")
    options = parser.parse_args()
    print("| Set | Finder | Type | Precision | Recall | F1 | CPU seconds | Words a second |")
    print("|---" * 8 + "|")
    for path in options.sets:
        gold, documents = load(path)
        words = documents["text"].str.split().str.len().sum()
        for finder in options.finders:
            model = options.model if finder == options.finders[-1] else None
            find_mentions(documents.iloc[:1], finder=finder, model=model)
            began, cpu_began = time.perf_counter(), time.process_time()
            found = find_mentions(documents, finder=finder, model=model)
            seconds, cpu = time.perf_counter() - began, time.process_time() - cpu_began
            for kind in ("PER", "ORG", "LOC"):
                wanted, given = gold[gold["type"] == kind], found[found["type"] == kind]
                if len(wanted):
                    hits = overlapping(wanted, given)
                    scores = hits / max(len(given), 1), hits / len(wanted), 2 * hits / (len(wanted) + len(given))
                    figures = " | ".join(f"{score:.2f}" for score in scores)
                    print(
                        f"| {path.name} | {finder} | {kind} | {figures} | {cpu:.1f} | {words / seconds:,.0f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
