"""Checking where a command is to write, before it does any work."""

from collections.abc import Iterable
from pathlib import Path


def check_output(out: Path, inputs: Iterable[Path | None], *, overwrite: bool, folder: bool = False) -> None:
    from canon import io

    if folder:  # brat's files are named after their documents, and so would replace those beside the input
        inputs = [path if path.expanduser().is_dir() else path.parent for path in inputs if path]
    io.check_not_input([out], inputs)
    io.check_free(out, overwrite=overwrite, folder=folder)


def check_table_output(out: Path, inputs: Iterable[Path | None], *, overwrite: bool) -> None:
    from canon.io.tables.formats import format_of

    format_of(out)
    check_output(out, inputs, overwrite=overwrite)
