"""`canon run`."""

import json
import signal
import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any

import typer

import canon
from canon.cli.options import Scheduler
from canon.cli.startup import start_quickly
from canon.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

CHECKPOINT = "checkpoint.npz"
STOPPED = 130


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


def read_inputs(
    source: Path, seeds: Path | None, documents: Path | None, encoding: str | None, scheduler: str | None = None
) -> tuple["pd.DataFrame", "pd.DataFrame | None", "pd.DataFrame | None"]:
    """The mentions, seeds and documents. One error lists the faults of all three files."""
    from canon import io
    from canon.mentions.seeds import seed_problems

    problems: list[str] = []
    read: list[Any] = []
    for reader, path in (io.read_input, source), (io.read_seeds, seeds), (io.read_documents, documents):
        try:
            read.append(reader(path, encoding=encoding) if path else None)
        except InputError as error:
            problems += error.problems
            read.append(None)
    given, seed_table, texts = read
    if problems:
        raise InputError(problems + (seed_problems(seed_table) if seed_table is not None else []))
    frames = [frame for frame in (seed_table, texts) if frame is not None]
    for note in [*given.notes, *(note for frame in frames for note in frame.attrs.get("notes", ()))]:
        print(note, file=sys.stderr)
    mentions = given.mentions
    if mentions is None:
        from canon.mentions.finders import find_mentions

        with canon.connect(scheduler) as executor:
            mentions = find_mentions(given.documents, executor=executor)
        mentions.attrs["source"] = f"The text of {source}"
    return mentions, seed_table, given.documents if texts is None else texts


def _watch(snapshots: Generator["canon.Snapshot", None, None]) -> "canon.Snapshot":
    """Show progress. Once sweeps have begun, Ctrl-C stops after the current one."""
    from tqdm import tqdm

    stop = Event()
    snapshot = next(snapshots)
    before = signal.signal(signal.SIGINT, lambda *_: stop.set())
    with closing(snapshots), tqdm(total=snapshot.sweeps, initial=snapshot.sweep, unit="sweep", leave=False) as bar:
        for snapshot in snapshots:
            bar.update()
            if stop.is_set() and not snapshot.finished:
                break
    signal.signal(signal.SIGINT, before)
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
    print(f"{rows['table']:,} entities from {rows['mentions']:,} mentions, in {out}")


def run(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A table of mentions, annotated text or documents.")],
    out: Annotated[Path, typer.Option(help="The folder for the result.")],
    seeds: Annotated[Path | None, typer.Option(help="The table's columns, and a few known rows.")] = None,
    preset: Annotated[
        str | None, typer.Option(help="Columns in place of seeds: people, organisations, players or chinese.")
    ] = None,
    documents: Annotated[Path | None, typer.Option(help="The texts that the mentions come from.")] = None,
    model: Annotated[str, typer.Option(help="document or paper.")] = "document",
    sweeps: Annotated[int | None, typer.Option(help="Run exactly this many sweeps.")] = None,
    chains: Annotated[int, typer.Option(help="Independent samplers, run in parallel.")] = 2,
    seed: Annotated[int, typer.Option(help="One seed number gives one result.")] = 0,
    threshold: Annotated[float | None, typer.Option(help="The probability that fills a cell.")] = None,
    min_count: Annotated[int, typer.Option(help="Give no row to spellings seen fewer times.")] = 1,
    options: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. Repeatable.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the text files, if it is misread.")] = None,
    scheduler: Scheduler = None,
    block_size: Annotated[
        int | None, typer.Option(help="Read Parquet in parts, and sample blocks of about this many mentions.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in the folder.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")] = False,
) -> None:
    """Infer a table of entities from mentions."""
    from canon import io
    from canon.inference.settings import model_settings
    from canon.io.partitions import needs_partitions
    from canon.io.runs import check_no_run, read_run_info

    if seeds and preset:
        raise InputError("--seeds and --preset both give the table's columns. Use one of them.")
    chosen = model_settings(model, _model_options(options or []))
    settings = canon.Settings(chosen, sweeps, chains, seed, threshold, min_count)
    if block_size is not None or (model == "document" and needs_partitions(source)):
        columns = io.read_seeds(seeds, encoding=encoding) if seeds else canon.preset(preset or "people")
        given = {"documents": documents, "encoding": encoding, "block_size": block_size, "overwrite": overwrite}
        _run_in_blocks(source, out, columns, scheduler, settings=settings, **given)
        return
    checkpoint = out / CHECKPOINT
    earlier = read_run_info(out).get("input") if resume and (out / "run.json").exists() else None
    if not overwrite and not earlier:
        check_no_run(out)
    mentions, seed_table, texts = read_inputs(source, seeds, documents, encoding, scheduler)
    start_quickly()
    if checkpoint.exists() and not resume:
        if not overwrite:
            raise InputError(f"{out} holds an unfinished run. Add --resume to go on, or --overwrite to start again.")
        checkpoint.unlink()

    seed_table = canon.preset(preset) if preset else seed_table
    with canon.connect(scheduler) as executor:
        snapshots = canon.stream(
            mentions, seed_table, documents=texts, settings=settings, checkpoint=checkpoint, executor=executor
        )
        result = _watch(snapshots).result()
    canon.save_result(result, out, overwrite=overwrite or earlier == result.info["input"])
    print(f"{len(result.table):,} entities from {len(mentions):,} mentions, in {out}")
    if left_out := int((result.group < 0).sum()):
        print(f"{left_out:,} mentions hold no word or are under --min-count. Their entity is blank.")
    if not result.info["finished"]:
        print(f"Stopped after {result.info['sweeps']} sweeps. Add --resume to go on.", file=sys.stderr)
        raise typer.Exit(STOPPED)
