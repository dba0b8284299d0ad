"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def _checked(address: str | None) -> str | None:
    """Refuse an unsafe address before any input is read."""
    from canon.sampling.executors import checked_address

    return address and checked_address(address)


Encoding = Annotated[str | None, typer.Option(help="The encoding of the text files, if it is misread.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")]
FinderModel = Annotated[Path | None, typer.Option(help="A finder of your own, to find the names in documents.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The folder that `canon run` wrote.")]
Input = Annotated[Path, typer.Argument(metavar="INPUT", help="A table of names, annotated text or documents.")]
Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Tables of names, annotated text or documents.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", help="The column of names, by heading or number. Repeat it for a name in several columns."
    ),
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether a table's first row is a header, if it is misjudged."),
]
ReadAs = Annotated[str | None, typer.Option(help="names or documents, if the input is taken for the other.")]
Seeds = Annotated[Path | None, typer.Option(help="The table's columns, and a few known rows.")]
Documents = Annotated[Path | None, typer.Option(help="The texts that the mentions come from.")]
TaggerModel = Annotated[Path | None, typer.Option(help="A folder from train, to find Chinese descriptions with.")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_checked, help="Run on a Dask cluster: tls://HOST:PORT, 127.0.0.1:PORT or local."
    ),
]
