"""Labelled names: checking a user's, and cutting their texts into passages to learn from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from canon.errors import InputError
from canon.io.annotations.conversion import type_name
from canon.io.annotations.spans import AnnotatedText, Span, in_order
from canon.tagging.finders.layout import passages, unquoted

# Passages are cut at the first end of a sentence after this many characters.
EXAMPLE_CHARACTERS, SENTENCE_CHARACTERS = 200, 20
MOST_LABELS = 50
# A short word, or one of four letters with a capital, may be an abbreviation such as "Sen." or "Corp.".
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{4})(?<!\b[A-Z][a-z]{3})[.!?][\"”’]?\s+")


def examples(document: AnnotatedText, least: int = EXAMPLE_CHARACTERS) -> Iterator[tuple[bool, AnnotatedText]]:
    """Whether each passage is spaced, and the passage with its spans. Long ones are cut between sentences."""
    text, spans = unquoted(document.text), in_order(document.spans)
    starts = [span.start for span in spans]
    for start, end, spaced in passages(text):
        cuts = [start]
        for stop in _SENTENCE_END.finditer(text, start, end) if spaced else ():
            before = bisect_left(starts, stop.end())
            is_free = not before or spans[before - 1].end <= stop.end()
            if is_free and cuts[-1] + least <= stop.end() < end:
                cuts.append(stop.end())
        for first, last in zip(cuts, [*cuts[1:], end], strict=True):
            held = spans[max(bisect_right(starts, first) - 1, 0) : bisect_left(starts, last)]
            moved = [Span(max(s.start, first) - first, min(s.end, last) - first, s.label) for s in held]
            yield spaced, AnnotatedText(text[first:last], [span for span in moved if span.start < span.end])


def split_sentences(document: AnnotatedText) -> Iterator[AnnotatedText]:
    """Each sentence with its spans. Where the end of one is in doubt, it stays with the next."""
    for _, example in examples(document, SENTENCE_CHARACTERS):
        text = example.text.rstrip()
        spans = [replace(span, end=min(span.end, len(text))) for span in example.spans if span.start < len(text)]
        yield AnnotatedText(text, spans, document.doc_id)


def labels_of(documents: Sequence[AnnotatedText]) -> list[str]:
    return list(dict.fromkeys(span.label for document in documents for span in document.spans))


def checked_names(documents: Sequence[AnnotatedText], *, to_learn: bool = True) -> list[AnnotatedText]:
    """The documents with only their names, in Canon's types, or an InputError that lists what is wrong.

    If they are `to_learn` from or to score on, unlabelled ones are left out, and there must be some names.
    """
    source = getattr(documents, "source", "") or "The corpus"
    checked, problems = [], []
    for number, document in enumerate(documents, 1):
        spans = [replace(s, label=type_name(s.label)) for s in document.spans if s.kind not in ("NOM", "PRO")]
        for span in spans:
            place = f"{source}, text {number}: the span [{span.start}, {span.end})"
            if not 0 <= span.start < span.end <= len(document.text):
                problems.append(f"{place} is not within its {len(document.text)} characters. Correct its offsets.")
            elif not span.label:
                problems.append(f"{place} has no label. Give it a type, such as PER.")
        if spans or not (to_learn and document.unlabelled):
            checked.append(replace(document, spans=spans))
    labels = labels_of(checked)
    if to_learn and not labels:
        problems.append(f"{source} has no labelled names. Label some, with types such as PER, ORG and LOC.")
    if len(labels) > MOST_LABELS:
        problems.append(f"{source} has {len(labels):,} types of name. Use at most {MOST_LABELS}.")
    if problems:
        raise InputError(problems)
    return checked
