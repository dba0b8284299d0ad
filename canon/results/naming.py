"""The one place that names rows. A row's name is its fullest common spelling, brought in line with its cells."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, lookup, pair_keys
from canon.corpus.encoding import Corpus, encode
from canon.corpus.frames import as_text
from canon.names import lexicon
from canon.names.tokens import is_aside, is_han, is_initials
from canon.names.words import fold
from canon.results.cells import distributions, likely_value, shown_values
from canon.results.frames import likeliest_values
from canon.results.state import LIKELY, TableState

FEWEST_FULL_NAMES, LEAST_FULL_SHARE = 2, 0.01
"""Full names are common in a row if it has so many, and they are this share of its mentions."""
FULL_NAME_BONUS, CONTRADICTION_PENALTY = 30.0, 3.0
"""In log odds. The bonus puts a common full name before any lone word."""

Column = TypeVar("Column", int, str)

_NAME_PARTS = "given", "middle", "family", "suffix"
_POSSESSIVE = r"\s?['’][sS]\s*$"
_WORD_BREAKS = re.compile(r"[\s,]+|['’]s\b")


def _fitness(corpus: Corpus, spellings: pa.Array) -> tuple[Floats, Flags]:
    """How good a name each spelling makes, in log odds: whole, in mixed case, accented and uninverted.

    A title spoils a full name and improves a lone one. Any other word that is no part of the name spoils both. Also
    returns whether each is a full name, of two words or more.
    """

    def flags(array: pa.Array) -> Floats:
        return array.to_numpy(zero_copy_only=False).astype(np.float64)

    def count(of_form: Iterable[bool]) -> Floats:
        return np.bincount(tokens.owners, np.fromiter(of_form, np.bool_)[tokens.values], tokens.size).astype(float)

    tokens, titles = corpus.tokens, lexicon.titles() - lexicon.titles_mostly_names()
    is_title = np.array([word in titles or lexicon.is_compound_title(word) for word in corpus.words], np.bool_)
    titled = count(is_title[corpus.form_word] & ~(aside := np.fromiter(map(is_aside, corpus.forms), np.bool_)))
    other = count(aside) + np.bincount(tokens.owners, corpus.epithets, tokens.size)
    names = tokens.lengths - titled - other
    marked = flags(pc.match_substring_regex(spellings, rf'[,"“(/]|{_POSSESSIVE}'))
    spoilt = 3 * (titled * (names > 1) + other + marked)
    fitness = (
        6 * np.minimum(names - count(map(is_initials, corpus.forms)) / 2, 2)
        + np.minimum(titled, 1) * (names < 2)
        - np.minimum(spoilt, 4 + spoilt / 30)
        - 4 * flags(pc.or_(pc.utf8_is_upper(spellings), pc.utf8_is_lower(spellings)))
        + 1.5 * flags(pc.match_substring_regex(spellings, r"[\x{c0}-\x{24f}\x{300}-\x{36f}\x{1e00}-\x{1eff}]"))
    )
    return fitness, names > 1


def name_rows(
    state: TableState, inputs: pd.DataFrame, rows: Ints | Sequence[int], corpus: Corpus | None = None
) -> TableState:
    """The same state with these rows named anew. A `corpus` of all the `inputs` saves reading their spellings again."""
    wanted = state.mask(rows)
    held = np.flatnonzero(wanted[state.row])
    names = state.rows["name"].array.copy()
    if len(held):
        if corpus is None:
            corpus = encode(_with_text(inputs, held), state.seeds if len(state.seeds.columns) > 1 else None)
        spelling = corpus.spelling if len(corpus.spelling) == len(held) else corpus.spelling[held]
        named, texts = _best_spellings(state, corpus, held, spelling)
        names[named] = pd.array(texts, dtype="str")
    seed_rows = state.ids.get_indexer(state.seeds["entity"])
    seeds, seed_rows = state.seeds[wanted[seed_rows]], seed_rows[wanted[seed_rows]]
    for row, name, seed_name in zip(seed_rows.tolist(), names[seed_rows].tolist(), _seed_names(seeds), strict=True):
        if not state.row_size[row] or len(words_of(name).split()) < 2 <= len(words_of(seed_name).split()):
            names[row] = seed_name
    return replace(state, rows=state.rows.assign(name=names))


def _with_text(inputs: pd.DataFrame, held: Ints) -> pd.DataFrame:
    return inputs.filter(["mention", "type"]).iloc[held].apply(as_text)


def _best_spellings(state: TableState, corpus: Corpus, held: Ints, spelling: Ints) -> tuple[Ints, list[str]]:
    """The rows of the `held` mentions, and a name for each. `spelling` is each mention's place in the corpus."""
    # A candidate is one spelling in one row.
    candidate, keys = pd.factorize(pair_keys(state.row[held], spelling))
    row, spelling, uses = keys >> 32, keys & 0xFFFFFFFF, np.bincount(candidate)
    texts = pa.array(corpus.spellings, pa.large_string())
    fitness, is_full = (array[spelling] for array in _fitness(corpus, texts))
    full_uses = np.bincount(row, uses * is_full, len(state.rows))
    full_is_common = full_uses >= np.maximum(FEWEST_FULL_NAMES, LEAST_FULL_SHARE * state.row_size)

    group = state.group[first_by(candidate, len(keys), held)]
    clashing, shown, meant = _contradictions(state, row, group, texts.take(spelling))
    score = np.log(uses) + fitness + FULL_NAME_BONUS * (is_full & full_is_common[row])
    score -= CONTRADICTION_PENALTY * np.bincount(clashing, minlength=len(keys))
    best = best_by(row, score, len(state.rows))
    named = np.flatnonzero(best >= 0)

    chosen = pc.replace_substring_regex(texts.take(spelling[best[named]]), _POSSESSIVE, "")
    names = pc.replace_substring_regex(pc.utf8_trim_whitespace(chosen), r"\s+", " ").to_pylist()
    place = lookup(first_by(best[named], len(keys)), clashing)
    for at in np.flatnonzero(place >= 0).tolist():
        names[place[at]] = _replaced(names[place[at]], shown[at], meant[at])
    return named, names


