"""The one place that names rows. A row's name is its fullest common spelling, brought in line with its cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, lookup, pair_keys
from canon.corpus.frames import as_arrow
from canon.names import lexicon
from canon.names.conventions import title_words
from canon.names.display import display_names
from canon.names.parsed import Kind, Role, kind_of
from canon.names.parsing import Parser
from canon.names.words import ANY_HAN, fold, is_han
from canon.results.cells import Cell, distributions, likely_value, seeded_cells, shown_values
from canon.results.frames import likeliest_values
from canon.results.state import LIKELY, TableState

FEWEST_FULL_NAMES, COMMON_FOR_PEOPLE, COMMON_FOR_OTHERS = 2, 0.005, 0.05
"""Full names are common in a row if it has so many, and they are this share of its mentions."""
FULL_NAME_BONUS, CONTRADICTION_PENALTY, OTHER_VALUE_PENALTY = 30.0, 3.0, 60.0
"""In log odds. The bonus puts a common full name before any lone word. By the last, things follow their cells."""

Column = TypeVar("Column", int, str)

_NAME_PARTS = "given", "middle", "family", "suffix"
_WORDS_OF_THINGS = Role.WORD, Role.GENERIC, Role.NUMBER
_ACCENT = r"[\x{c0}-\x{24f}\x{300}-\x{36f}\x{1e00}-\x{1eff}]"
_POSSESSIVE = r"\s?['’][sS]\s*$"
_WORD_BREAKS = re.compile(r"[\s,]+|['’]s\b")


def name_rows(state: TableState, inputs: pd.DataFrame, rows: Ints | Sequence[int]) -> TableState:
    """The same state with these rows named anew."""
    wanted, names = state.mask(rows), state.rows["name"].array.copy()
    if len(held := np.flatnonzero(wanted[state.row])):
        named, texts = _best_spellings(state, held, as_arrow(inputs["mention"].iloc[held]))
        names[named] = texts
    seeds = state.seed_cells[wanted[state.seed_cells.index]]
    for row, name, seed_name in zip(seeds.index, names[seeds.index].tolist(), _seed_names(seeds), strict=True):
        if not state.row_size[row] or len(words_of(name).split()) < 2 <= len(words_of(seed_name).split()):
            names[row] = seed_name
    return replace(state, rows=state.rows.assign(name=names))


def _fitness(spellings: pa.Array, kinds: Ints) -> tuple[Floats, Flags, Flags]:
    """How good a name each spelling makes, in log odds; whether it is a full name; and whether it is a person's.

    A good name is whole, in mixed case, accented and not inverted. A title spoils a full name and improves a lone one.
    Any other word that is no part of the name spoils both.
    """
    parsed = Parser().parse(spellings.to_pylist(), kinds)
    owner, is_person = parsed.tokens.owners, parsed.kind == Kind.PER

    def count(*roles: Role, weight: Floats | float = 1.0) -> Floats:
        return np.bincount(owner, np.isin(parsed.role, roles) * weight, parsed.size).astype(np.float64)

    def matches(pattern: str) -> Floats:
        return pc.match_substring_regex(spellings, pattern).to_numpy(zero_copy_only=False).astype(np.float64)

    letters = np.array([len(word) == 1 and not is_han(word) for word in parsed.words], np.bool_)
    is_initial = letters[parsed.tokens.values]
    is_joined = np.array([form.endswith("-") for form in parsed.forms], np.bool_)[parsed.form]
    # Two given names, or two surnames, are not yet a full name.
    parts = [np.minimum(count(role, weight=1 - is_initial / 2), 1) for role in (Role.GIVEN, Role.FAMILY, Role.LONE)]
    fullness = np.minimum(np.where(is_person, sum(parts), count(*_WORDS_OF_THINGS, weight=1.0 - is_joined)), 2)
    is_full, titles = fullness > 1, count(Role.SALUTATION, Role.OFFICE)
    flaws = 3 * (titles * is_full + count(Role.NICKNAME, Role.ASIDE) + matches(rf'[,"“(/]|{_POSSESSIVE}'))
    in_one_case = pc.or_(pc.utf8_is_upper(spellings), pc.utf8_is_lower(spellings)).to_numpy(zero_copy_only=False)
    fitness = (
        np.where(is_person, 6, 3) * fullness
        + np.minimum(titles, 1) * ~is_full
        - np.minimum(flaws, 4 + flaws / 30)
        - 4 * in_one_case
        + 1.5 * matches(_ACCENT)
    )
    return fitness, is_full, is_person


def _best_spellings(state: TableState, held: Ints, mentions: pa.Array) -> tuple[Ints, Any]:
    """The rows of the `held` mentions, and a pandas array with a name for each. `mentions` has their text."""
    # A candidate is one spelling in one row.
    encoded = mentions.dictionary_encode()
    candidate, keys = pd.factorize(pair_keys(state.row[held], encoded.indices.to_numpy()))
    row, texts, uses = keys >> 32, encoded.dictionary.take(keys & 0xFFFFFFFF), np.bincount(candidate)
    group = state.group[first_by(candidate, len(keys), held)]
    kinds = np.array([kind_of(kind) for kind in (*state.kinds, "")], np.int8)[state.row_kind[row]]
    texts = display_names(texts, kinds)

    # Spellings that are now alike count together.
    alike = pd.factorize(pair_keys(row, texts.dictionary_encode().indices.to_numpy()))[0]
    score = np.log(np.bincount(alike, uses)[alike])
    if len(rivals := np.flatnonzero(np.bincount(row)[row] > 1)):
        fitness, is_full, is_person = _fitness(texts.take(rivals), kinds[rivals])
        full_uses = np.bincount(row[rivals], uses[rivals] * is_full)[row[rivals]]
        least = np.where(is_person, COMMON_FOR_PEOPLE, COMMON_FOR_OTHERS) * state.row_size[row[rivals]]
        score[rivals] += fitness + FULL_NAME_BONUS * (is_full & (full_uses >= np.maximum(least, FEWEST_FULL_NAMES)))
    differing = _differing_parts(state, row, group)
    score -= OTHER_VALUE_PENALTY * (kinds > Kind.PER) * (np.bincount(differing[0], minlength=len(keys)) > 0)
    clashing, shown, meant = _contradictions(*differing, texts)
    score -= CONTRADICTION_PENALTY * np.bincount(clashing, minlength=len(keys))
    best = best_by(row, score, len(state.rows))
    named = np.flatnonzero(best >= 0)

    chosen = pc.replace_substring_regex(texts.take(best[named]), _POSSESSIVE, "")
    names = pd.array(pc.replace_substring_regex(pc.utf8_trim_whitespace(chosen), r"\s+", " "), dtype="str")
    place, mended = lookup(first_by(best[named], len(keys)), clashing).tolist(), dict[int, str]()
    for at, wrong, right in zip(place, shown, meant, strict=True):
        if at >= 0:
            mended[at] = _replaced(mended.get(at, names[at]), wrong, right)
    if mended:
        names[list(mended)] = list(mended.values())
    return named, names


def _differing_parts(state: TableState, row: Ints, group: Ints) -> tuple[Ints, pd.Index, pd.Index]:
    """The candidates that show a value other than their cell's, with that value and the cell's."""
    part_group = state.parts["group"].to_numpy()
    needed = np.flatnonzero((np.bincount(group, minlength=len(state.kind)) > 0)[part_group])
    parts = Ragged.from_pairs(part_group[needed], needed, len(state.kind)).take(group)
    column, value = (state.parts[name].to_numpy()[parts.values] for name in ("column", "value"))
    cell = likeliest_values(state.cells, len(state.rows), len(state.columns), LIKELY)[row[parts.owners], column]
    differs = (cell >= 0) & (cell != value)
    return parts.owners[differs], state.values[value[differs]], state.values[cell[differs]]


def _contradictions(
    candidate: Ints, shown: pd.Index, meant: pd.Index, texts: pa.Array
) -> tuple[Ints, list[str], list[str]]:
    """Those of the differing parts that are spelt out in their candidate, and are no other form of the cell's value."""

    def lowered(array: pd.Index) -> np.ndarray:
        return array.str.lower().to_numpy(np.dtypes.StringDType())

    word, spelt = lowered(shown), lowered(pd.Index(texts.take(candidate).to_pandas(), dtype="str"))
    clashes = (np.strings.find(spelt, word) >= 0) & (np.strings.find(lowered(meant), word) < 0)
    clashes[clashes] = list(map(_differ, shown[clashes].tolist(), meant[clashes].tolist()))
    return candidate[clashes], shown[clashes].tolist(), meant[clashes].tolist()


