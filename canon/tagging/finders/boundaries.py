"""Giving a model's spans Canon's boundaries, and cutting long texts into pieces that a model can take."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from canon.io.conversion import mention_type
from canon.io.spans import Span, in_order
from canon.names import lexicon
from canon.names.words import fold
from canon.tagging.finders import cues
from canon.tagging.finders.candidates import LONG_OFFICE, SUFFIX

LONGEST_NAME = 200
_INNER = re.compile(r"[\W_]*(?:[Tt]he\s+)?(.*?)(?:\s?['’][sS]\b)?[\W_]*", re.DOTALL)
_PRECEDING = re.compile(r"\b([^\W\d_]+)(\.?)\s{1,2}\Z")
_SUFFIX = re.compile(SUFFIX)
_ABBREVIATED_END = re.compile(r"\b(?:[JS]n?r|Inc|Corp|Co|Ltd|\.[A-Z])\Z")


def tidy(text: str, spans: Iterable[Span]) -> list[Span]:
    """Keep people, organisations and places. Add titles and suffixes; drop possessives, articles and punctuation."""
    kept: list[Span] = []
    for span in in_order(spans):
        label = mention_type(span.label)
        if label not in ("PER", "ORG", "LOC") or span.end - span.start > LONGEST_NAME:
            continue
        inner = _INNER.fullmatch(text, span.start, span.end)
        assert inner is not None
        start, end = inner.span(1)
        if text.startswith(".", end) and _ABBREVIATED_END.search(text, start, end):
            end += 1
        floor = kept[-1].end if kept else 0
        if start < floor or start == end or (label == "PER" and fold(text[start:end]) in cues.ABBREVIATIONS):
            continue
        if label == "PER":
            start = _with_titles(text, start, floor)
            end = suffix.end() if (suffix := _SUFFIX.match(text, end)) else end
        kept.append(replace(span, start=start, end=end, label=label))
    return kept


def _with_titles(text: str, start: int, floor: int) -> int:
    if office := LONG_OFFICE.search(text, max(floor, start - 50), start):
        return office.start()
    titled = False
    while (match := _PRECEDING.search(text, max(floor, start - 30), start)) and match[1][0].isupper():
        key = fold(match[1])
        title = key in lexicon.titles() and key not in lexicon.title_modifiers()
        if not (title or (titled and key in cues.TITLE_PREFIXES)) or (match[2] and key not in cues.ABBREVIATIONS):
            break
        if "\n" in match[0] and not match[2]:
            break
        start, titled = match.start(), True
    return start


def pieces(text: str, most: int) -> Iterator[tuple[int, str]]:
    """Each piece with its offset, cut at the end of a paragraph or a sentence where there is one."""
    at = 0
    while len(text) - at > most:
        cuts = (text.rfind(mark, at + most // 2, at + most - 2) for mark in ("\n\n", ".\n", "。", "\n", ", ", " "))
        end = next((cut + 1 for cut in cuts if cut > 0), at + most)
        yield at, text[at:end]
        at = end
    yield at, text[at:]
