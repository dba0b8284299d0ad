"""The part that each column of a user's table plays: the name, one of Canon's own columns, or something else."""

import re
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from canon.errors import InputError
from canon.hanzi import HAN
from canon.io.annotations.conversion import is_entity_type
from canon.io.headers import MENTION_COLUMNS, NAME_HEADINGS, NAME_PARTS, find_column, header_key, names_a_role

KNOWN_COLUMNS = (*MENTION_COLUMNS, "gold_entity")
ADDED_COLUMNS = ("entity", "display_name", "probability")  # what a result adds to each row
SOURCE_COLUMN = "source_table"  # the file or sheet of each row, where several are read together
SAMPLED_ROWS = 500
FITTING_SHARE = 0.8


def listed(columns: Iterable[str]) -> str:
    return ", ".join(column[:40] for column in list(columns)[:30])


def require_column(frame: pd.DataFrame, *names: str) -> str:
    """The first of these columns that the table has. A number that is no heading counts columns from 1."""
    found = find_column(frame.columns, *names, f"input_{names[0]}")
    if found is None and names[0].isdecimal() and 0 < int(names[0]) <= len(frame.columns):
        found = frame.columns[int(names[0]) - 1]
    if found is None:
        raise InputError(
            f"{frame.attrs.get('source', 'The table')} has no column called {names[0]}. "
            f"Its columns are: {listed(frame.columns)}. Rename one, or name it."
        )
    return found


def check_usable(frame: pd.DataFrame, columns: Iterable[str]) -> None:
    """Refuse columns that are needed, if their heading is repeated or they hold a formula without its value."""
    name, headings = frame.attrs["source"], frame.attrs.get("headings", {})
    problems = []
    for column in columns:
        if column in headings.values():
            problems.append(f"{name} has more than one column called {column!r}. Rename one.")
        if row := frame.attrs.get("formulas", {}).get(column):
            problems.append(
                f"{name}, row {row}: {column} holds a formula whose value was never stored. "
                "Open the workbook in a spreadsheet program and save it."
            )
    if problems:
        raise InputError(problems)


def known_column(frame: pd.DataFrame, name: str) -> str | None:
    """The column that is headed `name` in any spelling."""
    matches = [column for column in frame.columns if header_key(column) == header_key(name)]
    if len(matches) > 1 and name not in matches:
        raise InputError(f"{frame.attrs['source']}: {' and '.join(matches)} could both be {name}. Rename one.")
    return find_column(matches, name)


def rename_known(frame: pd.DataFrame, known: tuple[str, ...]) -> pd.DataFrame:
    return frame.rename(columns={column: name for name in known if (column := known_column(frame, name))})


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: len(frame) // SAMPLED_ROWS + 1]


def name_readings(table: pd.DataFrame, *, roles: bool = True) -> list[list[str]]:
    """The ways to read the names that the headings suggest, each as a list of columns. Several are a doubt.

    With `roles`, a heading such as "Donor" counts if there is no plainer one.
    """
    if mention := known_column(table, "mention"):
        return [[mention]]
    whole = find_column(table.columns, *NAME_HEADINGS)
    if parts := _name_parts(table, whole):
        return [parts]
    by_role = [[column] for column in table.columns if roles and names_a_role(column) and _holds_words(table[column])]
    # "Contact name" says more than "Contact" does.
    by_role = [[column] for (column,) in by_role if "name" in header_key(column)] or by_role
    if whole and header_key(whole) not in ("name", "names", "fullname", "姓名"):
        # In a table of donors and their companies, either column may be the one that is wanted.
        return [[whole], *(reading for reading in by_role if not find_column(reading, *NAME_HEADINGS))]
    return [[whole]] if whole else by_role


def _holds_words(column: pd.Series) -> bool:
    """Whether a column holds words, and not ids, addresses or yes and no."""
    cells = [cell.strip() for cell in _sample(column) if cell.strip()]
    wordy = [
        re.search(r"[^\W\d]", cell) and not re.search(r"@|^\S*\d\S*$|^(?i:y|n|yes|no|true|false)$", cell)
        for cell in cells
    ]
    return 2 * sum(map(bool, wordy)) >= len(cells)


