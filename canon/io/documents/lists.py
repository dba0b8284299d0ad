"""Telling a list of names, as people type or paste one, from running text."""

import re

import pandas as pd

from canon.io.annotations.spans import PAGE_BREAK

LONGEST_USUAL_NAME = 60
# What the lines of minutes and letters have and names do not: "Chair: Ada Kell", "Moved by Tom Wren".
PROSE = re.compile(r"[。！？!?：]|:(\s|$)|\b(by|is|are|was|were|has|had|will|said|with|that|from|to)\b")


def looks_like_a_list(text: str) -> bool:
    """Cells from a spreadsheet and lists of short lines are names. Prose has longer lines, or sentences."""
    lines = [line for line in text[:20_000].splitlines() if line.strip()]
    return len(lines) > 1 and sum(map(_looks_like_a_name, lines)) >= 0.8 * len(lines)


def _looks_like_a_name(line: str) -> bool:
    if "\t" in line.strip() and ":\t" not in line:
        return max(map(len, line.split("\t"))) <= LONGEST_USUAL_NAME
    words = line.split()
    is_sentence = PROSE.search(line) or (len(words) > 2 and 2 * sum(map(str.islower, words)) > len(words))
    return len(line) <= LONGEST_USUAL_NAME and not is_sentence


def is_a_list(documents: pd.DataFrame) -> bool:
    """Whether these documents are one text, without pages, that seems to be a list of names."""
    return len(documents) == 1 and PAGE_BREAK not in (text := documents["text"].iat[0]) and looks_like_a_list(text)
