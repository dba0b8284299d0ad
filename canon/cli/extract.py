"""`canon extract` and `canon train-finder`."""

from pathlib import Path
from typing import Annotated

import typer

import canon
from canon.cli.console import step_progress, tell
from canon.cli.options import Encoding, Header, Overwrite, Scheduler, Sheet
from canon.cli.outputs import check_output, check_table_output
from canon.workspace.wording import count

Language = Annotated[str | None, typer.Option(help="The texts' language, such as en or fr, if it is misjudged.")]


def extract(
    documents: Annotated[
        list[Path], typer.Argument(metavar="DOCUMENTS", help="Text files, a folder, a zip, or a table of texts.")
    ],
    out: Annotated[Path, typer.Option(help="The mention table to write: .csv, .tsv, .xlsx, .jsonl or .parquet.")],
    finder: Annotated[str, typer.Option(help="builtin, spacy or transformers.")] = "builtin",
    model: Annotated[
        str | None,
        typer.Option(help="A folder from train-finder, or the name or folder of a spaCy or Hugging Face model."),
    ] = None,
    language: Language = None,
    column: Annotated[str | None, typer.Option(help="A table's column of texts, if it is not called text.")] = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find mentions of people, organisations and places in documents."""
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
            texts,
            finder=finder,
            model=model,
            language=language,
            progress=lambda done, _: bar.update(done - bar.n),
            executor=executor,
        )
    io.write_table(mentions, out, overwrite=overwrite)
    tell(*mentions.attrs["notes"])
    types = ", ".join(f"{n:,} {label}" for label, n in mentions["type"].value_counts().items())
    read_as = f", read as {texts.attrs['encoding']}" if texts.attrs["encoding"] else ""
    print(f"Documents: {len(texts):,}{read_as}.")
    print(f"Mentions: {types or 'none'}, written to {out}.")


def train_finder(
    labelled: Annotated[
        Path, typer.Argument(metavar="LABELLED", help="Labelled text or, with --documents, a corrected mention table.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the finder.")],
    documents: Annotated[Path | None, typer.Option(help="The texts that the mention table points into.")] = None,
    model: Annotated[Path | None, typer.Option(help="A finder of your own to continue from.")] = None,
    language: Language = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Retrain the name finder on corrected documents, or teach it a new language or type."""
    from canon import io
    from canon.io.annotations.conversion import from_mentions

    check_output(out, [path for path in (labelled, documents) if path], overwrite=overwrite, folder=True)
    if documents:
        mentions, texts = io.read_mentions(labelled, encoding=encoding), io.read_documents(documents, encoding=encoding)
        annotated = from_mentions(mentions, texts)
        # A document that the table never names was probably not checked, and would teach that names are no names.
        corrected = [document for document in annotated if document.spans]
        if unused := len(annotated) - len(corrected):
            tell(f"Left out {count(unused, 'document')} without any mention.")
    else:
        corrected = io.read_annotations(labelled, encoding=encoding)
        tell(*corrected.notes)
    with step_progress() as progress:
        finder = canon.train_finder(corrected, base=canon.load_finder(model), language=language, progress=progress)
    canon.save_finder(finder, out, overwrite=overwrite)
    names = count(sum(finder.about["names"].values()), "name")
    print(f"Trained on {names} in {count(len(corrected), 'text')}, and saved in {out}.")
    if not finder.about["scores"]:
        print("There are too few names to hold some out for scores.")
        return
    print(f"F1 on held-out text:\n{'Type':<12}{'Names':>8}{'Before':>8}{'After':>8}")
    for label, score in finder.about["scores"].items():
        print(f"{label:<12}{score['names']:>8,}{score['before']:>8.3f}{score['after']:>8.3f}")
