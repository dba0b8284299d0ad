"""Score a finder on the English Worldwide Newswire, the development set by which English models are chosen.

    python scripts/finder/score.py CLONES [--model FOLDER] [--half 1]

CLONES holds stanfordnlp/en-worldwide-newswire. No model learns from it. Each half is a quarter of the articles:
half 0 is for choosing, and half 1 for the figures in the docs.
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from augment import joined, parts_of
from sources import read_conll

import canon
from canon.io.annotations.spans import AnnotatedText

TYPES = {"Person": "PER", "Organization": "ORG", "Location": "LOC", "Facility": "LOC"}
# The corpus is cut into tokens, and these spaces were not in the articles.
CUTS = re.compile(r" (?=-(?: |$))|(?<=-) | (?=’ s\b)|(?<=’) (?=s\b)|(?<=“) | (?=”)")


def articles(clones: Path, half: int) -> list[list[AnnotatedText]]:
    """The sentences of each article."""
    paths = sorted((clones / "en-worldwide-newswire/processed_annotated").glob("*.tsv"))[2 * half :: 4]
    return [
        [joined([(CUTS.sub("", text), label) for text, label in parts_of(s)]) for s in read_conll(path, TYPES)]
        for path in paths
    ]


def whole(sentences: list[AnnotatedText]) -> AnnotatedText:
    return joined([part for sentence in sentences for part in (*parts_of(sentence), ("\n\n", ""))])


def recased(documents: list[AnnotatedText], change: Callable[[str], str]) -> list[AnnotatedText]:
    return [replace(d, text=change(d.text)) for d in documents if len(change(d.text)) == len(d.text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=0)
    options = parser.parse_args()
    finder, read = canon.load_finder(options.model), articles(options.clones, options.half)
    documents = [*map(whole, read)]
    forms = {
        "articles": documents,
        "single sentences": [sentence for article in read for sentence in article],
        "capitals": recased(documents, str.upper),
        "lower case": recased(documents, str.lower),
    }
    print(f"{len(documents)} articles, {sum(len(document.text.split()) for document in documents):,} words")
    for name, texts in forms.items():
        scores = canon.score_finder(finder, texts, "en").overlap
        f1 = {label: scores[label].f1 for label in ("PER", "ORG", "LOC")}
        print(name, *(f"{label} {score:.3f}" for label, score in f1.items()), f"mean {sum(f1.values()) / 3:.3f}")


if __name__ == "__main__":
    main()