@lru_cache(maxsize=50_000)
def _differ(shown: str, meant: str) -> bool:
    """Whether a value in a name contradicts the cell's. A title, a nickname or the name behind an initial does not."""
    one, other = fold(shown), fold(meant)
    if not title_words().isdisjoint(words_of(shown).split()) or one == other:
        return False
    is_short = lexicon.is_short_for(one, other) or lexicon.is_short_for(other, one)
    return not (is_short or (len(other) == 1 and one.startswith(other)))


def _seed_names(seeds: pd.DataFrame) -> list[str]:
    """What seeds are called if no mention has more than one word: their cells of names, or else all their cells."""
    is_name = [lexicon.column_hint(column) in _NAME_PARTS for column in seeds.columns]
    names = []
    for cells in seeds.to_numpy().tolist():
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


def lasting_names(state: TableState, inputs: pd.DataFrame, names: Mapping[int, str]) -> dict[int, str]:
    """Those of the names that merges chose whose words the rows' mentions still show."""
    held = np.flatnonzero(state.mask(list(names))[state.row]) if names else np.empty(0, np.int64)
    spellings = pd.DataFrame({"row": state.row[held], "text": inputs["mention"].array[held]}).drop_duplicates()
    words = defaultdict(set)
    for row, text in zip(spellings["row"].tolist(), spellings["text"].tolist(), strict=True):
        words[row].update(words_of(str(text)).split())
    return {row: name for row, name in names.items() if words[row].issuperset(words_of(name).split())}


