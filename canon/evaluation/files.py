"""Reading what is to be scored, and its gold ids."""

from pathlib import Path

import pandas as pd

from canon import io
from canon.errors import InputError
from canon.evaluation.clusters import GOLD_COLUMN
from canon.evaluation.scoring import Output
from canon.io.columns import rename_known
from canon.io.runs import RESTORE, read_run_info


def read_output(folder: str | Path, *, table: bool = True, mentions: bool = True) -> Output:
    """Read table.csv and mentions.csv as they stand, whichever tool wrote them. The flags say which must be there."""
    folder = Path(folder).expanduser()
    written = read_run_info(folder)["rows"] if (folder / "run.json").is_file() else {}
    frames = []
    for name, needed in ("table.csv", table), ("mentions.csv", mentions):
        path = folder / name
        if not path.is_file() and (needed or not folder.is_dir()):
            raise InputError(f"There is no {path}. Name the folder that `canon run --out` wrote.")
        frame = io.read_table(path, expected=["entity"]) if path.is_file() else pd.DataFrame()
        rows = int(frame.index[-1]) - 1 if len(frame) else 0  # empty rows count too
        if path.is_file() and rows < written.get(path.stem, 0):
            raise InputError(
                f"{path} has {rows:,} rows, but the run wrote {written[path.stem]:,}. {RESTORE} "
                "To score a file that you have edited, copy it to a folder of its own."
            )
        frames.append(frame)
    return Output(*frames)


def read_gold(source: io.Source, *, encoding: str | None = None) -> pd.DataFrame:
    """Read a table with a `gold_entity` column. If that is its only column, an empty row is an unknown id."""
    known = GOLD_COLUMN, "mention"
    frame = rename_known(io.read_table(source, encoding=encoding, expected=known), known)
    if len(frame.columns) == 1 and len(frame):
        frame = frame.reindex(range(frame.attrs.get("header_row", 0) + 1, frame.index[-1] + 1), fill_value="")
    return frame
