"""The text of a PDF page as paragraphs. A PDF holds only lines, so their places on the page tell which were wrapped."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from canon.hanzi import HAN

# As shares of a line's height.
SIZE_TOLERANCE, PARAGRAPH_GAP, WIDEST_SPACING = 0.2, 0.25, 2.6
NARROWEST_COLUMN = 10
"""In line heights. Narrower lines are a list, or the cells of a table."""

_HYPHEN = "\x02"  # PDFium puts this, and no line break, where a word is hyphenated at the end of a line.
_LINE = re.compile(r"[^\s\0][^\r\n\f\x02]*\x02?")
_UNSPACED = re.compile(f"[{HAN}\u3000-\u30ff\uff00-\uffef]")
_CHINESE_PAUSE = re.compile("[，。；]")
_ITEM = re.compile(r"[•▪◦·*–\ue000-\uf8ff]|([\d.]{0,5}\d|[a-z])[.)] ")


class Line(NamedTuple):
    """Its measures are in points, from the bottom left corner of the page."""

    text: str
    left: float
    right: float
    bottom: float
    height: float


def page_paragraphs(page: Any) -> str:
    """The text of a pypdfium2 page, with wrapped lines joined and an empty line where a gap parts two blocks."""
    lines = list(_lines(page.get_textpage()))
    if not lines:
        return ""
    steps = [
        (line.bottom - below.bottom) / line.height
        for line, below in pairwise(lines)
        if _is_under(line, below) and _is_one_size(line, below)
    ]
    # A quarter of the steps are no longer than the usual one, even where most paragraphs are short.
    usual_step = min(median_low(sorted(steps)[: len(steps) // 2 + 1]), WIDEST_SPACING) if steps else 0.0
    pieces, block = [], [lines[0]]
    for line, following in pairwise(lines):
        is_under = _is_under(line, following)
        is_near = line.bottom - following.bottom <= (usual_step + PARAGRAPH_GAP) * line.height
        if is_under and is_near and _is_one_size(line, following):
            block.append(following)
        else:
            # A line that is not under the last begins another column, where the sentence may go on.
            pieces += [_joined(block), "\n\n" if is_under and not is_near else "\n"]
            block = [following]
    return "".join([*pieces, _joined(block)])


def _lines(text_page: Any) -> Iterator[Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    # Read one by one, the characters keep the positions by which PDFium gives their boxes.
    codes = (FPDFText_GetUnicode(text_page.raw, at) for at in range(text_page.count_chars()))
    characters = "".join(chr(code) if code < 0x110000 else "\0" for code in codes)
    for found in _LINE.finditer(characters):
        text = found[0].rstrip()
        left = text_page.get_charbox(found.start(), loose=True)[0]
        right = text_page.get_charbox(found.start() + len(text) - 1, loose=True)[2]
        # Either end may be a label or a footnote's mark in another size. The spaces that PDFium adds have none.
        middle = found.start() + len(text[: len(text) // 2 + 1].rstrip()) - 1
        _, bottom, _, top = text_page.get_charbox(middle, loose=True)
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # joins surrogate pairs
        if shown := whole.replace(_HYPHEN, "-").replace("\0", ""):
            yield Line(shown, left, right, bottom, max(top - bottom, 1.0))


def _is_under(line: Line, following: Line) -> bool:
    overlaps = following.left < line.right and line.left < following.right
    return overlaps and line.bottom - following.bottom > line.height / 2


def _is_one_size(line: Line, following: Line) -> bool:
    return abs(line.height - following.height) <= SIZE_TOLERANCE * line.height


def _joined(block: list[Line]) -> str:
    """The text of lines that stand evenly under each other."""
    margin, pieces = max(line.right for line in block), [block[0].text]
    for line, following in pairwise(block):
        if not _is_wrapped(line, following, margin):
            pieces.append("\n")
        elif not (_UNSPACED.match(line.text[-1]) or _UNSPACED.match(following.text)):
            pieces.append(" ")
        pieces.append(following.text)
    return "".join(pieces)


def _is_wrapped(line: Line, following: Line, margin: float) -> bool:
    """Whether a line of prose ends only because the next word would not fit.

    A line that ends in a hyphen stays as it is, because only the word can tell whether the hyphen belongs to it.
    """
    if line.text.endswith("-") or _ITEM.match(following.text) or margin - line.left < NARROWEST_COLUMN * line.height:
        return False
    word = following.text[:1] if _UNSPACED.match(following.text) else following.text.split()[0]
    needed = (len(word) + 2) * (following.right - following.left) / len(following.text)
    return margin - line.right < needed and _is_prose(f"{line.text} {following.text}")


def _is_prose(text: str) -> bool:
    """Sentences have many words in lower case, which the rows of a table or of a list of names lack."""
    words = text.split()
    return 4 * sum(map(str.islower, words)) >= len(words) or _CHINESE_PAUSE.search(text) is not None