def _name_parts(table: pd.DataFrame, whole: str | None) -> list[str]:
    """The columns that hold the parts of one name, in the order in which a name is written."""
    # "Donor first name" and "Spouse first name" belong to two owners, and "First name" to the owner "".
    owners: dict[str, dict[str, str]] = {}
    for column in table.columns:
        key = header_key(column)
        for part, headings in NAME_PARTS.items():
            if match := re.fullmatch(f"(.*?)(?:{'|'.join(headings)})s?", key):
                owners.setdefault(match[1], {}).setdefault(part, column)
    plain = owners.get("", {})
    if (
        whole
        and header_key(whole) in ("name", "nom", "nombre", "nome", "naam")
        and len(plain.keys() & {"given", "family"}) == 1
    ):
        # Beside "Surname", "Name" is the given name, and beside "Vorname" it is the surname, unless it holds both.
        present, absent = ("given", "family") if "given" in plain else ("family", "given")
        if not _repeats(table[plain[present]], table[whole], share=0.5):
            plain[absent] = whole
    for owner in sorted(owners, key=len):
        parts = owners[owner]
        if {"given", "family"} <= parts.keys() and _holds_words(table[parts["family"]]):
            is_spelt_out = (
                whole
                and whole not in parts.values()
                and (owner or _repeats(table[parts["family"]], table[whole], share=0.5))
            )
            if is_spelt_out and header_key(whole or "") not in ("company", "organisation", "organization"):
                return []
            order = ["family", "given"] if parts["family"].endswith("姓") else list(NAME_PARTS)
            return [parts[part] for part in order if part in parts]
    return []


def joined_names(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """One name from its parts. Parts in Chinese characters need no space between them."""
    if len(columns) == 1:
        return table[columns[0]]
    names = table[columns[0]].str.strip()
    for column in columns[1:]:
        names = (names + " " + table[column].str.strip()).str.strip()
    return names.str.replace(f"^([{HAN}]+) ([{HAN}]+)$", r"\1\2", regex=True)


def own_roles(table: pd.DataFrame, names: Sequence[str]) -> dict[str, str]:
    """For each of Canon's optional columns, the table's column of that heading, if its values fit the meaning."""
    found = {role: known_column(table, role) for role in KNOWN_COLUMNS if role != "mention"}
    roles = {role: column for role, column in found.items() if column and column not in names}
    sample = _sample(table)
    has_offsets = _are_offsets(sample, roles, joined_names(sample, names))
    unfit = set() if has_offsets else {"start", "end"}
    if "type" in roles and not (has_offsets or are_entity_types(table[roles["type"]])):
        unfit.add("type")
    if "doc_id" not in roles and header_key(names[0]) != "mention":
        unfit |= {"left", "right"}
    return {role: column for role, column in roles.items() if role not in unfit}


def are_entity_types(column: pd.Series) -> bool:
    """Whether nearly all filled cells are types such as PER, Company or LOC, and not the user's own categories."""
    counts = {str(label): count for label, count in column.value_counts().items() if str(label).strip()}
    return sum(count for label, count in counts.items() if is_entity_type(label)) >= FITTING_SHARE * sum(
        counts.values()
    )


def _are_offsets(sample: pd.DataFrame, roles: dict[str, str], names: pd.Series) -> bool:
    """Offsets are whole numbers that either come with document ids, or lie a name's length apart."""
    cells = sample[[roles[role] for role in ("start", "end") if role in roles]].apply(lambda column: column.str.strip())
    given = (cells != "").all(axis="columns")
    numbers = cells[given].apply(pd.to_numeric, errors="coerce")
    if cells.columns.empty or (numbers % 1 == 0).all(axis="columns").sum() < FITTING_SHARE * given.sum():
        return False
    if "doc_id" in roles:
        return True
    if len(cells.columns) < 2 or not given.any():
        return False
    lengths = numbers[roles["end"]] - numbers[roles["start"]]
    return bool((lengths == names[given].str.len()).mean() >= FITTING_SHARE)


def _repeats(part: pd.Series, whole: pd.Series, share: float = 1.0) -> bool:
    """Whether the filled cells of one column only repeat words of another."""

    def words(cell: object) -> list[str]:
        return re.findall(rf"[{HAN}]|[^\W{HAN}]+", cell.casefold()) if isinstance(cell, str) else []

    rows = part.notna().to_numpy() & (part.astype("str") != "").to_numpy()
    pairs = zip(map(words, _sample(part[rows])), map(words, _sample(whole[rows])), strict=True)
    repeated = [set(some) <= set(others) for some, others in pairs if some]
    return bool(repeated) and sum(repeated) >= share * len(repeated)


def name_columns(mentions: pd.DataFrame) -> list[str]:
    """The user's columns that only repeat words of `mention`, as those do from which it was made."""
    has_name = (mentions["mention"].astype("str") != "").to_numpy()  # A row of totals has none.
    named = mentions if has_name.all() else mentions[has_name]
    return [column for column in _users_columns(named.columns) if _repeats(named[column], named["mention"])]


def other_columns(mentions: pd.DataFrame) -> list[str]:
    """The columns of a mention table that are neither Canon's own nor a part of the name."""
    names = name_columns(mentions)
    return [column for column in _users_columns(mentions.columns) if column not in names]


def _users_columns(columns: Collection[str]) -> list[str]:
    own = {*KNOWN_COLUMNS, SOURCE_COLUMN, "page", "name_probability"}
    return [name for name in columns if name not in own and re.sub("^(input_)+", "", str(name)) not in ADDED_COLUMNS]
