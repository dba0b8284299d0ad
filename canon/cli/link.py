"""`canon link`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def link(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The folder that `canon run` wrote.")],
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Names to look up.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="A list of names or a mention table. Columns that the run's table has narrow the choice."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="The file's column of names, if it is not `mention`.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, if it is misread.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, help='With more than 1, list up to this many rows for a name, and "none of them".')
    ] = 1,
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, print CSV.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier file.")] = False,
) -> None:
    """Find the row of a finished table that each new name means. A blank entity is none of them."""
    import canon
    from canon import io
    from canon.errors import InputError

    if bool(names) == (file is not None):
        raise InputError("Give either names or --file, as in: canon link RUN_DIR “Ada Kell”")
    for name in names or ():
        if Path(name).suffix.lower().removeprefix(".") in (*io.TABLE_FORMATS, "txt"):
            raise InputError(f"“{name}” looks like a file. Put --file before it.")
    if out is not None:
        io.check_free(out, overwrite=overwrite)
    table = None if file is None else io.read_mentions(file, encoding=encoding, sheet=sheet, column=column)
    linker = canon.Linker(canon.load_result(run))
    if table is not None:
        for note in table.attrs["notes"]:
            print(note, file=sys.stderr)
        if narrowing := linker.narrowing(table.columns):
            print(f"Narrowing the choice by: {', '.join(narrowing)}.", file=sys.stderr)
    answers = linker.link(names or [] if table is None else table, limit=limit)
    answers["probability"] = answers["probability"].round(4)
    if out is None:
        sys.stdout.buffer.write(io.table_bytes(answers, "csv"))
        return
    io.write_table(answers, out, overwrite=overwrite)
    best = answers[~answers.index.duplicated()]
    print(f"Linked {(best['entity'] != '').sum():,} of {len(best):,} names, and wrote the answers to {out}.")
