"""Cutting Chinese text into sentences, and folding its scripts and widths without moving an offset."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from canon.hanzi import HAN, simplified
from canon.io.annotations.spans import AnnotatedText, Span

LONGEST_SENTENCE = 1000
# A line break between two Chinese characters, after a line this long, is a wrapped line and ends nothing.
SHORTEST_WRAPPED_LINE = 20
SENTENCE_END = re.compile(r"[。！？!?｡]+[”’」』）)]*|[\r\n]+")
WRAP = re.compile(rf"(?<=[^\r\n]{{{SHORTEST_WRAPPED_LINE - 1}}}[{HAN}])\r?\n[{HAN}]")


class _PlainForms(dict[int, str]):
    """A translation table from each character to one plain character, filled as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        plain = unicodedata.normalize("NFKC", character)
        if unicodedata.category(character) in ("Cc", "Cs") and character != "\n":
            plain = " "
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_PLAIN_FORMS = _PlainForms(zip(map(ord, "「」『』‧•"), "“”‘’··", strict=True))


def fold(text: str) -> str:
    """The text in simplified characters and half-width forms, character for character."""
    return simplified(text.translate(_PLAIN_FORMS))


def sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence that is more than white space."""
    start = 0
    ends = [match.end() for match in SENTENCE_END.finditer(text) if not WRAP.match(text, match.start())]
    for end in [*ends, len(text)]:
        while start < end:
            stop = end
            if end - start > LONGEST_SENTENCE:
                limit = start + LONGEST_SENTENCE
                stop = max(text.rfind(pause, start, limit) for pause in "，,；; ") + 1 or limit
            sentence = text[start:stop]
            if kept := len(sentence.strip()):
                first = stop - len(sentence.lstrip())
                yield first, first + kept
            start = stop


def split_sentences(document: AnnotatedText) -> Iterator[AnnotatedText]:
    """Each sentence with its spans. Sentences that one span joins stay together."""
    spans = sorted(document.spans, key=lambda span: -span.start)
    held: list[Span] = []
    start, bounds = None, list(sentence_bounds(document.text))
    for first, end in bounds:
        start = first if start is None else start
        while spans and spans[-1].start < end:
            held.append(spans.pop())
        if end == bounds[-1][1] or all(not document.text[end : span.end].strip() for span in held):
            moved = [Span(max(s.start, start) - start, min(s.end, end) - start, s.label, s.kind) for s in held]
            yield AnnotatedText(document.text[start:end], [s for s in moved if s.start < s.end], document.doc_id)
            start, held = None, []


def pages_of(documents: Iterable[AnnotatedText], size: int) -> Iterator[AnnotatedText]:
    """Tagged documents as pages of about `size` characters in whole sentences, with their spans and extents."""
    text, spans = "", []
    for document in documents:
        waiting, start = sorted(document.spans, key=lambda span: -span.start), 0
        for _, end in sentence_bounds(document.text):
            piece = document.text[start:end] if text else document.text[start:end].lstrip()
            text += "\n" * bool(text and not start) + piece
            shift = len(text) - end
            while waiting and waiting[-1].start < end:
                span = waiting.pop()
                extent = span.extent and (span.extent[0] + shift, span.extent[1] + shift)
                spans.append(replace(span, start=span.start + shift, end=span.end + shift, extent=extent))
            start = end
            if len(text) >= size:
                yield AnnotatedText(text, spans)
                text, spans = "", []
    if text:
        yield AnnotatedText(text, spans)
