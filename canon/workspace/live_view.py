"""What a run reports about its table while it samples."""

import json
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from canon.io.exports.kinds import kind_rows
from canon.workspace.background.jobs import Job

if TYPE_CHECKING:
    from canon.sampling.snapshot import Snapshot

LIVE_ROWS = 25
TRACE_POINTS = 120
SECONDS_BETWEEN_TABLES = 0.3


def top_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The first rows of each kind, in the table's order."""
    firsts = [np.flatnonzero(rows)[:LIVE_ROWS] for rows in kind_rows(table).values()]
    return table.iloc[np.sort(np.concatenate(firsts))] if firsts else table


class LiveView:
    """Reports the top of the table as it changes, spending at most a tenth of the run's time on that."""

    def __init__(self, job: Job, table: pd.DataFrame | None = None) -> None:
        """`table` is shown in place of the snapshots' own, which may hold only a few of its rows."""
        self.detail: dict[str, Any] = {}
        self._table = table
        self._job = job
        self._due = 0.0
        self._first: tuple[float, int] | None = None

    def show(self, snapshot: "Snapshot") -> None:
        if (began := time.monotonic()) >= self._due:
            self.describe(snapshot, snapshot.table() if self._table is None else self._table)
            self._job.report("Working out who is who", snapshot.sweep / snapshot.sweeps, **self.detail)
            self._due = began + max(SECONDS_BETWEEN_TABLES, 10 * (time.monotonic() - began))

    def describe(self, snapshot: "Snapshot", table: pd.DataFrame) -> None:
        self._first = self._first or (time.monotonic(), snapshot.sweep)
        done = snapshot.sweep - self._first[1]
        left = (time.monotonic() - self._first[0]) / done * (snapshot.sweeps - snapshot.sweep) if done else None
        top = top_rows(table)
        trace = snapshot.trace
        if self._table is not None:
            trace["rows"] += len(table) - trace["rows"].iloc[-1]
        trace = trace[(snapshot.sweep - trace["sweep"]) % (snapshot.sweep // TRACE_POINTS + 1) == 0]
        self.detail = {
            "sweep": snapshot.sweep,
            "sweeps": snapshot.sweeps,
            "seconds": snapshot.seconds,
            "seconds_left": left,
            "rows": len(table),
            "table": top.to_dict("list"),
            "changed": _changed_cells(self.detail.get("table"), top),
            "trace": json.loads(trace.to_json(orient="split", index=False)),
        }


def _changed_cells(before: Mapping[str, list[Any]] | None, after: pd.DataFrame) -> list[tuple[int, str]]:
    if before is None:
        return []
    earlier = {row["entity"]: row for row in pd.DataFrame(before).to_dict("records")}
    return [
        (at, str(column))
        for at, row in enumerate(after.to_dict("records"))
        for column, cell in row.items()
        if column not in ("entity", "mention_count") and cell != earlier.get(row["entity"], {}).get(column, "")
    ]
