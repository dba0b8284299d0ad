"""`canon run`."""

import json
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import canon
from canon.cli.console import STOPPED, stop_request, tell
from canon.cli.evidence import Evidence, NoEvidence, evidence_lines, evidence_option, with_own_headings
from canon.cli.folders import is_finished, taking_turns
from canon.cli.inputs import read_inputs
from canon.cli.lists import ListColumns, ListFile, ListId, check_list_options, open_list, report_ties
from canon.cli.options import (
    Columns,
    Documents,
    Encoding,
    FinderModel,
    Header,
    Inputs,
    Overwrite,
    ReadAs,
    Scheduler,
    Seeds,
    Sheet,
    TaggerModel,
)
from canon.cli.startup import start_quickly
from canon.errors import InputError
from canon.workspace.wording import count

if TYPE_CHECKING:
    import pandas as pd

CHECKPOINT = "checkpoint.npz"


def _model_options(pairs: list[str]) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} has no value. Write it as name=value, such as context=false.")
        try:
            options[name.strip()] = json.loads(text.lower() if text.title() in ("True", "False") else text)
        except ValueError:
            options[name.strip()] = text
    return options


def outcome(entities: int, mentions: int) -> str:
    return f"{count(entities, 'entity', 'entities')} from {count(mentions, 'mention')}"


def _watch(snapshots: Generator["canon.Snapshot", None, None]) -> "canon.Snapshot":
    """Show progress. Once sweeps have begun, Ctrl-C stops after the current one."""
    from tqdm import tqdm

    snapshot = next(snapshots)
    with (
        stop_request() as stop,
        closing(snapshots),
        tqdm(total=snapshot.sweeps, initial=snapshot.sweep, unit="sweep", leave=False, disable=None) as bar,
    ):
        for snapshot in snapshots:
            bar.update()
            if stop.is_set() and not snapshot.finished:
                break
    return snapshot


