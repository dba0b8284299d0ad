"""`canon link`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from canon.cli.console import tell
from canon.cli.folders import warn_if_unfinished
from canon.cli.options import Encoding, Overwrite, RunFolder, Sheet
from canon.cli.outputs import check_table_output
from canon.workspace.wording import count


def link(
    run: RunFolder,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Names to look up.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="A list of names or a mention table. Columns that the run's table has narrow the choice."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="The file's column of names, if it is not `mention`.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    limit: Annotated[
        int, typer.Option(min=1, help='With more than 1, list up to this many rows for a name, and "none of them".')
    ] = 1,
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, print CSV.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the row of a finished table that each new name means. A blank entity is none of them."""
    import canon
    from canon import io
    from canon.errors import InputError
    from canon.io.runs import run_files

    if bool(names) == (file is not None):
        raise InputError("Give either names or --file, as in: canon link RUN_DIR “Ada Kell”")
    for name in names or ():
        if Path(name).suffix.lower().removeprefix(".") in (*io.TABLE_FORMATS, "txt"):
            raise InputError(f"“{name}” looks like a file. Put --file before it.")
        if re.search("[\ud800-\udfff]", name):
            raise InputError(f"The name {name!a} is not in the terminal's encoding. Give it in a file, with --file.")
    if out is not None:
        check_table_output(out, [file, *run_files(run)], overwrite=overwrite)
    table = None if file is None else io.read_mentions(file, encoding=encoding, sheet=sheet, column=column)
    if table is not None and "mention" not in table:
        choices = ", ".join(table.columns[:30])
        raise InputError(f"{file} has no “mention” column. Choose the column of names with --column, from: {choices}.")
    linker = canon.Linker(canon.load_result(run))
    warn_if_unfinished(run)
    if table is not None:
        tell(*table.attrs["notes"])
        if narrowing := linker.narrowing(table.columns):
            tell(f"Narrowing the choice by: {', '.join(narrowing)}.")
    answers = linker.link(names or [] if table is None else table, limit=limit)
    answers["probability"] = answers["probability"].round(4)
    if out is None:
        sys.stdout.buffer.write(io.table_bytes(answers, "csv"))
        return
    io.write_table(answers, out, overwrite=overwrite)
    best = answers[~answers.index.duplicated()]
    print(f"Linked {(best['entity'] != '').sum():,} of {count(len(best), 'name')}, and wrote the answers to {out}.")
