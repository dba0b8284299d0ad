"""Train the default nominal tagger on the corpus in the package and on model-labelled, openly licensed text.

    python scripts/nominal/train.py CLONES SPANS [--out FOLDER] [--score-only]

CLONES is a folder of git clones of NTREX, xquad, DRCD and cmrc2018, and SPANS is the folder of zh-wiki.jsonl.
canon/tagging/nominal/data/NOTICE.md lists each with its commit and licence.

training.tsv and held-out.tsv hold the labels without the texts. A line gives a source, the number of one of its
passages, a sentence's offsets in that passage, and the heads with their offsets in the sentence.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import canon
from canon import AnnotatedText, Span, TaggerSettings
from canon.tagging.nominal.corpus import default_corpus
from canon.tagging.nominal.store import DEFAULT_MODEL

HERE = Path(__file__).parent
# Tuned on folds of the package's corpus. Folds of the other text cannot tune it, as a tagger suggested their labels.
THRESHOLD = 0.36
# Features whose weights are all smaller are left out. That drops over half of them, and leaves held-out F as it is.
LEAST_WEIGHT = 0.04


def read_passages(clones: Path, spans: Path) -> dict[str, list[str]]:
    def lines(path: Path) -> list[str]:
        return path.read_text(encoding="utf-8-sig").split("\n")

    def loaded(*names: str) -> list[dict]:
        return [json.loads((clones / name).read_bytes()) for name in names]

    def paragraphs(*names: str) -> list[str]:
        articles = [article for file in loaded(*names) for article in file["data"]]
        return [paragraph["context"] for article in articles for paragraph in article["paragraphs"]]

    cmrc = loaded("cmrc2018/data/cmrc2018_dev.json", "cmrc2018/data/cmrc2018_trial.json")
    return {
        "ntrex-cn": lines(clones / "NTREX/NTREX-128/newstest2019-ref.zho-CN.txt"),
        "ntrex-tw": lines(clones / "NTREX/NTREX-128/newstest2019-ref.zho-TW.txt"),
        "xquad": paragraphs("xquad/xquad.zh.json"),
        "drcd": paragraphs("DRCD/DRCD_dev.json", "DRCD/DRCD_test.json"),
        "cmrc": [article["context_text"] for file in cmrc for article in file],
        "gsd": [json.loads(line)["text"] for line in lines(spans / "zh-wiki.jsonl") if line],
    }


def labelled(name: str, passages: dict[str, list[str]]) -> list[AnnotatedText]:
    documents = []
    for line in (HERE / name).read_text(encoding="utf-8").splitlines():
        source, number, start, end, *heads = line.split("\t")
        text = passages[source][int(number)][int(start) : int(end)]
        spans = [Span(int(first), int(stop), label, "NOM") for first, stop, label in map(str.split, heads)]
        documents.append(AnnotatedText(text, spans, f"{source}:{number}:{start}"))
    return documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("spans", type=Path)
    parser.add_argument("--out", type=Path, default=DEFAULT_MODEL)
    parser.add_argument("--score-only", action="store_true", help="Score the model in --out, without training it.")
    arguments = parser.parse_args()
    passages = read_passages(arguments.clones, arguments.spans)
    if not arguments.score_only:
        documents = default_corpus() + labelled("training.tsv", passages)
        tagger = canon.train_tagger(documents, TaggerSettings(tune_threshold=False))
        kept = abs(tagger.weights).max(axis=1) > LEAST_WEIGHT
        tagger = replace(tagger, keys=tagger.keys[kept], weights=tagger.weights[kept])
        tagger = replace(tagger, settings=TaggerSettings(), threshold=THRESHOLD)
        canon.save_tagger(tagger, arguments.out, overwrite=True)
    scores = canon.score_tagger(canon.load_tagger(arguments.out), labelled("held-out.tsv", passages))
    print(scores.table().round(3).to_string())


if __name__ == "__main__":
    main()
