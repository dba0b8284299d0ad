"""`canon extract`."""

from pathlib import Path
from typing import Annotated

import typer

import canon
from canon.cli.console import tell
from canon.cli.options import Encoding, Header, Overwrite, Scheduler, Sheet
from canon.cli.outputs import check_table_output


def extract(
    documents: Annotated[
        list[Path], typer.Argument(metavar="DOCUMENTS", help="Text files, a folder, a zip, or a table of texts.")
    ],
    out: Annotated[Path, typer.Option(help="The mention table to write: .csv, .tsv, .xlsx, .jsonl or .parquet.")],
    finder: Annotated[str, typer.Option(help="builtin, spacy or transformers.")] = "builtin",
    model: Annotated[str | None, typer.Option(help="The name or folder of a spaCy or Hugging Face model.")] = None,
    column: Annotated[str | None, typer.Option(help="A table's column of texts, if it is not called text.")] = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find mentions of people and organisations in documents."""
    from tqdm import tqdm

    from canon import io
    from canon.tagging.finders import find_mentions

    check_table_output(out, documents, overwrite=overwrite)
    sources = documents[0] if len(documents) == 1 else documents
    texts = io.read_documents(sources, encoding=encoding, sheet=sheet, column=column, header=header)
    tell(*texts.attrs["notes"])
    with (
        canon.connect(scheduler) as executor,
        tqdm(total=len(texts), unit="document", leave=False, disable=None) as bar,
    ):
        mentions = find_mentions(
            texts, finder=finder, model=model, progress=lambda done, _: bar.update(done - bar.n), executor=executor
        )
    io.write_table(mentions, out, overwrite=overwrite)
    people = int((mentions["type"] == "PER").sum())
    read_as = f", read as {texts.attrs['encoding']}" if texts.attrs["encoding"] else ""
    print(f"Documents: {len(texts):,}{read_as}.")
    print(f"Mentions: {people:,} of people and {len(mentions) - people:,} of organisations, written to {out}.")
