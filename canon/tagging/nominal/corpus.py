"""Labelled corpora: the one that ships with Canon, checking a user's, and dividing one into folds."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.nominal.lexicon import DATA
from canon.tagging.nominal.scoring import nominals
from canon.tagging.nominal.settings import LABELS

INLINE_HEAD = re.compile(rf"\[([^\[\]/]+)/({'|'.join(LABELS)})\]")
# ACE's other entity types, which the five classes leave out.
IGNORED_LABELS = ("VEH", "WEA")
OWN_WEIGHT = 3


def parse_inline(line: str, doc_id: str = "") -> AnnotatedText:
    """Read a sentence whose heads are marked like 该[公司/ORG][发言人/PER]说."""
    text, *parts = INLINE_HEAD.split(line)
    spans = []
    for head, label, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        spans.append(Span(len(text), len(text) + len(head), label, "NOM"))
        text += head + rest
    return AnnotatedText(text, spans, doc_id)


def default_corpus() -> list[AnnotatedText]:
    """The model-written, model-labelled sentences that the default tagger is trained on."""
    return [
        parse_inline(line, f"{path.stem}:{number}")
        for path in sorted((DATA / "corpus").glob("*.txt"))
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if line.strip()
    ]


def with_default_corpus(documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """A user's labelled texts, repeated so that they can overrule the default corpus, and that corpus."""
    own = {document.text for document in documents}
    return [*documents] * OWN_WEIGHT + [document for document in default_corpus() if document.text not in own]


def checked_corpus(documents: Sequence[AnnotatedText], purpose: str | None = "train on") -> list[AnnotatedText]:
    """The documents with only their nominal spans, or an InputError that lists every span that is wrong.

    With a purpose, a corpus without any such span is refused too.
    """
    source = getattr(documents, "source", "") or "The corpus"
    checked, problems = [], []
    for number, document in enumerate(documents, 1):
        spans = [replace(span, label=span.label.strip().upper()) for span in nominals(document.spans)]
        spans = [span for span in spans if span.label not in IGNORED_LABELS]
        for span in spans:
            place = f"{source}, text {number}: the span [{span.start}, {span.end})"
            if not 0 <= span.start < span.end <= len(document.text):
                problems.append(f"{place} is not within its {len(document.text)} characters. Correct its offsets.")
            elif span.label not in LABELS:
                problems.append(f"{place} has the label {span.label!r}. Use one of {', '.join(LABELS)}.")
        checked.append(replace(document, spans=spans))
    if purpose and not any(document.spans for document in checked):
        problems.append(f"{source} has no nominal mentions to {purpose}. Label some heads as {', '.join(LABELS)}.")
    if problems:
        raise InputError(problems)
    return checked


def fold_of(document: AnnotatedText, folds: int) -> int:
    """A fold that depends on the text alone, so that repeats stay together and a growing corpus keeps its folds."""
    return zlib.crc32(document.text.encode("utf-8", "surrogatepass")) % folds


def split_fold(
    documents: Sequence[AnnotatedText], fold: int, folds: int
) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    """The documents outside a fold, and those in it."""
    parts: tuple[list[AnnotatedText], list[AnnotatedText]] = [], []
    for document in documents:
        parts[fold_of(document, folds) == fold].append(document)
    return parts


def count_heads(documents: Sequence[AnnotatedText]) -> int:
    return sum(len(document.spans) for document in documents)