def _run_in_blocks(source: Path, out: Path, seeds: "pd.DataFrame | None", scheduler: str | None, **rest: Any) -> None:
    from tqdm import tqdm

    with canon.connect(scheduler) as executor, tqdm(unit="task", leave=False, disable=None) as bar:

        def progress(stage: str, done: int, total: int) -> None:
            if not done:
                bar.set_description(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        info = canon.infer_in_blocks(source, out, seeds, executor=executor, progress=progress, **rest)
    rows = info["rows"]
    print(f"{outcome(rows['table'], rows['mentions'])}, in {out}")


def run(
    sources: Inputs,
    out: Annotated[Path, typer.Option(help="The folder for the result.")],
    column: Columns = None,
    sheet: Sheet = None,
    header: Header = None,
    read_as: ReadAs = None,
    evidence: Evidence = None,
    no_evidence: NoEvidence = False,
    list_file: ListFile = None,
    list_column: ListColumns = None,
    list_id: ListId = None,
    seeds: Seeds = None,
    preset: Annotated[
        str | None, typer.Option(help="Columns in place of seeds: people, organisations, places, players or chinese.")
    ] = None,
    documents: Documents = None,
    tagger_model: TaggerModel = None,
    finder_model: FinderModel = None,
    model: Annotated[str, typer.Option(help="document or paper.")] = "document",
    sweeps: Annotated[int | None, typer.Option(help="Run exactly this many sweeps.")] = None,
    chains: Annotated[int, typer.Option(help="Independent samplers, run in parallel.")] = 2,
    seed: Annotated[int, typer.Option(help="One seed number gives one result.")] = 0,
    threshold: Annotated[float | None, typer.Option(help="The probability that fills a cell.")] = None,
    min_count: Annotated[int, typer.Option(help="Give no row to spellings seen fewer times.")] = 1,
    options: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. Repeatable.")
    ] = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    block_size: Annotated[
        int | None, typer.Option(help="Read Parquet in parts, and sample blocks of about this many mentions.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in the folder.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Infer a table of entities from mentions."""
    from canon import io
    from canon.io.runs import check_no_run, read_run_info, run_files
    from canon.io.tables.partitions import needs_partitions
    from canon.sampling.problem import Problem
    from canon.sampling.settings import model_settings

    check_list_options(list_file is not None, list_column, list_id)
    if seeds and preset:
        raise InputError("--seeds and --preset both give the table's columns. Use one of them.")
    chosen = model_settings(model, _model_options(options or []) | evidence_option(evidence, no_evidence, model))
    settings = canon.Settings(chosen, sweeps, chains, seed, threshold, min_count)
    columns = canon.preset(preset or "people")
    io.check_not_input(run_files(out), [*sources, seeds, documents, list_file])
    checkpoint = io.check_free(out, overwrite=True, folder=True) / CHECKPOINT
    if block_size is not None or (
        model == "document" and len(sources) == 1 and not column and needs_partitions(sources[0])
    ):
        if list_file:
            raise InputError(
                "A run in blocks takes no --list. Afterwards, use: canon link LIST --file RUN_DIR/table.csv"
            )
        if tagger_model:
            raise InputError("A run in blocks finds no descriptions. Leave out --tagger-model.")
        if len(sources) > 1 or column:
            raise InputError(
                "A run in blocks reads one Parquet file or folder, whose column of names is called mention."
            )
        columns = io.read_seeds(seeds, encoding=encoding) if seeds else columns if preset else None
        given = {"documents": documents, "encoding": encoding, "block_size": block_size, "overwrite": overwrite}
        _run_in_blocks(sources[0], out, columns, scheduler, settings=settings, **given)
        return
    earlier = None
    if not overwrite:
        if checkpoint.exists() and not resume:
            raise InputError(f"{out} holds an unfinished run. Add --resume to go on, or --overwrite to start again.")
        if resume and checkpoint.with_name("run.json").exists():
            earlier = read_run_info(out).get("input")
        if not earlier:
            check_no_run(out)
    tagger = canon.load_tagger(tagger_model) if tagger_model else None
    reading = {"encoding": encoding, "sheet": sheet, "column": column, "header": header, "read_as": read_as}
    mentions, seed_table, texts = read_inputs(sources, seeds, documents, scheduler, finder_model, **reading)
    start_quickly()
    linker = open_list(list_file, list_column, list_id, encoding) if list_file else None
    settings = with_own_headings(settings, mentions)
    seed_table = columns if preset else seed_table
    if earlier and Problem.pose(mentions, seed_table, texts, settings, ()).fingerprint != earlier:
        raise InputError(
            f"{out} holds a run with other input or other settings. "
            "Choose another folder, or add --overwrite to replace it."
        )
    if not resume:
        checkpoint.unlink(missing_ok=True)
    with canon.connect(scheduler) as executor:
        snapshots = canon.stream(
            mentions,
            seed_table,
            documents=texts,
            tagger=tagger,
            settings=settings,
            checkpoint=checkpoint,
            executor=executor,
        )
        result = _watch(snapshots).result()
    ties = linker.tie(result) if linker else None
    result = replace(result, listed=linker.catalogue.lines) if linker else result
    with taking_turns(out):
        if not result.info["finished"] and is_finished(out):
            tell(f"Stopped. The finished table in {out} is kept. Add --resume to go on with the new one.")
            raise typer.Exit(STOPPED)
        canon.save_result(result, out, overwrite=overwrite or earlier is not None, ties=ties)
    print(f"{outcome(len(result.table), len(mentions))}, in {out}")
    report_ties(ties, out)
    for line in evidence_lines(result.info):
        print(line)
    if seeds:
        print(f"Columns: {', '.join(result.columns)}")
    if left_out := int((result.group < 0).sum()):
        print(f"The entity is blank for {count(left_out, 'mention')} with no word, or under --min-count.")
    if not result.info["finished"]:
        tell(f"Stopped after {result.info['sweeps']} sweeps, so the table is unfinished. Add --resume to go on.")
        raise typer.Exit(STOPPED)
