"""A project's state, as a log of edits in SQLite.

An edit is a set of changes that are saved, undone and redone together. A key holds one value or a list of
items, as JSON. Tables are Parquet files that never change once written, and the log holds their names.
"""

import json
import re
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canon.errors import CanonError
from canon.io.files.atomic import atomic_file
from canon.workspace.storage.disk import DISK_FULL, damaged, reporting_full_disk

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2
"""Format 2 only adds keys to format 1, so an older project is read as it is and takes the new number when changed."""

DATABASE = "project.sqlite"
SECONDS_TO_WAIT_FOR_A_LOCK = 60

_FRAME_NAME = "[0-9a-f]{32}"
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, description TEXT NOT NULL,
                    undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE changes (id INTEGER PRIMARY KEY, edit INTEGER NOT NULL, key TEXT NOT NULL, item TEXT NOT NULL, value TEXT);
CREATE INDEX changes_by_key ON changes (key);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_LIVE_CHANGES = "FROM changes JOIN edits ON edits.id = edit WHERE key = ? AND NOT undone ORDER BY changes.id"


@dataclass(frozen=True)
class Step:
    """One line of the history. `at` is in seconds since 1970."""

    id: int
    at: float
    description: str
    undone: bool


class Edit:
    """Changes that are saved together when the `with` block ends. The description may be set until then."""

    def __init__(self, store: "Store", description: str) -> None:
        self.description = description
        self.changes: list[tuple[str, str, str | None]] = []
        self._store = store

    def set(self, key: str, value: Any) -> None:
        self.changes.append((key, "", json.dumps(value)))

    def add(self, key: str, value: Any, item: str | None = None) -> str:
        """Append an item to a list, or replace the item with this id. Returns the id."""
        item = item or uuid.uuid4().hex
        self.changes.append((key, item, json.dumps(value)))
        return item

    def remove(self, key: str, item: str) -> None:
        self.changes.append((key, item, None))

    def clear(self, key: str) -> None:
        for item in self._store.items(key):
            self.remove(key, item)


