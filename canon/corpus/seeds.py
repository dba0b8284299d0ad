"""The seed table: its checks and its presets."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from canon.corpus.frames import as_text, place
from canon.errors import InputError
from canon.io.annotations.conversion import type_name
from canon.io.exports.kinds import USUAL_COLUMNS
from canon.io.mention_tables import RESULT_COLUMNS
from canon.io.runs import kind_columns
from canon.names.parsed import Kind, kind_of
from canon.names.parsing import Parser
from canon.names.words import fold

RESERVED_COLUMNS = RESULT_COLUMNS
"""A result adds these, so no column of cells may have their headings."""
MOST_COLUMNS = 24
MOST_WORDS_IN_A_CELL = 12

PRESETS = {
    **USUAL_COLUMNS,
    "players": ("first", "last", "city", "team"),
    "chinese": ("surname", "given name", "title"),
}
DEFAULT_COLUMNS = {
    Kind.PER: PRESETS["people"],
    Kind.ORG: PRESETS["organisations"],
    Kind.LOC: PRESETS["places"],
    Kind.OTHER: ("other name",),
}
_SAMPLE = 500


def preset(name: str) -> pd.DataFrame:
    """A seed table with the columns of a preset and no rows."""
    if name not in PRESETS:
        raise InputError(f"There is no preset “{name}”. Choose one of: {', '.join(PRESETS)}.")
    return pd.DataFrame(columns=list(PRESETS[name]), dtype="str")


def usual_kind(names: pd.Series) -> Kind:
    """The commonest kind in a list of names, judged by their words. People count double, as their columns go first."""
    sample = [name for name in as_text(names.iloc[:: len(names) // _SAMPLE + 1]) if name.strip()]
    unknown = np.full(len(sample), -1)
    counts = np.bincount(Parser.fit(sample, unknown).parse(sample, unknown).kind, minlength=1)
    counts[Kind.PER] *= 2
    return Kind(int(counts.argmax()))


def are_organisations(names: pd.Series) -> bool:
    return usual_kind(names) == Kind.ORG


def default_seeds(mentions: pd.DataFrame) -> pd.DataFrame:
    """The columns for people if there are any, or else for organisations or places. With no types, words decide."""
    types = as_text(mentions["type"]).unique() if "type" in mentions else []
    kinds = {kind_of(type_name(name)) for name in types} - {-1}
    kind = Kind(min(kinds)) if kinds else usual_kind(mentions["mention"])
    return pd.DataFrame(columns=["name"] if kind == Kind.OTHER else list(DEFAULT_COLUMNS[kind]), dtype="str")


@dataclass(frozen=True)
class Seeds:
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # trimmed text, "" for a blank cell; no row is wholly blank
    ids: tuple[str, ...]  # from an `entity` column, "" where there is none
    types: tuple[str, ...] = ()  # from a `type` column of PER, ORG and LOC, if there is one; "" where it is blank
    given: bool = True  # False if the user gave no table, and the columns are the default ones


def _holds_types(name: str, cells: pd.Series) -> bool:
    """A column called "type" may also be one of the user's own."""
    kinds = {kind_of(type_name(cell)) for cell in cells.unique()} if name.casefold() == "type" else {Kind.OTHER}
    return Kind.OTHER not in kinds and kinds - {-1} != set()


def split_seeds(seeds: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The value columns of the rows that are not blank, and those rows' ids and types."""
    names = [str(name).strip() for name in seeds.columns]
    text = [as_text(seeds.iloc[:, i]).str.strip() for i in range(len(names))]
    typed = [i for i, name in enumerate(names) if _holds_types(name, text[i])]
    reserved = *RESERVED_COLUMNS, *kind_columns(names)
    kept = [i for i, name in enumerate(names) if name.casefold() not in reserved and i not in typed]
    values = pd.DataFrame({i: text[i] for i in kept}, index=seeds.index).set_axis([names[i] for i in kept], axis=1)
    blank = pd.Series("", index=seeds.index, dtype="str")
    ids = next((column for name, column in zip(names, text, strict=True) if name.casefold() == "entity"), blank)
    filled = (values != "").any(axis=1).to_numpy()
    return values[filled], ids[filled], (text[typed[0]].map(type_name) if typed else blank)[filled]


def seed_problems(seeds: pd.DataFrame) -> list[str]:
    """Everything that keeps a seed table from being used."""
    values, ids, _ = split_seeds(seeds)
    where = place(seeds, "the seed table")
    names = list(values.columns)
    problems = []
    if not names:
        problems.append(f"{where} has no columns. Give it a header such as: first,last,title")
    if len(names) > MOST_COLUMNS:
        problems.append(f"{where} has {len(names)} columns, and the limit is {MOST_COLUMNS}. Keep the parts of names.")
    if "" in names:
        problems.append(f"{where} has a column with no name. Name it in the header.")
    problems += [
        f"{where} has {count} columns called “{name}”. Rename all but one."
        for name, count in Counter(name.casefold() for name in names if name).items()
        if count > 1
    ]
    if "mention" in (name.casefold() for name in names) and len(names) > 1:
        problems.append(f"{where} has a “mention” column, so it looks like the mentions. Seeds have a row per entity.")
    if problems:
        return problems
    for label, *cells in values.itertuples(name=None):
        for name, cell in zip(names, cells, strict=True):
            if len(cell.split()) > MOST_WORDS_IN_A_CELL:
                problems.append(f"{where}, row {label}: the “{name}” cell is a long text. Keep one part of a name.")
        if not any(map(fold, cells)):
            problems.append(f"{where}, row {label}: no cell holds a word. Type a name or remove the row.")
    repeated = ids[(ids != "") & ids.duplicated()]
    problems += [f"{where}, row {label}: the id “{id_}” is used twice. Change one." for label, id_ in repeated.items()]
    return problems


def read_seed_table(seeds: pd.DataFrame) -> Seeds:
    """Read a checked seed table. A row typed twice counts once, unless its id tells it apart."""
    values, ids, types = split_seeds(seeds)
    distinct: dict[tuple[str, ...], tuple[tuple[str, ...], str, str]] = {}
    for row, id_, type_ in zip(values.itertuples(index=False, name=None), ids, types, strict=True):
        distinct.setdefault((id_, type_, *map(fold, row)), (row, id_, type_))
    rows, own_ids, own_types = zip(*distinct.values(), strict=True) if distinct else ((), (), ())
    return Seeds(tuple(values.columns), rows, own_ids, own_types if any(own_types) else ())
