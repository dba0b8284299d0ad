"""The rule-made columns of §4.3 of the paper."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from canon.arrays import Ints
from canon.corpus.encoding import Corpus
from canon.corpus.word_tokens import word_tokens
from canon.names import conventions

ATTRIBUTES = ("title", "first", "middle", "last", "suffix", "organisation")
PERSONAL = ("PER", "")
MOST_COLUMNS = 20
"""For each attribute."""


def attributes(words: list[str]) -> list[str]:
    """The attribute of each word of a person's name: titles, first, middle and last names, and suffixes."""
    titles, suffixes = conventions.title_words(), conventions.words("person.generations") | {"ii", "iii", "iv"}
    start, end = 0, len(words)
    while start < end - 1 and words[start] in titles:
        start += 1
    while start < end - 1 and words[end - 1] in suffixes:
        end -= 1
    names = ["first", *["middle"] * (end - start - 2), "last"][2 - min(end - start, 2) :]
    return ["title"] * start + names + ["suffix"] * (len(words) - end)


class RuleColumns:
    """Lays clusters of spellings out as a table. A cluster with several values of an attribute adds columns."""

    def __init__(self, corpus: Corpus) -> None:
        read = word_tokens(corpus)
        uses = np.bincount(corpus.spelling, minlength=len(corpus.spellings)).tolist()
        parts: Counter[tuple[int, int, str]] = Counter()
        for spelling, count in enumerate(uses):
            words = read.form_word[read.tokens.at(spelling)].tolist()
            if corpus.types[corpus.spelling_type[spelling]] in PERSONAL:
                named = zip(attributes([read.words[word] for word in words]), ([word] for word in words), strict=True)
            else:
                named = zip(["organisation"], [words], strict=True)
            for attribute, value in named:
                parts[spelling, ATTRIBUTES.index(attribute), " ".join(read.shown[word] for word in value)] += count
        self._parts = pd.DataFrame(list(parts), columns=["spelling", "attribute", "value"]).assign(count=parts.values())

    def table(self, cluster: Ints) -> pd.DataFrame:
        """A row for each cluster but -1, with the commonest value of each attribute in its first column."""
        parts = self._parts.assign(cluster=cluster[self._parts["spelling"]]).query("cluster >= 0")
        values = parts.groupby(["cluster", "attribute", "value"], as_index=False)["count"].sum()
        values = values.sort_values("count", ascending=False, kind="stable")
        rank = values.groupby(["cluster", "attribute"]).cumcount().to_numpy()
        # Single linkage chains thousands of names into one cluster. The last column takes what the others leave.
        values["slot"] = values["attribute"] * MOST_COLUMNS + np.minimum(rank, MOST_COLUMNS - 1)
        cells: dict[int, dict[int, str]] = defaultdict(dict)
        for row, slot, value in zip(*(values[name].tolist() for name in ("cluster", "slot", "value")), strict=True):
            cells[slot][row] = f"{cells[slot][row]} {value}" if row in cells[slot] else value
        table = pd.DataFrame({_heading(slot): cells[slot] for slot in sorted(cells)}, dtype="str")
        return table.fillna("").sort_index()


def _heading(slot: int) -> str:
    attribute, rank = divmod(slot, MOST_COLUMNS)
    return ATTRIBUTES[attribute] + (f" {rank + 1}" if rank else "")
