"""Train the finder that ships with Canon, on labelled corpora and on what the two teachers labelled.

    python scripts/finder/train.py CLONES WORK SPANS

Run build_vectors.py, teach_english.py and teach_chinese.py first. SPANS is the folder of en-docred.jsonl,
en-web.jsonl, en-wikigold.jsonl and zh-wiki.jsonl. A network that is already in WORK is not trained again.
A tenth of each source is held out, to fit the second pass and to print scores.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import augment
import numpy as np
from sources import INNER_CAPITALISED, chinese_firms, labelled_english, lines_of, read_labelled

from canon.io.annotations.spans import AnnotatedText, Span, in_order
from canon.tagging.engine.network import Network
from canon.tagging.finders import second_pass
from canon.tagging.finders.boundaries import trimmed
from canon.tagging.finders.corpus import examples
from canon.tagging.finders.finder import Finder
from canon.tagging.finders.store import DEFAULT_MODEL, save_finder
from canon.tagging.finders.training import RECIPE, score_finder, train_network
from canon.tagging.nominal.corpus import parse_inline, split_fold
from canon.tagging.nominal.lexicon import shipped_table

LABELS = ("PER", "ORG", "LOC")
TYPES = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC", "FAC": "LOC"}
DICTIONARY_TYPES = {"name.person": "PER", "name.organization": "ORG", "name.polity": "LOC", "name.place": "LOC"}
# How many varied copies of each source the network reads.
COPIES = {
    "en": {
        "ntrex": 13, "onestop": 11, "wikinews": 13, "flores": 9, "gap": 8, "wikisplit": 7, "novels": 7, "contracts": 2,
        "docred": 7, "wikigold": 9, "web": 9, "crossner": 3, "wnut": 2, "written": 66,
    },
    "zh": {"ntrex": 9, "canon": 2, "xquad": 4, "wiki": 7, "written": 50},
}  # fmt: skip
# The share of English names that a copy replaces, and of Chinese organisations that it replaces by firms.
# The second figure is for the written sentences, which are there for their contexts.
SWAPPED = {"en": (0.25, 0.5), "zh": (0.12, 0.5)}
# The share of English passages without a capital after their first letter that each copy keeps.
PLAIN_KEPT = 0.3
# Pairs of characters are rarer than words, and get an embedding sooner.
RECIPES = {"en": RECIPE, "zh": replace(RECIPE, least_uses=20)}
Sources = dict[str, list[AnnotatedText]]


def read_sources(language: str, clones: Path, work: Path, spans: Path) -> Sources:
    sources = labelled_english(clones) if language == "en" else {}
    sources["written"] = [*map(parse_inline, lines_of(Path(__file__).with_name("written") / f"{language}.txt"))]
    for name in COPIES[language].keys() - sources.keys():
        file = f"{language}-{name}.jsonl"
        sources[name] = read_labelled(work / file if (work / file).exists() else spans / file)
    return in_one_style({name: sources[name] for name in COPIES[language]})


def in_one_style(sources: Sources) -> Sources:
    """Canon's three types, with no articles or possessives. "French" is no name, though some sources label it."""
    documents = [document for source in sources.values() for document in source]
    taught = [d for d in documents if any(span.label not in LABELS for span in d.spans)]
    balance: Counter[str] = Counter()
    for document in taught:
        for span in document.spans:
            balance[document.text[span.start : span.end]] += 1 if span.label in ("NORP", "LANGUAGE") else -1

    def restyled(text: str, spans: list[Span]) -> AnnotatedText:
        kept = [s for s in in_order(spans) if s.label in TYPES and balance[text[s.start : s.end]] <= 0]
        kept = [trimmed(text, replace(span, label=TYPES[span.label])) for span in kept]
        return AnnotatedText(text, [span for span in kept if span.start < span.end])

    return {name: [restyled(d.text, d.spans) for d in source] for name, source in sources.items()}


def passages_of(source: list[AnnotatedText], spaced: bool) -> list[augment.Parts]:
    return [augment.parts_of(text) for d in source for is_spaced, text in examples(d) if is_spaced == spaced]


