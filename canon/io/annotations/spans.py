"""Annotated text, as every span format is read into and written from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

PAGE_BREAK = "\f"  # ends each page of a text that has pages


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of text. Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    label: str
    kind: str | None = None  # NAM for a name, NOM for a nominal
    probability: float | None = None
    extent: tuple[int, int] | None = None  # the whole phrase, when the span is its head
    entity: str | None = None  # what the span refers to


@dataclass(slots=True)
class AnnotatedText:
    text: str
    spans: list[Span] = field(default_factory=list)
    doc_id: str = ""
    meta: dict[str, Any] = field(default_factory=dict)  # a JSON record's other fields, which are written back
    # The file shows that nobody has labelled this text, so having no spans does not mean that it has no mentions.
    unlabelled: bool = field(default=False, compare=False)


class Annotations(list[AnnotatedText]):
    """A list of annotated texts that also tells where and how it was read."""

    def __init__(
        self,
        documents: Iterable[AnnotatedText] = (),
        *,
        source: str = "",
        format: str = "",
        encoding: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(documents)
        self.source, self.format, self.encoding, self.notes = source, format, encoding, list(notes)


def split_label(label: str) -> tuple[str, str | None]:
    """`PER.NOM` is the label PER with the kind NOM."""
    name, _, kind = label.rpartition(".")
    return (name, kind.upper()) if name and kind.upper() in ("NAM", "NOM", "PRO") else (label, None)


def joined_label(span: Span) -> str:
    return f"{span.label}.{span.kind}" if span.kind else span.label


def in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.start, span.end))
