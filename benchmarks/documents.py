"""Score the whole way from raw documents to a table, with the built-in finder and no seeds.

    python benchmarks/documents.py DATA/pdnc-austen DATA/gum [--seeds 3]

A set is a folder with documents.jsonl and mentions.csv (with end and gold_entity). A found person takes the gold id of
the labelled mention that ends where it does, and the score is B-cubed F1 over those that have one.
"""

import argparse
from pathlib import Path

import canon
from canon import io


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    print("| Set | Mentions found | With a gold id | B-cubed F1 |\n|---|---|---|---|")
    for folder in arguments.sets:
        documents = io.read_documents(folder / "documents.jsonl")
        found, place = canon.find_mentions(documents), ["doc_id", "end"]
        labelled = io.read_mentions(folder / "mentions.csv").astype({"end": int}).drop_duplicates(place)
        gold = found.merge(labelled[[*place, "gold_entity"]], how="left")
        gold["gold_entity"] = gold["gold_entity"].where(gold["type"] == "PER").fillna("")
        results = (
            canon.infer(found, documents=documents, settings=canon.Settings(seed=s)) for s in range(arguments.seeds)
        )
        scores = [canon.evaluate(result, gold=gold).scores["b3_f1"] for result in results]
        known = (gold["gold_entity"] != "").sum()
        print(f"| {folder.name} | {len(found):,} | {known:,} | {min(scores):.3f}–{max(scores):.3f} |", flush=True)


if __name__ == "__main__":
    main()
