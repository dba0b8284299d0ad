"""A project's seed table. Rows have lasting ids, so that two tabs can edit it cell by cell."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import pandas as pd

from canon.corpus.frames import as_text
from canon.corpus.seeds import PRESETS, RESERVED_COLUMNS, preset, seed_problems
from canon.errors import CanonError, InputError
from canon.io.runs import kind_columns
from canon.workspace.decisions import Decisions
from canon.workspace.store import Edit, Store
from canon.workspace.wording import count

KEY = "seeds"
Row = dict[str, str]


@dataclass
class _Table:
    columns: list[str] = field(default_factory=lambda: list(PRESETS["people"]))
    rows: dict[str, Row] = field(default_factory=dict)  # Filled cells by column, and `entity` if the row has an id.


class SeedTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def columns(self) -> list[str]:
        return self._table().columns

    @property
    def are_untouched(self) -> bool:
        """Whether there are no rows, and only the columns that a new project has."""
        return self._table() == _Table()

    def grid(self) -> pd.DataFrame:
        """The cells, indexed by row id, for editing and `save_grid`."""
        table = self._table()
        return _frame(table, table.columns)

    def frame(self) -> pd.DataFrame:
        """The table as a run takes it. Rows count from 1."""
        table = self._table()
        has_ids = any("entity" in row for row in table.rows.values())
        frame = _frame(table, ["entity"] * has_ids + table.columns)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))

    def problems(self) -> list[str]:
        return seed_problems(self.frame())

    def replace(self, seeds: pd.DataFrame, description: str = "Replaced the seeds") -> None:
        """Take the columns and rows of another table."""
        columns, rows = _parse(seeds)
        with self._editing(description) as (table, _):
            table.columns, table.rows = columns, {uuid.uuid4().hex: row for row in rows}

    def use_preset(self, name: str) -> None:
        """Take a preset's columns. Columns that hold something stay."""
        wanted = list(preset(name).columns)
        with self._editing(f"Chose the columns for {name}") as (table, _):
            filled = {column for row in table.rows.values() for column in row}
            known = {column.casefold(): column for column in table.columns}
            wanted = [known.get(column, column) for column in wanted]
            table.columns = wanted + [c for c in table.columns if c in filled and c not in wanted]

    def add_rows(self, seeds: pd.DataFrame) -> None:
        """Append rows, and any columns that are new. A row with a known `entity` id replaces that seed."""
        columns, rows = _parse(seeds)
        with self._editing("") as (table, edit):
            before = dict(table.rows)
            known = {column.casefold(): column for column in table.columns}
            table.columns += [column for column in columns if column.casefold() not in known]
            by_entity = {row["entity"]: id_ for id_, row in table.rows.items() if "entity" in row}
            for given in rows:
                row = {known.get(column.casefold(), column): cell for column, cell in given.items()}
                if row not in table.rows.values():
                    table.rows[by_entity.get(row.get("entity", ""), uuid.uuid4().hex)] = row
            added = sum(before.get(id_) != row for id_, row in table.rows.items())
            edit.description = f"Added {count(added, 'seed')}"

    def put(self, entity: str, cells: Mapping[str, str], earlier: Mapping[str, str]) -> None:
        """Make this the entity's seed, in place of the one with its id or with the `earlier` cells, if there is one."""
        with self._editing("") as (table, edit):
            new, old = ({c: row[c] for c in table.columns if row.get(c)} for row in (cells, earlier))
            if not new:
                raise InputError("This row has no filled cell, so it cannot be a seed. Fix one of its cells first.")
            same = (id_ for id_, row in table.rows.items() if row.get("entity") == entity or row == old)
            table.rows[next(same, uuid.uuid4().hex)] = {**new, "entity": entity}
            edit.description = f"Made “{' '.join(new.values())}” a seed"

    def save_grid(self, before: pd.DataFrame, after: pd.DataFrame) -> None:
        """Save what differs between two states of a `grid`, and leave other tabs' edits as they are."""
        old, new = _rows(before), _rows(after)
        with self._editing("Edited the seeds") as (table, edit):
            notes = []
            for id_ in old | new:
                was, now = old.get(id_, {}), new.get(id_, {})
                cells = {column: now.get(column, "") for column in was | now if was.get(column) != now.get(column)}
                if not cells:
                    continue
                row = table.rows.get(id_, was)
                _refuse_clashes(table.columns, row, was, cells)
                table.rows[id_] = {column: cell for column, cell in (row | cells).items() if cell}
                if not table.rows[id_].keys() - {"entity"}:
                    del table.rows[id_]
                verb = "Removed" if not now else "Edited" if was else "Added"
                notes.append(f"{verb} the seed “{' '.join((now or was).values())}”")
            table.rows = _in_order(table.rows, list(new))
            edit.description = notes[0] if len(notes) == 1 else f"Edited {count(len(notes), 'seed')}"

    def is_shown_by(self, grid: pd.DataFrame) -> bool:
        """Whether a grid holds just what is saved, blank rows aside."""
        saved = self.grid()
        return list(grid.columns) == list(saved.columns) and _rows(saved) == {i: r for i, r in _rows(grid).items() if r}

    def add_column(self, name: str) -> None:
        with self._editing(f"Added the column “{name.strip()}”") as (table, _):
            table.columns = _checked([*table.columns, name.strip()])

    def rename_column(self, old: str, new: str) -> None:
        new = new.strip()
        with self._editing(f"Renamed the column “{old}” to “{new}”") as (table, edit):
            _require(table.columns, old)
            table.columns = _checked([new if column == old else column for column in table.columns])
            table.rows = {i: {new if c == old else c: v for c, v in row.items()} for i, row in table.rows.items()}
            Decisions(self._store).follow_renamed_column(edit, old, new)

    def remove_column(self, name: str) -> None:
        with self._editing(f"Removed the column “{name}”") as (table, _):
            _require(table.columns, name)
            if len(table.columns) == 1:
                raise InputError("The table needs at least one column. Add another before you remove this one.")
            table.columns.remove(name)
            rows = {i: {c: cell for c, cell in row.items() if c != name} for i, row in table.rows.items()}
            table.rows = {id_: row for id_, row in rows.items() if row.keys() - {"entity"}}

    def _table(self) -> _Table:
        return _Table(**self._store.get(KEY, {}))

    @contextmanager
    def _editing(self, description: str) -> Iterator[tuple[_Table, Edit]]:
        with self._store.edit(description) as edit:
            table = self._table()
            before = asdict(table)
            yield table, edit
            if asdict(table) != before:
                edit.set(KEY, asdict(table))


