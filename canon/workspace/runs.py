"""A project's runs. Each is a background job that records its input, so that it can be resumed exactly."""

import shutil
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from canon.errors import CanonError, InputError
from canon.results.corrections import with_decisions
from canon.results.format_1 import bound_by
from canon.results.result import Result
from canon.results.rules import Decision, constraints_of, fitting
from canon.results.store import load_result, save_result
from canon.sampling.settings import Settings, model_settings
from canon.workspace.background.jobs import Job, Jobs, keep_ready
from canon.workspace.background.scheduler import cluster_of, scheduler_of, set_scheduler
from canon.workspace.compare import Comparison, compare
from canon.workspace.data import Data
from canon.workspace.decisions import Decisions
from canon.workspace.live_view import LiveView
from canon.workspace.seeds import SeedTable
from canon.workspace.storage.store import Store
from canon.workspace.tagging.choice import chosen_tagger, own_tagger

SETTINGS, PREFERRED = "run settings", "preferred run"


class Run(Job):
    """While it runs, its status's `detail` holds `sweep`, `sweeps`, `seconds_left`, `rows`, `trace`, the top of the
    `table`, and the row and column of each cell there that has just `changed`.
    """

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.arguments["settings"])

    @property
    def extends(self) -> int | None:
        """The number of the run to whose table this one only added new mentions, if it did."""
        return int(self.arguments["previous"]) if self.arguments.get("only_new") else None

    @property
    def has_result(self) -> bool:
        return bool(self.result_folders())

    def result_folders(self) -> list[Path]:
        """Each is named for its sweep, the latest last. A resumed run removes the old one once the new is whole."""
        return sorted(path.parent for path in self.folder.glob("result-*/run.json"))

    @property
    def first_names(self) -> dict[str, str]:
        """What `Decisions.first_names` was when the run started."""
        return self.arguments.get("first_names", {})

    def result(self, decisions: Iterable[Decision] | None = None, threshold: float | None = None) -> Result:
        """What the run found, with exactly those of these decisions that concern it, or else with its own."""
        if not (folders := self.result_folders()):
            raise CanonError(f"Run {self.number} has no result.")
        with _loading.setdefault(self.folder, threading.Lock()):  # Two tabs that ask at once share the work.
            return _corrected(folders[-1], None if decisions is None else tuple(decisions), threshold)

    def additions(self) -> Comparison | None:
        """What a run that `extends` another changed, while both have their results."""
        folders = [run.result_folders() for run in (Run(self.folder.with_name(str(self.extends))), self)]
        if not self.extends or not all(folders):
            return None
        return _additions(folders[0][-1], folders[1][-1], tuple(map(Decision.from_json, self.arguments["decisions"])))


_loading: dict[Path, threading.Lock] = {}


@lru_cache(maxsize=3)
def _loaded(folder: Path) -> Result:
    result, arguments = load_result(folder), Run(folder.parent).arguments
    if result.decisions or not arguments["decisions"]:
        return result
    # A result of format 1 does not carry the decisions that bound it, but the run's record has them.
    previous = None
    if arguments["previous"] is not None:
        with suppress(CanonError):
            previous = Run(folder.parent.with_name(str(int(arguments["previous"])))).result()
    decisions = fitting(map(Decision.from_json, arguments["decisions"]), len(result.inputs))
    return bound_by(result, decisions, previous)


@lru_cache(maxsize=4)
def _corrected(folder: Path, decisions: tuple[Decision, ...] | None, threshold: float | None) -> Result:
    if threshold is not None:
        return _corrected(folder, decisions, None).with_threshold(threshold)
    result = _loaded(folder)
    return result if decisions is None else with_decisions(result, fitting(decisions, len(result.inputs)))


@lru_cache(maxsize=2)
def _additions(before: Path, after: Path, decisions: tuple[Decision, ...]) -> Comparison:
    return compare(_corrected(before, decisions, None), _loaded(after))


