"""Scoring nominal mentions."""

from collections.abc import Iterable, Sequence

from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.engine.scoring import OVERALL, Pair, Scores, compare_spans
from canon.tagging.nominal.settings import LABELS

__all__ = ["OVERALL", "Pair", "Scores", "nominals", "score_spans"]


def nominals(spans: Iterable[Span]) -> list[Span]:
    """The spans that are not marked as names or pronouns."""
    return [span for span in spans if span.kind in (None, "NOM")]


def score_spans(documents: Sequence[AnnotatedText], found: Sequence[Sequence[Span]]) -> Scores:
    """Score the spans found in each document against the document's own nominal spans."""
    return compare_spans([nominals(document.spans) for document in documents], [*map(nominals, found)], LABELS)
