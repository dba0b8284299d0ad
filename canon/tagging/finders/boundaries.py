"""Giving any model's spans Canon's boundaries: with titles and suffixes, and without articles or possessives."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from canon.io.annotations.conversion import mention_type
from canon.io.annotations.spans import Span, in_order
from canon.names import conventions
from canon.names.words import ANY_HAN, key_of

TYPES = ("PER", "ORG", "LOC")
LONGEST_NAME = 200
# These modify a title, but are capitalised mostly because they open a sentence.
_SENTENCE_OPENERS = frozenset({"then", "former", "his", "her", "most", "very", "under"})
_INNER = re.compile(r"[\W_]*(?:(?i:the)\s+)?(.*?[\u0300-\u036f]*)(?:\s?['’][sS]\b)?[\W_]*", re.DOTALL)
_PRECEDING = re.compile(r"\b([^\W\d_]+)(\.?)(?: {1,2}|\xa0| ?\r?\n *)\Z")
_LONG_OFFICE = re.compile(r"\b(?:Secretary|Minister|Speaker|Chief)\sof\s(?:the\s)?(?:[A-Z][a-z]+\s)?\Z")
_SUFFIX = re.compile(r",?[ \xa0]{1,2}(?:[JS]n?r|[JS]R)\b\.?|[ \xa0]{1,2}(?:II|III|IV|VI|VII|VIII|XI[VI]+|XVI*)\b")
_ABBREVIATED_END = re.compile(r"\b(?i:[JS]n?r|Inc|Corp|Co|Ltd|Bros)\Z|\.[A-Z]\Z")
_VOWEL = re.compile("[aeiouy]")
_CLOSING = {"(": ")", "（": "）", "《": "》", "“": "”"}


class Titles(NamedTuple):
    salutations: frozenset[str]
    all: frozenset[str]
    modifiers: frozenset[str]
    abbreviations: frozenset[str]


@cache
def _titles() -> Titles:
    lists = (*conventions.SALUTATIONS, *conventions.OFFICES)
    groups = [group for name in lists for group in conventions.groups(name)]
    short = {word for group in groups for word in group[1:] if len(word) <= min(5, max(map(len, group)) - 2)}
    return Titles(
        conventions.words(*conventions.SALUTATIONS),
        conventions.words(*lists),
        conventions.words("title.modifiers") - _SENTENCE_OPENERS,
        frozenset(short | {word for word in conventions.words(*lists) if word.isascii() and not _VOWEL.search(word)}),
    )


def trimmed(text: str, span: Span) -> Span:
    """The span without an article, a possessive or punctuation at its edges. It may be left empty."""
    inner = _INNER.fullmatch(text, span.start, span.end)
    assert inner is not None
    start, end = inner.span(1)
    name, after = text[start:end], text[end : end + 1]
    is_closed = any(after == right and name.count(left) > name.count(right) for left, right in _CLOSING.items())
    if is_closed or (after == "." and _ABBREVIATED_END.search(name)):
        end += 1
    return replace(span, start=start, end=end)


def tidy(text: str, spans: Iterable[Span], types: Collection[str] = TYPES) -> list[Span]:
    """The spans of these types, trimmed, with people's titles and suffixes added. None overlaps another."""
    kept: list[Span] = []
    for span in in_order(spans):
        label = mention_type(span.label)
        if label not in types or span.end - span.start > LONGEST_NAME:
            continue
        span = trimmed(text, span)
        start, end = span.start, span.end
        if start == end or (kept and start < kept[-1].end):
            continue
        if label == "PER":
            if key_of(text[start:end]) in _titles().abbreviations and text.startswith(".", end):
                continue
            start, end = _with_titles(text, start, kept), _with_suffix(text, start, end)
            # A model may take the "State" of "Secretary of State" for an organisation.
            while kept and kept[-1].end > start:
                kept.pop()
        kept.append(replace(span, start=start, end=end, label=label))
    return kept


def _with_suffix(text: str, start: int, end: int) -> int:
    if not ANY_HAN.match(text, start):
        return suffix.end() if (suffix := _SUFFIX.match(text, end)) else end
    # A Chinese surname alone is hardly a name without the title that follows it.
    titles = _titles().all if end - start == 1 else _titles().salutations
    return next((end + size for size in (3, 2, 1) if _is_among(text[end : end + size], size, titles)), end)


def _is_among(word: str, size: int, titles: frozenset[str]) -> bool:
    return len(word) == size == len(ANY_HAN.findall(word)) and key_of(word) in titles


def _with_titles(text: str, start: int, before: list[Span]) -> int:
    """Where the titles begin. `before` holds the names that precede them."""
    office = _LONG_OFFICE.search(text, max(0, start - 50), start) if "of" in text[max(0, start - 30) : start] else None
    if office and not any(span.start < office.start() < span.end for span in before[-3:]):
        return office.start()
    titles, floor, is_office = _titles(), before[-1].end if before else 0, False
    while (match := _PRECEDING.search(text, max(floor, start - 30), start)) and match[1][0].isupper():
        key, has_stop = key_of(match[1]), bool(match[2])
        if not (key in titles.all or (is_office and key in titles.modifiers)):
            break
        # Other languages' short titles, such as Me for Maître, are English words unless a full stop follows.
        if (has_stop and key not in titles.abbreviations) or (not has_stop and len(key) < 3 and _VOWEL.search(key)):
            break
        # A title that ends a line is a signature or a heading, unless it is abbreviated or prose leads up to it.
        is_in_prose = text[max(0, match.start() - 2) : match.start()].islower()
        if "\n" in match[0] and not (key in titles.abbreviations or is_in_prose):
            break
        start, is_office = match.start(), key not in titles.salutations
    return start


def without_titles(text: str, span: Span) -> Span:
    """The least part of a person's span that `tidy` would give the same titles. The networks learn only that part."""
    span = trimmed(text, span) if span.end - span.start <= LONGEST_NAME else span
    if span.label != "PER" or span.end - span.start > LONGEST_NAME:
        return span
    if ANY_HAN.match(text, span.start):
        ends = (end for end in range(span.start + 1, span.end) if _with_suffix(text, span.start, end) == span.end)
        return replace(span, end=next(ends, span.end))
    starts = [span.start + space.end() for space in re.finditer(r"\s+", text[span.start : span.end])]
    return replace(
        span, start=next((s for s in reversed(starts) if _with_titles(text, s, []) <= span.start), span.start)
    )
