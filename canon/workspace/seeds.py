"""A project's seed tables. Rows have lasting ids, so that two tabs can edit them cell by cell."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict

import pandas as pd

from canon.corpus.seeds import RESERVED_COLUMNS, preset, seed_problems
from canon.errors import CanonError, InputError
from canon.io.exports.kinds import KIND_TYPES
from canon.names.lexicon import column_hint
from canon.roles.affiliations.sorts import holds_organisations
from canon.workspace.decisions import Decisions
from canon.workspace.storage.seed_storage import Row, Table, parse_seeds, rows_of
from canon.workspace.storage.store import Edit, Store
from canon.workspace.wording import count

KEY = "seeds"
ROLE_COLUMNS = ("role", "organisation")
"""A run fills these from what documents say about each person, without seeds."""


class SeedTable:
    """The main table, or with a `kind` that of a further kind. Only `frame` and `problems` cover them all."""

    def __init__(self, store: Store, kind: str | None = None) -> None:
        self._store, self._kind = store, kind

    def by_kind(self) -> dict[str, "SeedTable"]:
        """The main table and then those of the other kinds, each under a name such as "people"."""
        main = self._main()
        tables = {(own := main.kind): SeedTable(self._store)}
        for kind in KIND_TYPES:
            if kind not in main.kinds_held or main.part(kind).rows:
                tables[f"more {kind}" if kind == own else kind] = SeedTable(self._store, kind)
        return tables

    @property
    def is_main(self) -> bool:
        return self._kind is None

    @property
    def columns(self) -> list[str]:
        return self._table().columns

    @property
    def are_untouched(self) -> bool:
        """Whether there are no rows, and only the columns that a new project has."""
        table = self._table()
        return not table.rows and table.columns == Table().part(self._kind).columns

    def grid(self) -> pd.DataFrame:
        """The cells, indexed by row id, for editing and `save_grid`."""
        return self._table().frame(with_ids=False)

    def frame(self) -> pd.DataFrame:
        """All the seeds as a run takes them. Rows count from 1."""
        frame = self._main().stacked()
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))

    def problems(self) -> list[str]:
        main = self._main()
        typed = [table for table in main.others.values() if table.rows]
        if typed and any(column.casefold() == "type" for table in (main, *typed) for column in table.columns):
            return ["With seeds of several kinds, Canon needs the name “type” for itself. Rename that column."]
        return seed_problems(self.frame())

    def replace(
        self, seeds: pd.DataFrame, description: str = "Replaced the seeds", *, keep_other_kinds: bool = False
    ) -> None:
        """Take the columns and rows of another table. A `type` column sends each row to the table of its kind."""
        parts = parse_seeds(seeds)
        with self._editing_all(description) as (main, _):
            if not keep_other_kinds:
                main.others = {}
            is_new_main = self.is_main and None not in parts and not (keep_other_kinds and main.rows)
            own = next(iter(parts)) if is_new_main else main.kind
            for kind, (columns, rows) in parts.items():
                table = main.part(self._kind if kind is None else None if kind == own else kind)
                table.columns, table.rows = columns, {uuid.uuid4().hex: row for row in rows}
                table.stated_kind = ""
                if table is main and kind and kind != main.kind:
                    main.stated_kind = kind

    def use_preset(self, name: str) -> None:
        """Take a preset's columns. Columns that hold something stay, and so do the `ROLE_COLUMNS`."""
        wanted = list(preset(name).columns)
        with self._editing(f"Chose the columns for {name}") as (table, _):
            kept = {column for row in table.rows.values() for column in row} | set(ROLE_COLUMNS)
            known = {column.casefold(): column for column in table.columns}
            wanted = [known.get(column, column) for column in wanted]
            table.columns = wanted + [c for c in table.columns if c in kept and c not in wanted]
            table.stated_kind = table.stated_kind if table.rows else ""

    def add_rows(self, seeds: pd.DataFrame) -> None:
        """Append rows, and any columns that are new. A row with a known `entity` id replaces that seed."""
        parts = parse_seeds(seeds)
        with self._editing_all("") as (main, edit):
            own, added = main.kind, 0
            for kind, (columns, rows) in parts.items():
                added += _append(
                    main.part(self._kind if kind is None else None if kind == own else kind), columns, rows
                )
            edit.description = f"Added {count(added, 'seed')}"

    def put(self, entity: str, cells: Mapping[str, str], earlier: Mapping[str, str], kind: str | None = None) -> None:
        """Make this the entity's seed, in place of the one with its id or with the `earlier` cells, if there is one.

        It goes to the table of its `kind`, unless the main table has columns for it, as it has for players' teams.
        """
        with self._editing_all("") as (main, edit):
            fits_main = kind == main.kind or any(cells.get(column) for column in main.columns)
            own = main.others.get(kind or "")
            table = main.part(kind) if kind in KIND_TYPES and ((own and own.rows) or not fits_main) else main
            new, old = ({c: row[c] for c in table.columns if row.get(c)} for row in (cells, earlier))
            if not new:
                raise InputError("This row has no filled cell, so it cannot be a seed. Fix one of its cells first.")
            same = (id_ for id_, row in table.rows.items() if row.get("entity") == entity or row == old)
            table.rows[next(same, uuid.uuid4().hex)] = {**new, "entity": entity}
            edit.description = f"Made “{' '.join(new.values())}” a seed"

    def save_grid(self, before: pd.DataFrame, after: pd.DataFrame) -> None:
        """Save what differs between two states of a `grid`, and leave other tabs' edits as they are."""
        old, new = rows_of(before), rows_of(after)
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
        return list(grid.columns) == list(saved.columns) and rows_of(saved) == {
            i: r for i, r in rows_of(grid).items() if r
        }

    def add_column(self, name: str) -> None:
        with self._editing(f"Added the column “{name.strip()}”") as (table, _):
            table.columns = _checked([*table.columns, name.strip()])

    @property
    def missing_role_columns(self) -> list[str]:
        """Those of the `ROLE_COLUMNS` that a main table of people has no column for, under any heading."""
        table = self._table()
        if not self.is_main or table.kind != "people":
            return []
        present = "office" in map(column_hint, table.columns), any(map(holds_organisations, table.columns))
        return [column for column, is_present in zip(ROLE_COLUMNS, present, strict=True) if not is_present]

    def add_role_columns(self) -> None:
        with self._editing("Added columns for roles and organisations") as (table, _):
            table.columns += self.missing_role_columns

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

    def _main(self) -> Table:
        return Table.from_json(self._store.get(KEY, {}))

    def _table(self) -> Table:
        return self._main().part(self._kind)

    @contextmanager
    def _editing_all(self, description: str) -> Iterator[tuple[Table, Edit]]:
        with self._store.edit(description) as edit:
            main = self._main()
            main.part(self._kind)  # Opening a kind's table is no change.
            before = asdict(main)
            yield main, edit
            if asdict(main) != before:
                edit.set(KEY, asdict(main))

    @contextmanager
    def _editing(self, description: str) -> Iterator[tuple[Table, Edit]]:
        with self._editing_all(description) as (main, edit):
            yield main.part(self._kind), edit


def _append(table: Table, columns: list[str], rows: list[Row]) -> int:
    """Returns how many rows are new or changed."""
    before = dict(table.rows)
    known = {column.casefold(): column for column in table.columns}
    table.columns += [column for column in columns if column.casefold() not in known]
    by_entity = {row["entity"]: id_ for id_, row in table.rows.items() if "entity" in row}
    for given in rows:
        row = {known.get(column.casefold(), column): cell for column, cell in given.items()}
        if row not in table.rows.values():
            table.rows[by_entity.get(row.get("entity", ""), uuid.uuid4().hex)] = row
    return sum(before.get(id_) != row for id_, row in table.rows.items())


def _in_order(rows: dict[str, Row], order: list[str]) -> dict[str, Row]:
    """The rows as the grid has them, where a blank line may have been filled above others. Other tabs' rows follow."""
    return {id_: rows[id_] for id_ in order if id_ in rows} | rows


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