class Runs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs = Jobs(store.folder / "runs")

    def all(self) -> list[Run]:
        """Newest first."""
        return [Run(job.folder) for job in self._jobs.all()]

    def damaged(self) -> list[Run]:
        """The runs whose record cannot be read. They can only be deleted."""
        return [Run(job.folder) for job in self._jobs.damaged()]

    def latest(self) -> Run | None:
        return next(iter(self.all()), None)

    def of_present_data(self) -> list[Run]:
        """Newest first, without the runs on data that has since been replaced or undone."""
        data = Data.of(self._store)
        return [run for run in self.all() if data.extends(run.arguments["data"])]

    def current(self) -> Run | None:
        """The run whose table the project shows: the newest finished one for its data.

        A stopped run counts only if it is preferred, or if none has finished.
        """
        runs, preferred = [run for run in self.of_present_data() if run.has_result], self._store.get(PREFERRED)
        counted = (run for run in runs if run.number == preferred or run.status.state == "finished")
        return next(counted, runs[0] if runs else None)

    def prefer(self, run: Run | None) -> None:
        """Show a stopped run's table in place of the earlier finished ones. None goes back to those."""
        description = f"Chose the unfinished table of run {run.number}" if run else "Went back to the finished table"
        with self._store.edit(description) as edit:
            edit.set(PREFERRED, run and run.number)

    def hides_a_finished_table(self) -> bool:
        """Whether `prefer(None)` would bring back a finished table."""
        current, states = self.current(), {run.number: run.status.state for run in self.of_present_data()}
        return current is not None and states.get(current.number) != "finished" and "finished" in states.values()

    def changes_since(self, run: Run) -> list[str]:
        """Which of "data", "seeds", "decisions", "tagger" and "settings" are no longer as this run had them."""
        decisions = [Decision.from_json(decision).to_json() for decision in run.arguments["decisions"]]
        then = {"tagger": 0, **run.arguments, "decisions": decisions}
        changes = [name for name, value in self._input().items() if name != "first_names" and value != then[name]]
        is_reconfigured = self._store.get(SETTINGS) is not None and self.settings != run.settings
        return changes + ["settings"] * is_reconfigured

    def describe_changes(self, run: Run) -> str:
        """A sentence on what this run's table does not reflect, or "". Decisions show in it at once."""
        changes = [name for name in self.changes_since(run) if name != "decisions"]
        return f"You have changed the {' and the '.join(changes)} since this table was built." if changes else ""

    @property
    def settings(self) -> Settings:
        """What the next run will use. An evidence column that the data no longer has is left out."""
        saved = self._store.get(SETTINGS)
        if saved and (chosen := saved["options"].get("evidence")):
            present = Data.of(self._store).other_columns
            saved["options"]["evidence"] = [heading for heading in chosen if heading in present] or None
        return Settings() if saved is None else Settings.from_json(saved)

    def configure(self, settings: Settings) -> None:
        with self._store.edit("Changed the run settings") as edit:
            if settings != self.settings:
                edit.set(SETTINGS, settings.to_json())

    @property
    def scheduler(self) -> str:
        """The Dask scheduler for the runs, name finding, tagging and experiments of the whole workspace, or ""."""
        return scheduler_of(self._store.folder)

    @scheduler.setter
    def scheduler(self, address: str) -> None:
        set_scheduler(self._store.folder, address)

    def start(self, settings: Settings | None = None) -> Run:
        """Start a run in the background, on the data, seeds and decisions as they are now."""
        with self._store.locked():
            self._refuse_if_busy()
            problems = SeedTable(self._store).problems()
            if not Data.of(self._store).size:
                problems.append("The project has no mentions yet. Add documents or mentions first.")
            if problems:
                raise InputError(problems)
            current = self.current()
            settings = settings or self.settings
            job = self._jobs.start(
                perform_run,
                warm_up=(warm_up, settings.model.name),
                settings=settings.to_json(),
                previous=current and current.number,
                **self._input(),
            )
        return Run(job.folder)

    def addable(self) -> int:
        """How many new mentions `extend` would add. 0 if anything but the decisions has changed too."""
        data, current = Data.of(self._store), self.current()
        if current is None or {"seeds", "tagger", "settings"} & set(self.changes_since(current)):
            return 0
        later = list(data.log.values())[len(current.arguments["data"]) :]
        return 0 if any(entry.get("changed") for entry in later) else sum(entry["size"] for entry in later)

    def extend(self) -> Run:
        """Start a run that adds the new mentions to the current table, and leaves the earlier ones in their rows."""
        with self._store.locked():
            self._refuse_if_busy()
            current = self.current()
            if current is None or not self.addable():
                raise CanonError("This needs a table, new mentions and no other change. Start a whole run instead.")
            job = self._jobs.start(
                perform_run,
                warm_up=(warm_up, current.settings.model.name),
                settings=current.arguments["settings"],
                previous=current.number,
                only_new=True,
                **self._input(),
            )
        return Run(job.folder)

    def get_ready(self) -> None:
        """Have a worker load the model now, so that the next run starts without delay."""
        keep_ready((warm_up, self.settings.model.name))

    def resume(self) -> Run:
        """Continue the latest run from its checkpoint. The result is that of an unbroken run."""
        with self._store.locked():
            self._refuse_if_busy()
            run = self.latest()
            if run is None or run.status.state == "finished":
                raise CanonError("There is no unfinished run to resume.")
            run.launch(perform_run, (warm_up, run.settings.model.name))
        return run

    def delete(self, run: Run) -> None:
        with self._store.locked():
            latest = self.latest()
            if latest and latest.arguments["previous"] == run.number and latest.status.state != "finished":
                raise CanonError(f"Run {latest.number} builds on this one. Finish or delete that run first.")
            self._jobs.delete(run)
        self._store.tidy()

    def _input(self) -> dict[str, Any]:
        return {
            "data": Data.of(self._store).log,
            "seeds": SeedTable(self._store).frame().to_dict("list"),
            "decisions": [decision.to_json() for decision in Decisions(self._store).all().values()],
            "tagger": chosen_tagger(self._store),
            "first_names": Decisions(self._store).first_names(),
        }

    def _refuse_if_busy(self) -> None:
        if (run := self.latest()) and run.running:
            raise CanonError(f"Run {run.number} is still going. Wait for it, or stop it first.")


