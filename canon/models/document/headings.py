"""What a seed column's heading and words say about it."""

from collections.abc import Container
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from canon.arrays import Floats, Ints
from canon.corpus.encoding import Corpus
from canon.names import conventions
from canon.names.lexicon import column_hint
from canon.names.parsed import NAME_ROLES, Kind, Names, Role
from canon.names.parsing import Parser
from canon.names.splitting import split_keys
from canon.names.words import is_han

SAMPLE = 5000
"""Seed words are looked for in this many of the commonest spellings."""
_PLACED_ROLES = (*NAME_ROLES, Role.WORD, Role.GENERIC, Role.QUALIFIER, Role.NUMBER)


class Column(NamedTuple):
    number: int
    hint: str  # what its heading suggests, as `column_hint` gives it
    cells: list[list[str]]  # for each seed, the keys of its cell's words
    kinds: Floats  # (len(Kind) + 1,) the spellings that hold one of its words, by given kind; those with none are last
    place: float  # where its words stand in longer names, from 0 (first) to 1 (last); NaN if nothing says
    cell_kinds: Ints  # the kind of each filled cell, read as a name on its own
    whole_names: bool  # whether most cells hold a person's given name and surname

    @property
    def words(self) -> list[str]:
        return [word for cell in self.cells for word in cell]

    def mostly(self, known: Container[str]) -> bool:
        """Whether most filled cells hold a known word."""
        return 2 * sum(any(word in known for word in cell) for cell in self.cells) > sum(map(bool, self.cells))

    @property
    def holds_titles(self) -> bool:
        titles = conventions.words(*conventions.SALUTATIONS, *conventions.OFFICES)
        return self.hint not in ("given", "family", "middle") and not self.whole_names and self.mostly(titles)

    @property
    def holds_initials(self) -> bool:
        return 2 * sum(len(word) == 1 and word.isascii() for word in self.words) > len(self.words)

    @property
    def holds_legal_forms(self) -> bool:
        legal = conventions.words("organisation.legal_forms")
        return self.hint == "legal" or 2 * sum(word in legal for word in self.words) > len(self.words)


def _usual_place(words: list[str]) -> float:
    """Where words that no mention shows would stand, if they are known as given names or as surnames."""
    leaning = Parser().leaning(words)
    places = (leaning[leaning != 0] > 0).astype(float).tolist()
    rank = {surname: i for i, surname in enumerate(conventions.written("person.surnames"))}
    places += [1 - rank[word] / len(rank) / 2 if word in rank else 0 for word in words if is_han(word)]
    return float(np.mean(places)) if places else np.nan


def _parse_cells(columns: list[list[str]], kind: int) -> list[Names]:
    """Each column's cells as names of this kind. They are parsed together, as each call has a fixed cost."""
    cells = [cell for column in columns for cell in column]
    names, ends = Parser().parse(cells, np.full(len(cells), kind)), np.cumsum([0, *map(len, columns)])
    return [names.take(np.arange(first, end)) for first, end in pairwise(ends)]


def _holds_whole_names(cells: list[str], names: Names, is_only_column: bool) -> bool:
    given, family = (np.unique(names.tokens.owners[names.role == role]) for role in (Role.GIVEN, Role.FAMILY))
    spelt_out = np.array([len(cell) > 2 or is_only_column for cell in cells], np.bool_)  # 李华 may be a given name
    return 2 * spelt_out[np.intersect1d(given, family)].sum() > len(cells)


def _column(
    corpus: Corpus, number: int, readings: list[Names], given_kinds: Ints, untyped: Names, as_people: Names
) -> Column:
    """`untyped` and `as_people` are two readings of the column's filled cells."""
    texts = [row[number] for row in corpus.seeds.rows]
    filled = [text for text in texts if text]
    cells = split_keys(texts)
    words = {word for cell in cells for word in cell}
    names = next((names for names in readings if not words.isdisjoint(names.words)), readings[0])
    seeded = np.array([word in words for word in names.words], np.bool_)
    owners = np.unique(names.tokens.owners[seeded[names.tokens.values]])
    kinds = np.bincount(given_kinds[owners] % (len(Kind) + 1), minlength=len(Kind) + 1).astype(np.float64)

    placed = names.tokens.keep(np.isin(names.role, _PLACED_ROLES))
    length = placed.lengths[placed.owners]
    place = (np.arange(len(length)) - placed.starts[placed.owners]) / np.maximum(length - 1, 1)
    places = place[seeded[placed.values] & (length > 1)]
    return Column(
        number,
        column_hint(corpus.seeds.columns[number]),
        cells,
        kinds,
        float(places.mean()) if len(places) else _usual_place(sorted(words)),
        untyped.kind,
        _holds_whole_names(filled, as_people, len(corpus.seeds.columns) == 1),
    )


def describe_columns(corpus: Corpus, kinds: Ints) -> list[Column]:
    """`kinds` holds the kind that the input gives each spelling, or -1."""
    if not corpus.seeds.rows:
        nothing: tuple[Any, ...] = [], np.zeros(len(Kind) + 1), np.nan, np.empty(0, np.int8), False
        return [Column(c, column_hint(heading), *nothing) for c, heading in enumerate(corpus.seeds.columns)]
    sample = np.argsort(-np.bincount(corpus.spelling), kind="stable")[:SAMPLE]
    texts = [corpus.spellings[i] for i in sample.tolist()]
    # Read as a person's name, HMS Valiant has three initials and no word HMS.
    readings = [Parser().parse(texts, own) for own in (kinds[sample], np.full(len(texts), Kind.OTHER))]
    filled = [[text for text in column if text] for column in zip(*corpus.seeds.rows, strict=True)]
    parsed = zip(_parse_cells(filled, -1), _parse_cells(filled, Kind.PER), strict=True)
    return [_column(corpus, c, readings, kinds[sample], *cells) for c, cells in enumerate(parsed)]
