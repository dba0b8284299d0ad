"""Saving a result as a run folder, and opening it again."""

from dataclasses import fields
from pathlib import Path

import pandas as pd

from canon.io.runs import read_run, write_run
from canon.results.result import Result

_FRAMES = [field.name for field in fields(Result) if field.name not in ("group", "info")]


def save_result(result: Result, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write table.csv, mentions.csv, cells.csv and run.json, with the rest of the posterior under detail/."""
    frames = {name: getattr(result, name) for name in _FRAMES} | {"group": pd.DataFrame({"group": result.group})}
    write_run(folder, frames, result.info, overwrite=overwrite)


def load_result(folder: str | Path) -> Result:
    frames, info = read_run(folder, [*_FRAMES, "group"])
    return Result(group=frames.pop("group")["group"].to_numpy(), info=info, **frames)
