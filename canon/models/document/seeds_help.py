"""Advice on seeds, from the model's reading of the distinct spellings. Nothing is sampled."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from canon.arrays import Flags, Ints, Ragged
from canon.corpus.encoding import Corpus, encode
from canon.corpus.frames import as_arrow, as_text, mention_problems
from canon.corpus.seeds import RESERVED_COLUMNS, seed_problems
from canon.errors import InputError
from canon.models.document.readings import Readings, read_names
from canon.models.document.schema import CORE_ROLES, HIDDEN, Role, infer_schema
from canon.models.document.variants import Kind, find_variants
from canon.names import lexicon
from canon.names.tokens import is_han
from canon.names.words import fold

COMMON_SPELLINGS = 3_000
"""This many of the commonest spellings are read, and the rarer ones only if they hold a word of a seed."""
MOST_WORDS_SOUGHT = 500
CANDIDATES_PER_SUGGESTION = 5
NEW_COLUMN_BONUS = 1.0
"""In log mentions: what it is worth that a suggestion fills a column that no seed fills yet."""


@dataclass(frozen=True)
class _Names:
    """The spellings that were read, then the seeds."""

    corpus: Corpus
    readings: Readings
    uses: Ints  # (spellings,)

    @cached_property
    def _variants(self) -> dict[int, list[tuple[int, Kind]]]:
        found = defaultdict(list)
        for one, other, kind in find_variants(self.readings, Ragged.from_lists([])).tolist():
            found[one].append((other, kind))
            found[other].append((one, kind))
        return found

    @cached_property
    def _holders(self) -> Ragged:
        """For each value, the readings of spellings that are named by it."""
        core = self.readings.core[: self.readings.starts[len(self.uses)]]
        reading, slot = np.nonzero(core >= 0)
        return Ragged.from_pairs(core[reading, slot], reading, len(self.readings.slot))

    @cached_property
    def _spelling(self) -> Ints:
        return self.readings.name

    def _alike(self, value: int) -> list[int]:
        return [value, *(other for other, kind in self._variants.get(value, ()) if kind != Kind.TYPO)]

    def _agree(self, own: int, other: int) -> bool:
        words, initials = self.readings.words, self.readings.initials
        if initials[own] != initials[other]:
            return words[own][0] == words[other][0]
        return other in self._alike(own)

    def fitting(self, seed: int) -> Ints:
        """The readings of spellings that could name a seed."""
        readings = self.readings
        own = readings.best[len(self.uses) + seed]
        sought = [other for value in readings.core[own].tolist() if value >= 0 for other in self._alike(value)]
        found = np.unique(self._holders.take(np.array(sought, np.int64)).values)
        for slot in readings.schema.where(*CORE_ROLES, Role.MIDDLE, Role.SUFFIX).tolist():
            if (value := readings.value[own, slot]) >= 0:
                shown = readings.value[found, slot]
                found = found[np.isin(shown, [v for v in np.unique(shown).tolist() if v < 0 or self._agree(value, v)])]
        return found[(readings.sex[found] < 0) | (readings.sex[own] < 0) | (readings.sex[found] == readings.sex[own])]

    def explained(self, seed: int) -> int:
        """A seed with a part that no fitting name shows explains nothing, or its surname would hide a typo."""
        readings, found = self.readings, self.fitting(seed)
        shown, words = set(readings.core[found].ravel().tolist()), readings.words
        for value in readings.core[readings.best[len(self.uses) + seed]].tolist():
            if value >= 0 and value not in shown:
                others = shown.intersection(self._alike(value))
                if not any(OSA.distance(words[value], words[other]) > 1 for other in others):
                    return 0
        return int(self.uses[np.unique(self._spelling[found])].sum())

    def cells(self, reading: int) -> list[str]:
        parts: list[list[str]] = [[] for _ in self.corpus.seeds.columns]
        for slot, value in zip(self.readings.schema.slots, self.readings.value[reading].tolist(), strict=True):
            if value >= 0 and slot.column != HIDDEN:
                parts[slot.column].append(self.readings.shown[value])
        return ["".join(own[::-1]) if is_han("".join(own)) else " ".join(own) for own in parts]


def _hold_a_seed_word(texts: pa.ChunkedArray, seeds: pd.DataFrame) -> Flags:
    words = {fold(word) for cell in seeds.drop(columns="entity").to_numpy().ravel() for word in cell.split()}
    sought = sorted(word for word in words - lexicon.titles() - lexicon.generations() if len(word) > 1 or is_han(word))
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
    common = np.zeros(len(corpus.words), np.bool_)
    readings = read_names(corpus, infer_schema(corpus), np.empty((0, 2), np.int32), common)
    return _Names(corpus, readings, np.bincount(corpus.spelling, uses[wanted]).astype(np.int64))


def explained_counts(mentions: pd.DataFrame, seeds: pd.DataFrame) -> list[int]:
    """For each row of `seeds`, how many mentions could name it: 0 for a blank row or a mistyped name.

    A bare surname counts for every seed that bears it.
    """
    names, counts = _read(mentions, seeds, rare_too=True), [0] * len(seeds)
    for seed, position in enumerate(names.corpus.seeds.ids):
        counts[int(position)] = names.explained(seed)
    return counts


def _candidates(names: _Names, limit: int) -> list[tuple[int, float]]:
    """The fullest usual reading and the log mentions of each frequent entity that no seed could be."""
    readings, schema = names.readings, names.readings.schema
    best = readings.best[: len(names.uses)]
    own = np.array([slot.layout == 0 and slot.column != HIDDEN for slot in schema.slots])
    parts = min(2, own[schema.where(*CORE_ROLES)].sum())
    core_values = readings.core[best][:, own[schema.where(*CORE_ROLES)]]
    spelt_out = ~np.append(readings.initials, True)[core_values]
    wanted = (spelt_out.sum(axis=1) >= max(parts, 1)) & (readings.strays[best] == 0)
    for seed in range(len(names.corpus.seeds.rows)):
        wanted &= ~np.isin(best, names.fitting(seed))
    found = pd.DataFrame(
        {
            "reading": best,
            "entity": readings.full_name[best],
            "uses": names.uses,
            "filled": (readings.value[best][:, own] >= 0).sum(axis=1),
        }
    )[wanted]
    found["total"] = found.groupby("entity")["uses"].transform("sum")
    found = found[10 * found["uses"] >= found.groupby("entity")["uses"].transform("max")]
    found = found.sort_values(["total", "filled", "uses"], ascending=False, kind="stable").drop_duplicates("entity")
    return list(zip(found["reading"].tolist(), np.log(found["total"]).tolist(), strict=True))[:limit]


def suggest_seeds(mentions: pd.DataFrame, seeds: pd.DataFrame, *, limit: int = 8) -> pd.DataFrame:
    """Frequent, fully named entities that are not seeds yet, in the seed table's columns.

    No two share a part of a name, and those that fill columns with no example yet are preferred.
    """
    names = _read(mentions, seeds, rare_too=False)
    table, core = names.corpus.seeds, names.readings.core
    candidates = {r: (score, names.cells(r)) for r, score in _candidates(names, limit * CANDIDATES_PER_SUGGESTION)}
    blank = {c for c in range(len(table.columns)) if not any(row[c] for row in table.rows)}
    rows: list[list[str]] = []
    while candidates and len(rows) < limit:
        worth = {r: s + NEW_COLUMN_BONUS * sum(bool(cells[c]) for c in blank) for r, (s, cells) in candidates.items()}
        chosen = max(worth, key=worth.__getitem__)
        rows.append(candidates[chosen][1])
        blank -= {c for c, cell in enumerate(rows[-1]) if cell}
        taken = set(core[chosen].tolist()) - {-1}
        candidates = {r: found for r, found in candidates.items() if taken.isdisjoint(core[r].tolist())}
    return pd.DataFrame(rows, columns=list(table.columns), dtype="str")
