"""`canon add`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import canon
from canon.cli.folders import taking_turns, warn_if_unfinished
from canon.cli.inputs import read_inputs, with_unused_ids
from canon.cli.lists import ties_of
from canon.cli.options import Columns, Encoding, FinderModel, Header, Overwrite, ReadAs, RunFolder, Sheet, TaggerModel
from canon.cli.outputs import check_table_output
from canon.cli.run import outcome
from canon.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

EXAMPLES = 5


def _refuse_repeats(earlier: "pd.DataFrame", new: "pd.DataFrame", source: Path) -> None:
    """A run folder has no texts, so a document that is given twice cannot be told from another with its id."""
    from canon.review.growth.excerpt import text_of

    ids = [text_of(frame, "doc_id").drop_duplicates().str.strip() for frame in (earlier, new)]
    if taken := sorted(set(ids[0].tolist()).intersection(ids[1].tolist()) - {""}):
        raise InputError(
            f"The run already has {len(taken):,} of the document ids in {source}, such as “{taken[0]}”. "
            "Leave out the documents that it has, and give the others ids of their own."
        )


def _changes(earlier: "canon.Result", later: "canon.Result") -> "pd.DataFrame":
    """Print the largest changes, and return them all."""
    import pandas as pd

    found = canon.compare(earlier, later)
    kinds = {
        "new row": ("New rows", found.added, "{name} ({mentions:,})"),
        "grew": ("Rows that grew", found.grown, "{name} (+{mentions:,})"),
        "cell": ("Changed cells", found.changed, "{name}: {column} “{was}” → “{now}”"),
    }
    for title, lines, template in kinds.values():
        print(f"{title}: {len(lines):,}")
        for line in lines.head(EXAMPLES).to_dict("records"):
            print(f"  {line['entity']}  {template.format_map(line)}")
    every = pd.concat([lines.astype("str").assign(change=kind) for kind, (_, lines, _) in kinds.items()])
    return every[["change", "entity", "name", "mentions", "column", "was", "now"]].fillna("")


def add(
    run_dir: RunFolder,
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="The new mentions, annotated text or documents.")],
    out: Annotated[Path, typer.Option(help="The folder for the result. With --overwrite, it may be RUN_DIR.")],
    documents: Annotated[Path | None, typer.Option(help="The texts of the new mentions and the earlier ones.")] = None,
    tagger_model: TaggerModel = None,
    changes: Annotated[Path | None, typer.Option(help="A table to list every change in.")] = None,
    finder_model: FinderModel = None,
    column: Columns = None,
    sheet: Sheet = None,
    header: Header = None,
    read_as: ReadAs = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Add new mentions to a result, keeping its rows and ids."""
    from canon import io
    from canon.io.runs import check_no_run, run_files

    io.check_not_input(run_files(out), [source, documents])
    io.check_free(out, overwrite=True, folder=True)
    if not overwrite:
        check_no_run(out)
    if changes:
        check_table_output(changes, [source, documents, *run_files(run_dir)], overwrite=overwrite)
        if changes.resolve() in map(Path.resolve, run_files(out)):
            raise InputError(f"--changes {changes} is one of the result's own files. Choose another name.")
    with taking_turns(out):
        warn_if_unfinished(run_dir)
        earlier = canon.load_result(run_dir)
        tagger = canon.load_tagger(tagger_model) if tagger_model else None
        mentions, _, texts = read_inputs(
            [source],
            None,
            documents,
            None,
            finder_model,
            encoding=encoding,
            sheet=sheet,
            column=column,
            header=header,
            read_as=read_as,
        )
        if documents is None and texts is not None:
            mentions, texts = with_unused_ids(mentions, texts, earlier.mentions, source)
        _refuse_repeats(earlier.mentions, mentions, source)
        result = canon.extend(earlier, mentions, documents=texts, tagger=tagger)
        found = _changes(earlier, result)
        if changes:
            io.write_table(found, changes, overwrite=overwrite)
        canon.save_result(result, out, ties=ties_of(result), overwrite=overwrite)
    print(f"{outcome(len(result.table), len(result.mentions))}, {len(mentions):,} new, in {out}")
