"""Advice on seeds, from the fitted model's scores for the distinct spellings. Nothing is sampled."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints
from canon.corpus.encoding import Corpus, encode
from canon.corpus.frames import as_arrow, as_text, mention_problems
from canon.corpus.seeds import RESERVED_COLUMNS, seed_problems
from canon.errors import InputError
from canon.models.seeded import SeededNames, read_with_seeds
from canon.names import lexicon
from canon.names.conventions import title_words
from canon.names.parsed import Kind, Names, Role
from canon.names.profiles import profile
from canon.names.words import fold, is_han

COMMON_SPELLINGS = 3_000
"""This many of the commonest spellings are read, and the rarer ones only if they hold a word of a seed."""
MOST_WORDS_SOUGHT = 500
NAMES_SEARCHED = 200
LEAST_LOG_ODDS = -2.5
"""A spelling could name a seed if the model gives the two at least these odds without any context."""
OTHER_SEX = -0.9
"""Sexes run from -1 to 1. If their product is below this, the names are relatives' however alike they are."""
CANDIDATES_PER_SUGGESTION = 5
NEW_COLUMN_BONUS = 1.0
"""In log mentions: what it is worth that a suggestion fills a column that no seed fills yet."""


def _core_words(names: Names) -> list[set[str]]:
    """For each name, the words that identify its bearer. Initials are left out."""
    words: list[set[str]] = [set() for _ in range(names.size)]
    core = np.isin(names.role, [Role.GIVEN, Role.FAMILY, Role.LONE, Role.WORD, Role.GENERIC])
    for owner, word in zip(names.tokens.owners[core].tolist(), names.tokens.values[core].tolist(), strict=True):
        if len(names.words[word]) > 1 or is_han(names.words[word]):
            words[owner].add(names.words[word])
    return words


@dataclass(frozen=True)
class _Names:
    """The spellings that were read, and the seeds."""

    corpus: Corpus
    read: SeededNames
    uses: Ints  # (spellings,)

    @cached_property
    def words(self) -> list[set[str]]:
        return _core_words(self.read.spellings)

    @cached_property
    def fitting(self) -> list[Ints]:
        """For each seed, the spellings that could name it."""
        model, seeds = self.read.model, self.read.seeds
        if not seeds.size:
            return []
        found = model.candidates(profile(seeds).with_spread(model.names), NAMES_SEARCHED)
        of_other_sex = seeds.sex[found.query] * self.read.spellings.sex[found.row] < OTHER_SEX
        likely = (found.terms[:, 0] >= LEAST_LOG_ODDS) & ~of_other_sex
        return np.split(found.row[likely], np.searchsorted(found.query[likely], np.arange(1, seeds.size)))

    def explained(self, fitting: Ints, seed_words: set[str]) -> int:
        """A seed with a word that no fitting name shows explains nothing, or its surname would hide a typo."""
        shown = set().union(*(self.words[spelling] for spelling in fitting.tolist()))
        for word in seed_words - shown:
            if not any(lexicon.is_short_for(word, other) or lexicon.is_short_for(other, word) for other in shown):
                return 0
        return int(self.uses[fitting].sum())


def _hold_a_seed_word(texts: pa.ChunkedArray, seeds: pd.DataFrame) -> Flags:
    words = {fold(word) for cell in seeds.drop(columns="entity").to_numpy().ravel() for word in cell.split()}
    sought = sorted(word for word in words - title_words() if len(word) > 1 or is_han(word))
    if not 0 < len(sought) <= MOST_WORDS_SOUGHT:
        return np.full(len(texts), bool(sought))
    plain = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(texts), "NFKD"), r"[\p{Mn}.]", "")
    pattern = "|".join(re.sub(r"\W", ".", word) for word in sought)
    return pc.match_substring_regex(plain, pattern).to_numpy()


def _usable(seeds: pd.DataFrame) -> pd.DataFrame:
    """The rows that hold a word, with their positions as ids, so that none is dropped as a repeat."""
    kept = [str(name).strip().casefold() not in RESERVED_COLUMNS for name in seeds.columns]
    cells = [as_text(seeds.iloc[:, i]).tolist() for i in np.flatnonzero(kept)]
    rows = [(str(i), *row) for i, row in enumerate(zip(*cells, strict=True)) if any(map(fold, row))]
    return pd.DataFrame(rows, columns=["entity", *seeds.columns[kept]], dtype="str")