def cells_of_names(state: TableState, names: Mapping[int, str]) -> dict[Cell, str]:
    """The cells that would contradict these rows' names, with the values that the names show."""
    if not names:
        return {}
    wanted, seeded = state.mask(list(names)), seeded_cells(state)
    cells, found = distributions(state, wanted), {}
    for (row, column), values in shown_values(state, wanted).items():
        name, meant = words_of(names[row]), likely_value(cells.get((row, column), {}))
        others = words_of(" ".join(likely_value(cells.get((row, c), {})) for c in range(len(state.columns))))
        in_name = [value for value in values if words_of(value) in name and words_of(value) not in others]
        if in_name and words_of(meant) not in name and (row, column) not in seeded and _differ(in_name[0], meant):
            found[row, column] = in_name[0]
    return found


def decided_names(state: TableState, preferred: Mapping[int, str]) -> dict[int, str]:
    """The names of the rows that have a `preferred` name or fixed cells, where they differ from those in `state`."""
    names = dict(preferred)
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
    spaced = ANY_HAN.sub(r" \g<0> ", text)
    return f" {' '.join(filter(None, map(fold, _WORD_BREAKS.split(spaced))))} "


def shown_by(spelling: str, variants: Iterable[tuple[Column, str]]) -> list[tuple[Column, str]]:
    """Those of a row's variants, as column and value, that a spelling shows. Each of its words counts once."""
    rest, shown = words_of(spelling), []
    for column, value in sorted(variants, key=lambda variant: -len(variant[1])):
        if words_of(value) in rest:
            rest = rest.replace(words_of(value), " ", 1)
            shown.append((column, value))
    return shown
