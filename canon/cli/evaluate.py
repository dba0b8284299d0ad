"""`canon evaluate` and `canon experiment`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import canon
from canon.cli.console import STOPPED, stop_request, tell
from canon.cli.folders import is_finished, warn_if_unfinished
from canon.cli.inputs import read_inputs
from canon.cli.options import AsJson, Documents, Encoding, Input, Overwrite, Scheduler, Seeds
from canon.cli.outputs import check_output
from canon.errors import UNFINISHED, InputError

if TYPE_CHECKING:
    import pandas as pd

ERRORS_SHOWN = 5

Reference = Annotated[Path | None, typer.Option(help="A table with a row for each true entity.")]
Gold = Annotated[Path | None, typer.Option(help="The mentions with a gold_entity column. By default, the input's.")]
Report = Annotated[Path | None, typer.Option(help="Write the whole report as one HTML file.")]


def _answers(
    reference: Path | None, gold: Path | None, mentions: "pd.DataFrame", encoding: str | None
) -> tuple["pd.DataFrame | None", "pd.DataFrame | None"]:
    from canon import io
    from canon.evaluation.clusters import has_gold
    from canon.evaluation.files import read_gold

    table = io.read_seeds(reference, encoding=encoding) if reference else None
    ids = read_gold(gold, encoding=encoding) if gold else None
    tell(*(note for frame in (table, ids) if frame is not None for note in frame.attrs["notes"]))
    if ids is None and has_gold(mentions):
        ids = mentions
    if table is None and ids is None:
        raise InputError("There is nothing to score against. Give --reference, --gold or both.")
    return table, ids


def _name_answers(reference: Path | None, gold: Path | None, default_gold: Path | None) -> dict[str, object]:
    """Only the files' names: a report is passed on, and should not tell of its author's folders."""
    files = {"Reference": reference, "True ids": gold or default_gold}
    return {role: path.name for role, path in files.items() if path}


def _settings_of(folder: Path) -> str:
    """Another tool's output has none."""
    from canon.evaluation.report import describe_settings
    from canon.io.runs import read_run_info

    return "" if is_finished(folder) is None else describe_settings(read_run_info(folder)["settings"])


def _show(frame: "pd.DataFrame") -> None:
    first = frame.columns[0]
    pad = f"{{:<{frame[first].str.len().max()}}}".format
    print(frame.assign(**{first: frame[first].map(pad)}).rename(columns={first: pad(first)}).to_string(index=False))


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A folder with table.csv and mentions.csv.")],
    reference: Reference = None,
    gold: Gold = None,
    solver: Annotated[str, typer.Option(help="scipy or lapjv.")] = "scipy",
    report: Report = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a run against a reference table or gold ids."""
    from canon import io
    from canon.evaluation.files import read_output
    from canon.io.runs import run_files

    if report:
        check_output(report, [reference, gold, *run_files(folder)], overwrite=overwrite)
    output = read_output(folder, table=reference is not None, mentions=gold is not None)
    evaluation = canon.evaluate(output, *_answers(reference, gold, output.mentions, encoding), solver=solver)
    warn_if_unfinished(folder)
    if report:
        about = _name_answers(reference, gold, folder / "mentions.csv" if evaluation.overlap else None)
        html = canon.report_html(
            evaluation,
            title=f"Evaluation of {folder.resolve().name}",
            about=about | {"Settings": _settings_of(folder)},
            caveats=[UNFINISHED] * (is_finished(folder) is False),
        )
        io.write_text(report, html, overwrite=overwrite)
    if as_json:
        print(json.dumps(evaluation.to_json(), indent=2))
        return
    _show(evaluation.summary())
    print(f"\n{evaluation.coverage()}")
    if len(errors := evaluation.errors):
        print(f"\nThe costliest of {len(errors):,} errors, in points out of 100:")
        for error in errors.head(ERRORS_SHOWN).itertuples():
            print(f"{error.cost:6.2f}  {error.kind}: {error.description}")


def experiment(
    source: Input,
    seeds: Seeds = None,
    documents: Documents = None,
    reference: Reference = None,
    gold: Gold = None,
    systems: Annotated[
        list[str] | None,
        typer.Option(
            "--system",
            help="document, paper, no-features, no-context, no-noise, no-transitions, eisenstein, linkage-edit, "
            "linkage-context or fingerprint. Repeatable. By default, all.",
        ),
    ] = None,
    runs: Annotated[int, typer.Option(help="Runs of each sampled system.")] = 3,
    seed: Annotated[int, typer.Option(help="The seed number of the first run.")] = 0,
    sweeps: Annotated[int | None, typer.Option(help="The length of each run.")] = None,
    min_count: Annotated[int, typer.Option(help="Give no row to spellings seen fewer times. The paper has 5.")] = 1,
    published: Annotated[str | None, typer.Option(help="Use the paper's settings for politics or sports.")] = None,
    points: Annotated[int, typer.Option(help="How many merges of a single-linkage curve to score.")] = 100,
    scheduler: Scheduler = None,
    report: Report = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the models, their ablations and the baselines."""
    from tqdm import tqdm

    from canon import io

    plan = canon.Plan(systems or canon.Plan.systems, runs, seed, sweeps, min_count, published, points)
    if report:
        check_output(report, [source, seeds, documents, reference, gold], overwrite=overwrite)
    mentions, seed_table, texts = read_inputs([source], seeds, documents, scheduler, encoding=encoding)
    table, ids = _answers(reference, gold, mentions, encoding)
    with (
        stop_request() as stop,
        canon.connect(scheduler) as executor,
        tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False, disable=None) as bar,
    ):

        def progress(so_far: canon.Experiment) -> bool:
            bar.update(so_far.done - bar.n)
            return not stop.is_set()

        found = canon.run_experiment(
            mentions,
            seed_table,
            reference=table,
            gold=ids,
            documents=texts,
            plan=plan,
            executor=executor,
            progress=progress,
        )
    for note in found.notes:
        tell(f"Left out: {note}")
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    elif len(found.scores):
        _show(found.summary_text())
    if report:
        about = _name_answers(reference, gold, None if ids is None else source) | {"Seeds": seeds and seeds.name}
        html = canon.report_html(experiment=found, title=f"Experiment on {source.name}", about=about)
        io.write_text(report, html, overwrite=overwrite)
    if found.done < 1:
        tell("Stopped. Only the runs that had finished are shown.")
        raise typer.Exit(STOPPED)
