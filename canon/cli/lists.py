"""A user's own list on the command line: reading it, and tying a run's rows to it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import canon
from canon.cli.console import tell
from canon.errors import InputError
from canon.workspace.wording import count

if TYPE_CHECKING:
    import pandas as pd

ListFile = Annotated[
    Path | None, typer.Option("--list", help="A list of names, such as a roster. Each row is tied to an entry or none.")
]
ListColumns = Annotated[
    list[str] | None,
    typer.Option("--list-column", help="The list's column of names. Repeat it for a name in several columns."),
]
ListId = Annotated[str | None, typer.Option("--list-id", help="The list's column of ids.")]


def check_list_options(has_list: bool, column: list[str] | None, id_column: str | None) -> None:
    if (column or id_column) and not has_list:
        raise InputError("--list-column and --list-id describe a list, but none is given. Give one, or leave them out.")


def open_list(path: Path, column: list[str] | None, id_column: str | None, encoding: str | None) -> "canon.Linker":
    from canon import io
    from canon.review.link.stored import SUFFIX

    lines, index = io.read_list(path, column=column, id_column=id_column, encoding=encoding), Path(f"{path}{SUFFIX}")
    tell(*lines.attrs["notes"])
    was_indexed, linker = index.exists(), canon.Linker(lines, index=index)
    if index.exists() and not was_indexed:
        tell(f"The list's index is kept in {index}, for the next time. It is safe to delete.")
    return linker


def ties_of(result: "canon.Result") -> "pd.DataFrame | None":
    """The ties of a run that was given a list, as its rows and decisions stand now."""
    return None if result.listed is None else canon.Linker(result.listed).tie(result)


def report_ties(ties: "pd.DataFrame | None", out: Path) -> None:
    if ties is not None:
        print(f"Tied {(ties['list_id'] != '').sum():,} of {count(len(ties), 'row')} to the list, in {out / 'ties.csv'}")
