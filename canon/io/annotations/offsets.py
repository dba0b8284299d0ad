"""Turning a tool's offsets into code points, and checking spans against the text that they quote."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from canon.errors import InputError
from canon.io.annotations.spans import Span, in_order

ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SPACE = re.compile(r"\s+|\\[nrt]")  # tools flatten or escape line breaks in what they quote


class Claim(NamedTuple):
    """A span as a file gives it, with the text that the file says it covers."""

    span: Span
    quoted: str | None
    place: str
    pieces: tuple[tuple[int, int], ...] = ()  # of a span with gaps, which quotes only these


class Counting:
    """One way to count through a text: some characters may count twice, or not at all."""

    def __init__(self, text: str, *, doubled: str = "", skipped: str = "", shift: int = 0) -> None:
        self.length, self.shift = len(text), shift
        self.starts: list[int] = []  # where each odd character starts, in the tool's count
        self.surplus = [0]  # the tool's count minus ours, before each odd character and after the last
        if doubled or skipped:
            for match in re.finditer(f"({doubled or '(?!)'})|{skipped or '(?!)'}", text):
                self.starts.append(match.start() + self.surplus[-1])
                self.surplus.append(self.surplus[-1] + (1 if match[1] else -1))

    def convert(self, span: Span) -> Span | None:
        """The span in code points, or None if it does not lie in the text."""
        extent = span.extent and self._range(*span.extent)
        found = self._range(span.start, span.end)
        if found is None or (span.extent and extent is None):
            return None
        if found == (span.start, span.end) and extent == span.extent:
            return span
        return replace(span, start=found[0], end=found[1], extent=extent)

    def _range(self, start: int, end: int) -> tuple[int, int] | None:
        start, end = start - self.shift, end - self.shift
        before = bisect_left(self.starts, start)
        if before < bisect_right(self.starts, start) and self.surplus[before + 1] < self.surplus[before]:
            before += 1  # a span starts after a skipped character
        start, end = start - self.surplus[before], end - self.surplus[bisect_left(self.starts, end)]
        return (start, end) if 0 <= start < end <= self.length else None


def utf16_counting(text: str) -> Counting:
    return Counting(text, doubled=ASTRAL.pattern)


def _countings(text: str) -> Iterator[Counting]:
    """Code points first. Then UTF-16 units, line ends of another length, and a counted byte-order mark."""
    line_ends = [("", ""), ("", "\r(?=\n)"), ("(?<!\r)\n", "")]
    for shift, (doubled, skipped), astral in product((0, 1), line_ends, ("", ASTRAL.pattern)):
        yield Counting(text, doubled="|".join(filter(None, (doubled, astral))), skipped=skipped, shift=shift)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _SPACE.sub("", text).replace("&amp;", "&"))


def _placed(text: str, claim: Claim, counting: Counting) -> Span | None:
    span = counting.convert(claim.span)
    if span is None or claim.quoted is None:
        return span
    pieces = [counting.convert(Span(start, end, "")) for start, end in claim.pieces] or [span]
    if not all(pieces):
        return None
    if (found := " ".join(text[piece.start : piece.end] for piece in pieces if piece)) == claim.quoted:
        return span
    # Space at the edges must agree too, or a span that is off by one would pass.
    loose = _plain(found) == _plain(claim.quoted)
    return span if loose and not (found[0].isspace() and not _SPACE.match(claim.quoted)) else None


def settle(text: str, claims: Sequence[Claim]) -> list[Span]:
    """The claimed spans in code points, under the first way of counting that fits all that they quote."""
    quoting = any(claim.quoted is not None for claim in claims)
    best: list[Span | None] = []
    for counting in _countings(text) if quoting else [Counting(text)]:
        spans = [_placed(text, claim, counting) for claim in claims]
        if not best or sum(map(bool, spans)) > sum(map(bool, best)):
            best = spans
        if all(best):
            return in_order(filter(None, best))
    raise InputError(_problem(text, claim) for claim, span in zip(claims, best, strict=True) if span is None)


def _problem(text: str, claim: Claim) -> str:
    start, end = claim.span.start, claim.span.end
    where = f"{claim.place}: the span from {start} to {end}"
    if claim.quoted is not None and 0 <= start < end <= len(text):
        return (
            f"{where} should be {claim.quoted[:60]!r}, but the text there is {text[start:end][:60]!r}. "
            "Mend the offsets, or use the text that was annotated."
        )
    return (
        f"{where} is empty, or it or its extent lies outside the text's {len(text):,} characters. "
        "Offsets count from 0, and the end is exclusive."
    )


def misfits(text: str, spans: Sequence[Span], counting: Counting) -> int:
    """How many edges of these spans fall outside the text, inside a word, or on a space or a punctuation mark."""

    def splits(at: int) -> bool:
        return at > 0 and re.fullmatch("[A-Za-zÀ-ž]{2}", text[at - 1 : at + 1]) is not None

    count = 0
    for span in map(counting.convert, spans):
        if span is None:
            count += 4
        else:
            count += splits(span.start) + splits(span.end)
            count += (not text[span.start].isalnum()) + (not text[span.end - 1].isalnum())
    return count
