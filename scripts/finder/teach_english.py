"""Label plain English text with a large teacher, spaCy's en_core_web_trf, for the finder to learn from.

    python scripts/finder/teach_english.py CLONES WORK [MODEL]

It writes WORK/en-NAME.jsonl for each source that has none yet, with the teacher's own labels.
It needs spaCy and PyTorch.
"""

import sys
from pathlib import Path

import spacy
import torch
from sources import plain_english, write_labelled

from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.finders.layout import pieces

PIECE_CHARACTERS = 700
# Pieces fit in one window, so that the teacher reads no word twice.
ONE_WINDOW = {f"components.transformer.model.with_spans.{name}": 256 for name in ("window", "stride")}


def main(clones: str, work: str, model: str = "en_core_web_trf") -> None:
    teacher = spacy.load(model, enable=["transformer", "ner"], config=ONE_WINDOW)
    for name, texts in plain_english(Path(clones)).items():
        if (saved := Path(work) / f"en-{name}.jsonl").exists():
            continue
        documents = [AnnotatedText(text) for text in texts]
        parts = [(piece, (d, offset)) for d in documents for offset, piece in pieces(d.text, PIECE_CHARACTERS)]
        parts = sorted(((piece.replace("\n", " "), place) for piece, place in parts), key=lambda part: len(part[0]))
        with torch.autocast("cpu", torch.bfloat16):
            for read, (document, offset) in teacher.pipe(parts, as_tuples=True, batch_size=12):
                document.spans += [Span(offset + e.start_char, offset + e.end_char, e.label_) for e in read.ents]
        write_labelled(documents, saved)


if __name__ == "__main__":
    main(*sys.argv[1:])