def warm_up(model: str) -> None:
    from canon.sampling.driver import infer

    mentions = pd.DataFrame({"mention": ["Ada Kell", "Kell", "Ms. Kell"], "doc_id": "1"})
    infer(mentions, settings=Settings(model_settings(model), sweeps=4))


def perform_run(
    job: Job,
    *,
    data: Mapping[str, Any],
    seeds: Mapping[str, list[str]],
    decisions: list[Mapping[str, Any]],
    settings: Mapping[str, Any],
    previous: int | None,
    only_new: bool = False,
    tagger: int = 0,
    first_names: Mapping[str, str] | None = None,  # only kept in the run's record
) -> None:
    """The worker's side of a run."""
    from canon.review.growth.extension import Extension
    from canon.sampling.driver import stream

    chosen = Settings.from_json(settings)
    job.report("Reading the mentions")
    store = Store(job.project_folder)
    corpus, nominal_tagger = Data.of(store, data), own_tagger(store, tagger)
    decided = [Decision.from_json(decision) for decision in decisions]
    try:
        before = None if previous is None else Run(job.folder.with_name(str(int(previous)))).result(decided)
    except CanonError:
        if only_new:
            raise
        before = None  # A whole run takes only its ids from the last table, and is the remedy for a damaged one.
    decided, checkpoint = fitting(decided, corpus.size), job.folder / "checkpoint.npz"
    if only_new and before:
        new = corpus.mentions.iloc[len(before.mentions) :]
        extension = Extension(before, new, documents=corpus.documents, tagger=nominal_tagger, decisions=decided)
        run, live = partial(extension.stream, checkpoint=checkpoint), LiveView(job, before.table)
    else:
        extension, live = None, LiveView(job)
        run = partial(
            stream,
            corpus.mentions,
            pd.DataFrame(seeds, dtype="str"),
            documents=corpus.documents,
            tagger=nominal_tagger,
            settings=chosen,
            constraints=constraints_of(decided),
            previous=before,
            checkpoint=checkpoint,
        )
    with cluster_of(job.project_folder) as executor, closing(run(executor=executor)) as snapshots:
        for snapshot in snapshots:
            live.show(snapshot)
            if job.stopping:
                break
    job.report("Saving the table", 1.0, **live.detail)
    result = extension.result(snapshot) if extension else snapshot.result()
    if not (folder := job.folder / f"result-{snapshot.sweep:09}").exists():
        save_result(result, folder)
    for earlier in Run(job.folder).result_folders()[:-1]:
        shutil.rmtree(earlier)
    live.describe(snapshot, result.table)
    job.report("Saved the table", snapshot.sweep / snapshot.sweeps, **live.detail)
    if snapshot.finished:
        job.withdraw_stop()