def _read(mentions: pd.DataFrame, seeds: pd.DataFrame, *, rare_too: bool) -> _Names:
    seeds = _usable(seeds)
    if problems := mention_problems(mentions) + seed_problems(seeds):
        raise InputError(problems)
    keys = [name for name in ("mention", "type") if name in mentions.columns]
    table = pa.table({name: as_arrow(mentions[name]) for name in keys})
    table = table.filter(pc.not_equal(table["mention"], ""))
    distinct = table.group_by(keys, use_threads=False).aggregate([([], "count_all")])
    uses = distinct["count_all"].to_numpy()
    wanted = np.zeros(len(uses), np.bool_)
    wanted[np.argsort(-uses, kind="stable")[:COMMON_SPELLINGS]] = True
    if rare_too and not wanted.all():
        wanted |= _hold_a_seed_word(distinct["mention"], seeds)
    corpus = encode(distinct.select(keys).filter(wanted).to_pandas(), seeds)
    uses = np.bincount(corpus.spelling, uses[wanted]).astype(np.int64)
    return _Names(corpus, read_with_seeds(corpus, uses), uses)


def explained_counts(mentions: pd.DataFrame, seeds: pd.DataFrame) -> list[int]:
    """For each row of `seeds`, how many mentions could name it: 0 for a blank row or a mistyped name.

    A bare surname counts for every seed that bears it.
    """
    names, counts = _read(mentions, seeds, rare_too=True), [0] * len(seeds)
    words = _core_words(names.read.seeds)
    for seed, position in enumerate(names.corpus.seeds.ids):
        counts[int(position)] = names.explained(names.fitting[seed], words[seed])
    return counts


def _candidates(names: _Names, limit: int) -> list[tuple[int, float]]:
    """The fullest usual spelling and the log mentions of each frequent entity that no seed could be."""
    spellings = names.read.spellings

    def has(role: Role) -> Flags:
        return np.bincount(spellings.tokens.owners, spellings.role == role, spellings.size) > 0

    words = np.array([len(own) for own in names.words])
    is_full = np.where(spellings.kind == Kind.PER, has(Role.GIVEN) & has(Role.FAMILY) & (words > 1), words > 0)
    wanted = is_full & names.read.is_main_kind & ~has(Role.ASIDE)
    for fitting in names.fitting:
        wanted[fitting] = False
    found = pd.DataFrame(
        {
            "spelling": np.arange(len(words)),
            "entity": [" ".join(sorted(own)) for own in names.words],
            "uses": names.uses,
            "filled": (names.read.cells != "").sum(axis=1),
        }
    )[wanted]
    found["total"] = found.groupby("entity")["uses"].transform("sum")
    found = found[10 * found["uses"] >= found.groupby("entity")["uses"].transform("max")]
    found = found.sort_values(["total", "filled", "uses"], ascending=False, kind="stable").drop_duplicates("entity")
    return list(zip(found["spelling"].tolist(), np.log(found["total"]).tolist(), strict=True))[:limit]


def suggest_seeds(mentions: pd.DataFrame, seeds: pd.DataFrame, *, limit: int = 8) -> pd.DataFrame:
    """Frequent, fully named entities that are not seeds yet, in the seed table's columns.

    No two share a part of a name, and those that fill columns with no example yet are preferred.
    """
    names = _read(mentions, seeds, rare_too=False)
    table, most = names.corpus.seeds, limit * CANDIDATES_PER_SUGGESTION
    candidates = {r: (score, names.read.cells[r].tolist()) for r, score in _candidates(names, most)}
    blank = {c for c in range(len(table.columns)) if not any(row[c] for row in table.rows)}
    rows: list[list[str]] = []
    while candidates and len(rows) < limit:
        worth = {r: s + NEW_COLUMN_BONUS * sum(bool(cells[c]) for c in blank) for r, (s, cells) in candidates.items()}
        chosen = max(worth, key=worth.__getitem__)
        rows.append(candidates[chosen][1])
        blank -= {c for c, cell in enumerate(rows[-1]) if cell}
        candidates = {r: found for r, found in candidates.items() if names.words[chosen].isdisjoint(names.words[r])}
    return pd.DataFrame(rows, columns=list(table.columns), dtype="str")
