"""Cutting a text into passages, which no name crosses, and choosing whether each is read by word or by character."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from canon.names.words import HAN
from canon.tagging.nominal.text import sentence_bounds

LONGEST_PASSAGE = 5000
# Narrower lines than these are a list. Wider ones were wrapped if they are wide or have words in lower case.
NARROWEST_COLUMN, WIDE_COLUMN = 24, 48
# Chinese, Japanese, Thai, Lao, Burmese and Khmer put no spaces between words.
UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_QUOTE_MARKS = re.compile(r"^[ \t]{0,8}>[ \t>]*", re.MULTILINE)
_LINE = re.compile(r"[^\n\r\f\v\x85\u2028\u2029]+")
_LOWER_WORD = re.compile(r"(?<!\S)[a-z]{2}")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_AFTER_LATIN_SENTENCE = re.compile(r"(?<=[a-z]{3}\. )")
# Tabs and bars part the cells of a table.
_CELL = re.compile(r"[^\s|](?:[^\t|]*[^\s|])?")


class Passage(NamedTuple):
    start: int
    end: int
    spaced: bool


def unquoted(text: str) -> str:
    """The text with spaces in place of the marks that quote the lines of an e-mail."""
    return _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), text) if ">" in text else text


def fills_line(text: str, start: int, end: int) -> bool:
    return text[end : end + 1] in "\r\n" and text[max(start - 1, 0) : start] in "\r\n"


def pieces(text: str, most: int) -> Iterator[tuple[int, str]]:
    """Each piece with its offset, cut at the end of a paragraph or a sentence where there is one."""
    at = 0
    while len(text) - at > most:
        cuts = (text.rfind(mark, at + most // 2, at + most - 2) for mark in ("\n\n", ".\n", "。", "\n", ", ", " "))
        end = next((cut + 1 for cut in cuts if cut > 0), at + most)
        yield at, text[at:end]
        at = end
    yield at, text[at:]


def is_wrapped(line: str, following: str) -> bool:
    """Whether a line seems to end only because the next word would not fit."""
    if not line or not following:
        return False
    if line[-1] in "-\xad" and line[-2:-1].isalpha():
        return True
    width = max(len(line), len(following))
    is_full = len(line) + len(following.partition(" ")[0]) >= 0.75 * width
    is_prose = len(_LOWER_WORD.findall(f"{line[-WIDE_COLUMN:]} {following[:WIDE_COLUMN]}")) > 1
    return is_full and width >= (NARROWEST_COLUMN if is_prose else WIDE_COLUMN)


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Runs of lines that wrapping parted."""
    for line, following in pairwise(_LINE.finditer(text, start, end)):
        one_break = text[line.end() : following.start()] in ("\n", "\r\n", "\r", "\f", "\n\f")
        if not (one_break and is_wrapped(line[0].strip(), following[0].strip())):
            yield start, line.end()
            start = following.start()
    yield start, end


def _spaced_passages(text: str, start: int, end: int) -> Iterator[Passage]:
    for paragraph in _paragraphs(text, start, end):
        for cell in _CELL.finditer(text, *paragraph):
            for offset, piece in pieces(cell[0], LONGEST_PASSAGE):
                if not piece.isspace():
                    yield Passage(cell.start() + offset, cell.start() + offset + len(piece), True)


def _sentences(text: str) -> Iterator[Passage]:
    for start, end in sentence_bounds(text):
        for part in filter(None, _AFTER_LATIN_SENTENCE.split(text[start:end])):
            yield Passage(start, start + len(part), len(UNSPACED.findall(part)) <= len(_LATIN_WORD.findall(part)))
            start += len(part)


def passages(text: str) -> Iterator[Passage]:
    """Paragraphs, lines of a list and cells of a table; in a script without spaces, sentences."""
    if not UNSPACED.search(text):
        yield from _spaced_passages(text, 0, len(text))
        return
    for spaced, group in groupby(_sentences(text), key=lambda sentence: sentence.spaced):
        run = list(group)
        yield from _spaced_passages(text, run[0].start, run[-1].end) if spaced else run
