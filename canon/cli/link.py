"""`canon link`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from canon.cli.console import tell
from canon.cli.folders import warn_if_unfinished
from canon.cli.lists import ListColumns, ListId, check_list_options, open_list
from canon.cli.options import Columns, Encoding, Header, Overwrite, Sheet
from canon.cli.outputs import check_table_output
from canon.cli.startup import start_quickly
from canon.workspace.wording import count


def link(
    source: Annotated[
        Path, typer.Argument(metavar="RUN_DIR_OR_LIST", help="The folder that `canon run` wrote, or a list of names.")
    ],
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Names to look up.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="A table of names to look up. Columns that the run or the list has narrow the choice."),
    ] = None,
    column: Columns = None,
    header: Header = None,
    list_column: ListColumns = None,
    list_id: ListId = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    limit: Annotated[
        int, typer.Option(min=1, help='With more than 1, list up to this many rows for a name, and "none of them".')
    ] = 1,
    share: Annotated[
        float | None, typer.Option(help="The share of names that you expect to find. By default it is learned.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, print CSV.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the row of a run, or the entry of a list, that each name means. A blank entity is none of them."""
    import canon
    from canon import io
    from canon.errors import InputError
    from canon.io.columns import other_columns
    from canon.io.exports.own_tables import as_given
    from canon.io.runs import run_files

    if bool(names) == (file is not None):
        raise InputError("Give either names or --file, as in: canon link RUN_DIR “Ada Kell”")
    for name in names or ():
        if Path(name).suffix.lower().removeprefix(".") in (*io.TABLE_FORMATS, "txt"):
            raise InputError(f"“{name}” looks like a file. Put --file before it.")
        if re.search("[\ud800-\udfff]", name):
            raise InputError(f"The name {name!a} is not in the terminal's encoding. Give it in a file, with --file.")
    is_run = source.is_dir() or not (source.suffix or source.exists())
    check_list_options(not is_run, list_column, list_id)
    if out is not None:
        check_table_output(out, [file, *(run_files(source) if is_run else [source])], overwrite=overwrite)
    reading: dict[str, Any] = {"encoding": encoding, "sheet": sheet, "column": column, "header": header}
    table = None if file is None else io.read_mentions(file, **reading)
    if table is not None and "mention" not in table:
        choices = ", ".join(table.columns[:30])
        raise InputError(f"{file} has no “mention” column. Choose the column of names with --column, from: {choices}.")
    start_quickly()
    if is_run:
        linker = canon.Linker(canon.load_result(source))
        warn_if_unfinished(source)
    else:
        linker = open_list(source, list_column, list_id, encoding)
    if table is not None:
        tell(*table.attrs["notes"])
        if narrowing := linker.narrowing(other_columns(table)):
            tell(f"Narrowing the choice by: {', '.join(narrowing)}.")
    answers = linker.link(names or [] if table is None else table, limit=limit, share=share, details=True).round(4)
    if table is not None:
        answers = as_given(answers, table.attrs["layout"])
    if out is None:
        sys.stdout.buffer.write(io.table_bytes(answers, "csv"))
        return
    io.write_table(answers, out, overwrite=overwrite)
    best = answers[~answers.index.duplicated()]
    print(f"Linked {(best['entity'] != '').sum():,} of {count(len(best), 'name')}, and wrote the answers to {out}.")