def _frame(table: _Table, columns: list[str]) -> pd.DataFrame:
    cells = [[row.get(column, "") for column in columns] for row in table.rows.values()]
    return pd.DataFrame(cells, index=list(table.rows), columns=columns, dtype="str")


def _in_order(rows: dict[str, Row], order: list[str]) -> dict[str, Row]:
    """The rows as the grid has them, where a blank line may have been filled above others. Other tabs' rows follow."""
    return {id_: rows[id_] for id_ in order if id_ in rows} | rows


def _rows(frame: pd.DataFrame) -> dict[str, Row]:
    cells = {str(column): as_text(values).str.strip().tolist() for column, values in frame.items()}
    return {
        str(id_): {column: values[at] for column, values in cells.items() if values[at]}
        for at, id_ in enumerate(frame.index)
    }


def _parse(seeds: pd.DataFrame) -> tuple[list[str], list[Row]]:
    if problems := seed_problems(seeds):
        raise InputError(problems)
    names = [str(name).strip() for name in seeds.columns]
    seeds = seeds.set_axis([name.casefold() if name.casefold() in RESERVED_COLUMNS else name for name in names], axis=1)
    columns = [name for name in seeds.columns if name not in (*RESERVED_COLUMNS, *kind_columns(seeds.columns))]
    rows = _rows(seeds[[name for name in seeds.columns if name in ("entity", *columns)]].reset_index(drop=True))
    return columns, [row for row in rows.values() if row.keys() - {"entity"}]


def _checked(columns: list[str]) -> list[str]:
    if reserved := [column for column in columns if column.casefold() in RESERVED_COLUMNS]:
        raise InputError(f"Canon adds a column called “{reserved[0]}” to its results. Choose another name.")
    if problems := seed_problems(pd.DataFrame(columns=columns)):
        raise InputError(problems)
    return columns


def _require(columns: list[str], column: str) -> None:
    if column not in columns:
        raise CanonError(f"The seeds have no column “{column}”. It may have been renamed or removed in another tab.")


def _refuse_clashes(columns: list[str], saved: Row, seen: Row, cells: Mapping[str, str]) -> None:
    for column, cell in cells.items():
        if cell:
            _require(columns, column)
        if saved.get(column, "") not in (seen.get(column, ""), cell):
            raise CanonError(
                f"Another tab changed this “{column}” cell to “{saved.get(column, '')}”, so “{cell}” was not saved. "
                "Type it again to replace that."
            )