def varied_copies(language: str, training: dict[str, Sources], clones: Path) -> list[AnnotatedText]:
    random.seed(0)
    english = augment.Names(part for s in training["en"].values() for parts in passages_of(s, True) for part in parts)
    passages = {name: passages_of(source, language == "en") for name, source in training[language].items()}
    copies = [
        (parts, SWAPPED[language][name == "written"])
        for name, source in passages.items()
        for parts in source * COPIES[language][name]
    ]
    if language == "en":
        copies = [copy for copy in copies if not is_plain(copy[0]) or random.random() < PLAIN_KEPT]
        varied = [augment.vary_english(parts, english, swapped) for parts, swapped in copies]
        plain = [parts for parts, _ in copies]
        varied += [*augment.lists(english, len(copies) // 10, 3), *augment.headings(plain, len(copies) // 16)]
    else:
        dictionary = shipped_table("dictionary.tsv")
        listed = [(word, DICTIONARY_TYPES.get(kind, "")) for word, kind in dictionary.items()]
        names = augment.Names([*listed, *(part for source in passages.values() for parts in source for part in parts)])
        brands = [brand for brand in chinese_firms(clones) if brand not in dictionary]
        varied = [augment.vary_chinese(parts, names, english, brands, firms) for parts, firms in copies]
        varied += augment.lists(names, 4000, 1)
    return [example for example in map(augment.joined, varied) if example.text.strip()]


def is_plain(parts: augment.Parts) -> bool:
    return len(parts) == 1 and not INNER_CAPITALISED.search(parts[0][0])


def fit_second_pass(finder: Finder, held_out: dict[str, Sources]) -> dict[str, float]:
    features, truth = [], []
    for language, sources in held_out.items():
        for documents in filter(None, sources.values()):
            texts = [document.text for document in documents]
            candidates = finder.candidates(texts, [language] * len(texts))
            features.append(finder.evidence(texts, candidates))
            for text, start, end in zip(*candidates[:3], strict=True):
                overlaps = {s.label: min(end, s.end) - max(start, s.start) for s in documents[text].spans
                            if s.start < end and start < s.end}  # fmt: skip
                truth.append(LABELS.index(max(overlaps, key=overlaps.__getitem__)) if overlaps else len(LABELS))
    weights = second_pass.fit_weights(np.concatenate(features), np.array(truth))
    # These documents are on different subjects and share few names, so they cannot show what a user's corpus would.
    # The development set scores better with half the weight of the same document than with the fitted one.
    # They hold no lists either, so that weight is set: a list all of one type outweighs odds of about 50 to 1.
    corpus, entries = weights["name in the document"] / 2, 4 * weights["network"]
    # Most are single sentences, in which a surname seldom follows its full name. Whole news stories favour this weight.
    surname = 6 * weights["network"]
    chosen = {
        "name in other documents": corpus,
        "other entries of the list": entries,
        "part of a person's name": surname,
    }
    return weights | {name: round(weight, 2) for name, weight in chosen.items()}


def main(clones: Path, work: Path, spans: Path) -> None:
    training, held_out, networks = {}, {}, {}
    for language in COPIES:
        folds = {name: split_fold(s, 0, 10) for name, s in read_sources(language, clones, work, spans).items()}
        training[language] = {name: rest + part * (name == "written") for name, (rest, part) in folds.items()}
        held_out[language] = {name: part for name, (_, part) in folds.items() if name != "written"}
        if not (saved := work / f"{language}.npz").exists():
            network = train_network(
                varied_copies(language, training, clones), language == "en", LABELS, RECIPES[language]
            )
            np.savez(saved, **network.arrays)
        networks[language] = Network(dict(np.load(saved)))
    finder = Finder(LABELS, networks, {})
    finder = replace(finder, weights=fit_second_pass(finder, held_out))
    save_finder(finder, DEFAULT_MODEL, overwrite=True)
    print(finder.weights)
    for language, sources in held_out.items():
        for name, documents in sources.items():
            if any(document.spans for document in documents):
                scores = score_finder(finder, documents, language).overlap
                print(language, name, *(f"{label} {score.f1:.3f}" for label, score in sorted(scores.items())))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
