"""Lists of names as people type them: one to a line, with no header and no quotes."""

import re

import pandas as pd

from canon.io.headers import LIST_HEADINGS, find_column
from canon.io.mention_tables import read_mentions
from canon.io.sources import Upload

LONGEST_USUAL_NAME = 60


def looks_like_a_list(text: str) -> bool:
    """Cells from a spreadsheet and lists of short lines are names. Prose has longer lines, or sentences."""
    lines = [line for line in text[:20_000].splitlines() if line.strip()]
    return len(lines) > 1 and sum(map(_looks_like_a_name, lines)) >= 0.8 * len(lines)


def _looks_like_a_name(line: str) -> bool:
    if "\t" in line.strip():
        return max(map(len, line.split("\t"))) <= LONGEST_USUAL_NAME
    words = line.split()
    is_sentence = re.search("[。！？!?]", line) or (len(words) > 2 and 2 * sum(map(str.islower, words)) > len(words))
    return len(line) <= LONGEST_USUAL_NAME and not is_sentence


def listed_text(documents: pd.DataFrame) -> str | None:
    """The text of a lone document, if it seems to be a list of names."""
    return text if len(documents) == 1 and looks_like_a_list(text := documents["text"].iat[0]) else None


def read_list(text: str, source: str) -> pd.DataFrame:
    """A list or a table. “Ashby, John” is one name: a table has a known heading, or no space after its commas."""
    first = text.strip().partition("\n")[0]
    is_table = re.search(r'[\t;{]|,\S|^"', text.strip()) or find_column(first.split(","), *LIST_HEADINGS)
    if "," in first and not is_table:
        text = "\n".join('"' + line.replace('"', '""') + '"' for line in text.splitlines() if line.strip())
    return read_mentions(Upload.pasted(text, source))
