"""`canon export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The folder that `canon run` wrote.")],
    out: Annotated[Path, typer.Option(help="The file to write, or a folder for brat.")],
    what: Annotated[
        str | None,
        typer.Option(help="table, mentions, aliases, workbook (those three) or annotations. Default: by the format."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, tsv, xlsx, jsonl, parquet, label-studio, brat or conll. Default: by the file's ending."
        ),
    ] = None,
    documents: Annotated[Path | None, typer.Option(help="The texts of the mentions, for annotations.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the documents, if it is misread.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
) -> None:
    """Export a run for a spreadsheet, a database or an annotation tool."""
    import canon
    from canon import io
    from canon.errors import InputError

    ending = out.suffix.lower().removeprefix(".")
    format = format or {"json": "label-studio", "zip": "brat", "": "brat" if what == "annotations" else ""}.get(
        ending, ending
    )
    if not format:
        raise InputError(f"{out} has no ending to tell its format. End it in .xlsx or .csv, or give --format.")
    if what is None:
        spans = format in io.SPAN_FORMATS and format not in io.TABLE_FORMATS
        what = "annotations" if spans else "workbook" if format == "xlsx" else "table"
    io.export_name(what, format)
    io.check_free(out, overwrite=overwrite, folder=format == "brat" and ending != "zip")
    result, texts = canon.load_result(run), None
    if documents is not None:
        given = io.read_input(documents, encoding=encoding)
        texts = given.documents
        if texts is None:
            raise InputError(f"{documents} is a mention table. Give --documents the texts that the mentions came from.")
        for note in given.notes:
            print(note, file=sys.stderr)
    frames = {"table": result.table, "mentions": result.mentions, "cells": result.cells, "documents": texts}
    io.write_export(out, what, format, overwrite=overwrite, **frames)
    print(f"Wrote the {what} to {out}.")
