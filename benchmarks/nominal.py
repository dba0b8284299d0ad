"""The Chinese tagger's accuracy and speed.

    python benchmarks/nominal.py [--news FILE.jsonl] [--weibo FOLDER]

FILE.jsonl is labelled news that the default model has not seen. FOLDER holds Weibo NER's train.jsonl and dev.jsonl.
Tagging is timed in CPU seconds on one core, so set OMP_NUM_THREADS=1. So is spaCy, if it has its Chinese model.
"""

import argparse
import importlib.util
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import canon
from canon import AnnotatedText, TaggerSettings, io
from canon.tagging.nominal.corpus import checked_corpus, default_corpus, split_fold
from canon.tagging.nominal.scoring import OVERALL, Scores, score_spans
from canon.tagging.nominal.settings import LABELS

FOLDS = 5


def report(name: str, scores: Scores) -> None:
    classes = " ".join(f"{label} {scores.overlap[label].f1:.3f}" for label in LABELS if scores.overlap[label].gold)
    print(f"{name:<48} overlap F {scores.overlap[OVERALL].f1:.3f}  exact F {scores.exact[OVERALL].f1:.3f}  {classes}")


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def cross_validated(documents: Sequence[AnnotatedText]) -> Scores:
    """Each fold tunes its own threshold. Repeated texts share a fold."""
    gold, found = [], []
    for fold in range(FOLDS):
        rest, part = split_fold(documents, fold, FOLDS)
        gold += part
        found += canon.train_tagger(rest).tag_texts([document.text for document in part])
    return score_spans(gold, found)


def speed(corpus: list[AnnotatedText]) -> None:
    tagger, texts = canon.load_tagger(), [document.text for document in corpus]
    tagger.tag(texts[0])
    rate = sum(map(len, texts)) / min(seconds(lambda: tagger.tag_texts(texts)) for _ in range(3))
    print(f"Tagging: {rate:,.0f} characters a second")
    if importlib.util.find_spec("zh_core_web_sm"):
        import spacy

        pipeline, sample = spacy.load("zh_core_web_sm"), texts[::10]
        pipeline(texts[0])
        theirs = sum(map(len, sample)) / seconds(lambda: list(pipeline.pipe(sample)))
        print(f"spaCy's zh_core_web_sm: {theirs:,.0f} characters a second; Canon is {rate / theirs:.0f} times as fast")
    began = time.perf_counter()
    work = seconds(lambda: canon.train_tagger(corpus))
    print(f"Training on the default corpus: {time.perf_counter() - began:.1f} s, and {work:.1f} s of CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--news", type=Path)
    parser.add_argument("--weibo", type=Path)
    arguments = parser.parse_args()
    corpus = default_corpus()
    speed(corpus)
    if arguments.news:
        news = io.read_annotations(arguments.news)
        report("News, default model", canon.score_tagger(canon.load_tagger(), news))
        report("News, the paper's system", canon.score_tagger(canon.train_tagger(corpus, TaggerSettings.paper()), news))
    if arguments.weibo:
        train, dev = (checked_corpus(io.read_annotations(arguments.weibo / f"{s}.jsonl")) for s in ("train", "dev"))
        tagger, seen = canon.train_tagger(train), {document.text for document in train}
        report("Weibo dev", canon.score_tagger(tagger, dev))
        report("Weibo dev, without repeats", canon.score_tagger(tagger, [d for d in dev if d.text not in seen]))
        report("Weibo train, cross-validated", cross_validated(train))


if __name__ == "__main__":
    main()
