"""A project's own list of names, and the ties of the table's rows to its entries."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from canon.errors import CanonError
from canon.io.name_lists import as_list
from canon.results.result import Result
from canon.workspace.storage.store import Store

if TYPE_CHECKING:
    from canon.review.link.linker import Linker
    from canon.review.link.ties import Ties

KEY = "list"
_reading = threading.Lock()


class OwnList:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def source(self) -> str | None:
        """The name of the list's file, or None if the project has no list."""
        return saved["source"] if (saved := self._store.get(KEY)) else None

    def set(self, table: pd.DataFrame) -> None:
        """Use this list, in place of any other. It is a table that `io.as_list` reads."""
        lines = as_list(table)
        source = str(lines.attrs.get("source", "a table"))
        with self._store.edit(f"Set the list to {source}") as edit:
            edit.set(KEY, {"frame": self._store.write_frame(lines), "source": source})

    def remove(self) -> None:
        with self._store.edit("Removed the list") as edit:
            edit.set(KEY, None)

    def linker(self) -> "Linker":
        """A linker for the list, shared between clicks and requests."""
        if not (saved := self._store.get(KEY)):
            raise CanonError("The project has no list. Add one under “Match a list”.")
        with _reading:
            return _linker(self._store.folder, saved["frame"])

    def ties(self, result: Result) -> "Ties | None":
        """The ties of the project's result, or None if it has no list. An answer about a tie needs no new scores."""
        if self.source is None:
            return None
        linker = self.linker()
        with _reading:
            latest = _latest_ties(linker)
            latest[:] = [latest[0].renewed(result) if latest else linker.ties(result)]
            return latest[0]


@lru_cache(maxsize=2)
def _linker(folder: Path, frame: str) -> "Linker":
    from canon.review.link.linker import Linker
    from canon.review.link.stored import SUFFIX

    return Linker(Store(folder).read_frame(frame), index=folder / f"{KEY}{SUFFIX}")


@lru_cache(maxsize=2)
def _latest_ties(linker: "Linker") -> "list[Ties]":
    """A place for the ties that were last worked out with this list."""
    return []
