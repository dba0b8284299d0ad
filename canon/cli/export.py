"""`canon export`."""

from pathlib import Path
from typing import Annotated

import typer

from canon.cli.console import tell
from canon.cli.folders import warn_if_unfinished
from canon.cli.lists import ties_of
from canon.cli.options import Encoding, Overwrite, RunFolder
from canon.cli.outputs import check_output


def export(
    run: RunFolder,
    out: Annotated[Path, typer.Option(help="The file to write, or a folder for brat.")],
    what: Annotated[
        str | None,
        typer.Option(help="table, mentions, merged, aliases, workbook or annotations. Default: by the format."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, tsv, xlsx, jsonl, parquet, label-studio, brat or conll. Default: by the file's ending."
        ),
    ] = None,
    documents: Annotated[Path | None, typer.Option(help="The texts of the mentions, for annotations.")] = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Export a run for a spreadsheet, a database or an annotation tool."""
    import canon
    from canon import io
    from canon.errors import InputError
    from canon.io.annotations.formats import is_written_as_folder
    from canon.io.runs import run_files

    ending = out.suffix.lower().removeprefix(".")
    format = format or {"json": "label-studio", "zip": "brat", "": "brat" if what == "annotations" else ""}.get(
        ending, ending
    )
    if not format:
        raise InputError(f"{out} has no ending to tell its format. End it in .xlsx or .csv, or give --format.")
    if what is None:
        spans = format in io.SPAN_FORMATS and (documents is not None or format not in io.TABLE_FORMATS)
        what = "annotations" if spans else "workbook" if format == "xlsx" else "table"
    io.export_name(what, format)
    if what == "annotations" and documents is None:
        raise InputError(
            f"{out} would hold the mentions in their texts, as {format}. Give the texts with --documents, "
            "or end the name in .xlsx, .csv or .jsonl for the table."
        )
    io.check_not_input([out], run_files(run))
    check_output(out, [documents], overwrite=overwrite, folder=is_written_as_folder(out, format))
    result, texts = canon.load_result(run), None
    warn_if_unfinished(run)
    if documents is not None:
        given = io.read_input(documents, encoding=encoding)
        texts = given.documents
        if texts is None:
            raise InputError(f"{documents} is a mention table. Give --documents the texts that the mentions came from.")
        tell(*given.notes)
    mentions = result.mentions.set_axis(result.mentions.index + 2)  # messages name rows as a spreadsheet does
    mentions.attrs["source"] = str(run / "mentions.csv")
    frames = {
        "table": result.table,
        "mentions": mentions,
        "cells": result.cells,
        "documents": texts,
        "ties": ties_of(result),
    }
    layout, finished = result.info.get("layout"), result.info["finished"]
    io.write_export(out, what, format, layout=layout, finished=finished, overwrite=overwrite, **frames)
    print(f"Wrote the {'' if finished else 'unfinished '}{'merged records' if what == 'merged' else what} to {out}.")
