"""The seed table: its checks and its presets."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from canon.corpus.frames import as_text, place
from canon.errors import InputError
from canon.io.conversion import type_name
from canon.names.words import fold
from canon.tagging.finders.cues import ORGANISATION_HEADS

RESERVED_COLUMNS = ("entity", "display_name", "mention_count")
MOST_COLUMNS = 24
MOST_WORDS_IN_A_CELL = 12

PRESETS = {
    "people": ("title", "first", "middle", "last", "suffix"),
    "organisations": ("name", "legal form"),
    "players": ("first", "last", "city", "team"),
    "chinese": ("surname", "given name", "title"),
}


def preset(name: str) -> pd.DataFrame:
    """A seed table with the columns of a preset and no rows."""
    if name not in PRESETS:
        raise InputError(f"There is no preset “{name}”. Choose one of: {', '.join(PRESETS)}.")
    return pd.DataFrame(columns=list(PRESETS[name]), dtype="str")


def are_organisations(names: pd.Series) -> bool:
    """Whether enough of a list's names end as only an organisation's does, in a word such as Ltd or Bank."""
    ends = [name.split()[-1] for name in as_text(names.iloc[:: len(names) // 500 + 1]) if name.strip()]
    marked = sum(fold(word) in ORGANISATION_HEADS or word.endswith(("公司", "集团", "银行")) for word in ends)
    return marked > len(ends) / 4


def default_seeds(mentions: pd.DataFrame) -> pd.DataFrame:
    """The columns for people, unless the mentions' types, or without types their words, say organisations."""
    types = {type_name(name) for name in as_text(mentions["type"]).unique()} - {""} if "type" in mentions else set()
    return preset(
        "organisations" if types == {"ORG"} or (not types and are_organisations(mentions["mention"])) else "people"
    )


@dataclass(frozen=True)
class Seeds:
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # trimmed text, "" for a blank cell; no row is wholly blank
    ids: tuple[str, ...]  # from an `entity` column, "" where there is none


def _split(seeds: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The value columns of the rows that are not blank, and those rows' ids."""
    names = [str(name).strip() for name in seeds.columns]
    text = [as_text(seeds.iloc[:, i]).str.strip() for i in range(len(names))]
    kept = [i for i, name in enumerate(names) if name.casefold() not in RESERVED_COLUMNS]
    values = pd.DataFrame({i: text[i] for i in kept}, index=seeds.index).set_axis([names[i] for i in kept], axis=1)
    blank = pd.Series("", index=seeds.index, dtype="str")
    ids = next((column for name, column in zip(names, text, strict=True) if name.casefold() == "entity"), blank)
    filled = (values != "").any(axis=1).to_numpy()
    return values[filled], ids[filled]


def seed_problems(seeds: pd.DataFrame) -> list[str]:
    """Everything that keeps a seed table from being used."""
    values, ids = _split(seeds)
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
    values, ids = _split(seeds)
    distinct: dict[tuple[str, ...], tuple[str, tuple[str, ...]]] = {}
    for id_, row in zip(ids, values.itertuples(index=False, name=None), strict=True):
        distinct.setdefault((id_, *map(fold, row)), (id_, row))
    return Seeds(
        tuple(values.columns), tuple(row for _, row in distinct.values()), tuple(id_ for id_, _ in distinct.values())
    )