class Store:
    """Values, lists and tables with a history. Any number of threads and processes may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._connect() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise CanonError(
                f"This project was saved by a newer Canon (format {version}; this one reads format "
                f"{FORMAT_VERSION}). Upgrade Canon to open it."
            )
        if version < 1:
            raise damaged(folder / DATABASE)

    @staticmethod
    def initialise(folder: Path) -> None:
        (folder / "frames").mkdir(parents=True)
        with _plain_errors(folder / DATABASE), closing(sqlite3.connect(folder / DATABASE)) as database:
            database.executescript(_SCHEMA)

    def check(self) -> None:
        """Read the whole database, and raise `CanonError` if any of it is damaged."""
        with self._connect() as database:
            if database.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                raise damaged(self.folder / DATABASE)

    def copy_database(self, path: Path) -> None:
        """Write a consistent copy, whatever other tabs are doing."""
        with self._connect() as database, closing(sqlite3.connect(path)) as copy:
            database.backup(copy)
            copy.execute("VACUUM")  # Free pages still hold the text of discarded edits.

    @contextmanager
    def edit(self, description: str) -> Iterator[Edit]:
        """Save changes as one step of the history. Other writers wait, so what is read in the block stays true."""
        discarded = 0
        with self._writing() as database:
            edit = Edit(self, description)
            yield edit
            if edit.changes:
                database.execute("DELETE FROM changes WHERE edit IN (SELECT id FROM edits WHERE undone)")
                discarded = database.execute("DELETE FROM edits WHERE undone").rowcount
                step = database.execute(
                    "INSERT INTO edits (at, description) VALUES (?, ?)", (time.time(), edit.description)
                ).lastrowid
                database.executemany(
                    "INSERT INTO changes (edit, key, item, value) VALUES (?, ?, ?, ?)",
                    [(step, *change) for change in edit.changes],
                )
        if discarded:
            with suppress(CanonError, OSError):  # The edit is saved, and the next tidying takes what this one leaves.
                self.tidy()

    def get(self, key: str, default: Any = None) -> Any:
        with self._connect() as database:
            row = database.execute(f"SELECT value {_LIVE_CHANGES} DESC LIMIT 1", (key,)).fetchone()
        return default if row is None or row[0] is None else json.loads(row[0])

    def items(self, key: str) -> dict[str, Any]:
        """A list's items by id, oldest first."""
        return {item: json.loads(text) for item, text in self.item_texts(key).items()}

    def item_texts(self, key: str) -> dict[str, str]:
        """The items as JSON."""
        with self._connect() as database:
            latest = dict(database.execute(f"SELECT item, value {_LIVE_CHANGES}", (key,)))
        return {item: value for item, value in latest.items() if value is not None}

    def write_frame(self, frame: "pd.DataFrame") -> str:
        """Store a table, and return the name by which values, items and jobs can refer to it.

        Call this within `edit` or `locked`, and record the name there, or `tidy` may delete the table.
        """
        name = uuid.uuid4().hex
        with reporting_full_disk(), atomic_file(self._frame_path(name)) as file:
            frame.to_parquet(file, index=False)
        return name

    def read_frame(self, name: str) -> "pd.DataFrame":
        return _read_parquet(self._frame_path(name)).copy(deep=False)

    def has_frame(self, name: str) -> bool:
        return self._frame_path(name).is_file()

    def discard_frame(self, name: str) -> None:
        """Delete a table that no edit refers to."""
        self._frame_path(name).unlink(missing_ok=True)

    def tidy(self) -> None:
        """Delete the tables that neither the history nor a job names."""
        with self.locked():
            named = self.names(self.folder)
            for path in self.folder.glob("frames/*.parquet"):
                if path.stem not in named:
                    path.unlink(missing_ok=True)

    def names(self, folder: Path) -> set[str]:
        """Whatever may be a table's name in the history, undone steps included, or in the jobs of this folder."""
        with self._connect() as database:
            texts = [text for (text,) in database.execute("SELECT value FROM changes WHERE value IS NOT NULL")]
        for path in folder.glob("*/*/job.json"):
            with suppress(FileNotFoundError):
                texts.append(path.read_text("utf-8", "replace"))
        return {name for text in texts for name in re.findall(f'"({_FRAME_NAME})"', text)}

    def setting(self, key: str, default: Any = None) -> Any:
        """A value that stands outside the history, such as the project's name."""
        with self._connect() as database:
            row = database.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return default if row is None else json.loads(row[0])

    def set_setting(self, key: str, value: Any) -> None:
        with self._writing() as database:
            database.execute("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def history(self, limit: int = 200) -> list[Step]:
        """The latest steps, newest first. Undone steps stay listed until the next edit."""
        with self._connect() as database:
            rows = database.execute("SELECT * FROM edits ORDER BY id DESC LIMIT ?", (limit,)).fetchall()
        return [Step(id_, at, description, bool(undone)) for id_, at, description, undone in rows]

    def next_undo(self) -> Step | None:
        return self._step("WHERE NOT undone ORDER BY id DESC")

    def next_redo(self) -> Step | None:
        return self._step("WHERE undone ORDER BY id")

    def undo(self, expected: Step | None = None) -> Step:
        """Take back the latest step. With `expected`, refuse if another tab has since made a later one."""
        return self._turn(undone=True, expected=expected)

    def redo(self, expected: Step | None = None) -> Step:
        return self._turn(undone=False, expected=expected)

    def return_to(self, step: Step) -> None:
        """Undo or redo whatever it takes to make this the latest step."""
        with self._writing() as database:
            database.execute("UPDATE edits SET undone = id > ?", (step.id,))

    def _turn(self, *, undone: bool, expected: Step | None) -> Step:
        with self._writing() as database:
            step = self.next_undo() if undone else self.next_redo()
            if expected is not None and step != expected:
                raise CanonError("The project has changed in another tab, so nothing was done. Check the history.")
            if step is None:
                raise CanonError(f"There is nothing to {'undo' if undone else 'redo'}.")
            database.execute("UPDATE edits SET undone = ? WHERE id = ?", (undone, step.id))
        return step

    def _step(self, clause: str) -> Step | None:
        with self._connect() as database:
            row = database.execute(f"SELECT * FROM edits {clause} LIMIT 1").fetchone()
        return row and Step(row[0], row[1], row[2], bool(row[3]))

    def _frame_path(self, name: str) -> Path:
        if not re.fullmatch(_FRAME_NAME, name):
            raise damaged(self.folder / DATABASE)
        return self.folder / "frames" / f"{name}.parquet"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers waiting, without making an edit."""
        with self._writing():
            yield

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            yield database
            if database.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            database.execute("COMMIT")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        path = (self.folder / DATABASE).absolute()
        if not path.is_file():
            raise CanonError(f"There is no project in {self.folder}. It may have been deleted in another tab.")
        address = f"{path.as_uri()}?mode=rw"
        with (
            _plain_errors(path),
            closing(
                sqlite3.connect(address, timeout=SECONDS_TO_WAIT_FOR_A_LOCK, isolation_level=None, uri=True)
            ) as database,
        ):
            yield database


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                raise CanonError(DISK_FULL) from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_ERROR:
                raise damaged(path) from error
        raise CanonError(
            f"{path} could not be used ({error}), and nothing was changed. "
            "Check that the disk has room and that the folder can be written to."
        ) from error


@lru_cache(maxsize=16)
def _read_parquet(path: Path) -> "pd.DataFrame":
    import pandas as pd

    try:
        return pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise damaged(path) from error