def _contradictions(state: TableState, row: Ints, group: Ints, texts: pa.Array) -> tuple[Ints, list[str], list[str]]:
    """The candidates that spell out a value other than their cell's, with that value and the cell's."""
    part_group = state.parts["group"].to_numpy()
    needed = np.flatnonzero((np.bincount(group, minlength=len(state.kind)) > 0)[part_group])
    parts = Ragged.from_pairs(part_group[needed], needed, len(state.kind)).take(group)
    column, value = (state.parts[name].to_numpy()[parts.values] for name in ("column", "value"))
    cell = likeliest_values(state.cells, len(state.rows), len(state.columns), LIKELY)[row[parts.owners], column]
    differs = (cell >= 0) & (cell != value)
    candidate, shown, meant = parts.owners[differs], state.values[value[differs]], state.values[cell[differs]]

    def lowered(array: pd.Index) -> np.ndarray:
        return array.str.lower().to_numpy(np.dtypes.StringDType())

    word, spelt = lowered(shown), lowered(pd.Index(texts.take(candidate).to_pandas(), dtype="str"))
    clashes = (np.strings.find(spelt, word) >= 0) & (np.strings.find(lowered(meant), word) < 0)
    # One person has many titles, and each has several spellings.
    codes, texts_shown = shown[clashes].factorize()
    is_title = np.array([not lexicon.titles().isdisjoint(words_of(text).split()) for text in texts_shown], np.bool_)
    clashes[clashes] = ~is_title[codes]
    return candidate[clashes], shown[clashes].tolist(), meant[clashes].tolist()


def _seed_names(seeds: pd.DataFrame) -> list[str]:
    """What seeds are called if no mention has more than one word: their cells of names, or else all their cells."""
    is_name = [lexicon.column_hint(column) in _NAME_PARTS for column in seeds.columns[1:]]
    names = []
    for _, *cells in seeds.to_numpy().tolist():
        parts = [*filter(None, compress(cells, is_name))] or [*filter(None, cells)]
        names.append(("" if is_han("".join(parts)) else " ").join(parts))
    return names


def merged_name(names: Sequence[str]) -> str:
    """The name for rows that are merged: the first, unless another spells it out or it is a lone word."""
    chosen = names[0]
    for name in names[1:]:
        words, others = (set(words_of(text).split()) for text in (chosen, name))
        if words < others or len(words) < 2 <= len(others):
            chosen = name
    return chosen


def decided_names(state: TableState, inputs: pd.DataFrame, preferred: Mapping[int, str]) -> dict[int, str]:
    """The names of the rows that were merged under a `preferred` name or have fixed cells, where they differ.

    A preferred name lasts while the row's mentions still show its words.
    """
    names = {}
    held = np.flatnonzero(state.mask(list(preferred))[state.row]) if preferred else np.empty(0, np.int64)
    spellings = pd.DataFrame({"row": state.row[held], "text": inputs["mention"].array[held]}).drop_duplicates()
    for row, texts in spellings.groupby("row")["text"]:
        if set(words_of(preferred[row]).split()) <= {word for text in texts for word in words_of(str(text)).split()}:
            names[int(row)] = preferred[row]

    if state.fixed_cells:
        wanted = state.mask([row for row, _ in state.fixed_cells])
        cells, shown = distributions(state, wanted), shown_values(state, wanted)
        for (row, column), value in state.fixed_cells.items():
            others = [(row, other) for other in range(len(state.columns)) if other != column]
            kept = words_of(" ".join(state.fixed_cells.get(c, likely_value(cells.get(c, {}))) for c in others))
            name = names.get(row, state.rows["name"].iat[row])
            outdated = [*cells.get((row, column), ()), *shown.get((row, column), ())]
            corrected = (_replaced(name, old, value) for old in outdated if words_of(old) not in kept)
            names[row] = next((other for other in corrected if other != name), name)
    return {row: name for row, name in names.items() if name != state.rows["name"].iat[row]}


def _replaced(name: str, old: str, new: str) -> str:
    """The name with `new` in place of the words `old`, unless that would repeat a word or leave nothing."""
    pattern = re.escape(old) if is_han(old) else rf"(?<![\w-]){re.escape(old)}(?![\w-])"
    if not (found := re.search(pattern, name, re.IGNORECASE)):
        return name
    before, after = name[: found.start()], name[found.end() :]
    if set(words_of(new).split()) & set(words_of(f"{before} {after}").split()):
        return name
    return " ".join(f"{before}{new}{after}".split()).strip(" ,") or name


@lru_cache(maxsize=50_000)
def words_of(text: str) -> str:
    """Folded words between spaces, so that `in` finds whole words. Each Chinese character is a word."""
    spaced = re.sub(r"([\u3400-\u9fff])", r" \1 ", text)
    return f" {' '.join(filter(None, map(fold, _WORD_BREAKS.split(spaced))))} "


def shown_by(spelling: str, variants: Iterable[tuple[Column, str]]) -> list[tuple[Column, str]]:
    """Those of a row's variants, as column and value, that a spelling shows. Each of its words counts once."""
    rest, shown = words_of(spelling), []
    for column, value in sorted(variants, key=lambda variant: -len(variant[1])):
        if words_of(value) in rest:
            rest = rest.replace(words_of(value), " ", 1)
            shown.append((column, value))
    return shown
