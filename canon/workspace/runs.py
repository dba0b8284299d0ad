"""A project's runs. Each is a background job that records its input, so that it can be resumed exactly."""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from canon.errors import CanonError, InputError
from canon.inference.corrections import apply_decisions
from canon.inference.decisions import Decision, constraints_of
from canon.inference.result import Result
from canon.inference.settings import Settings
from canon.workspace.data import Data
from canon.workspace.decisions import Decisions, fitting
from canon.workspace.jobs import Job, Jobs, keep_ready
from canon.workspace.seeds import SeedTable
from canon.workspace.store import Store

if TYPE_CHECKING:
    from canon.inference.snapshot import Snapshot

LIVE_ROWS = 25
TRACE_POINTS = 120
SECONDS_BETWEEN_TABLES = 0.3
COMPILING = "Compiling the sampler. This happens once, and can take a minute"


class Run(Job):
    """While it runs, its status's `detail` holds `sweep`, `sweeps`, `seconds_left`, `rows`, `table` and `trace`."""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return super().arguments

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.arguments["settings"])

    @property
    def has_result(self) -> bool:
        return (self.folder / "result" / "run.json").is_file()

    def result(self, decisions: Iterable[Decision] = (), threshold: float | None = None) -> Result:
        """What the run found, with those of these decisions that concern it."""
        if not self.has_result:
            raise CanonError(f"Run {self.number} has no result.")
        folder = self.folder / "result"
        return _corrected(folder, (folder / "run.json").stat().st_mtime_ns, tuple(decisions), threshold)


@lru_cache(maxsize=3)
def _loaded(folder: Path, written: int) -> Result:
    from canon.inference.store import load_result

    return load_result(folder)


@lru_cache(maxsize=4)
def _corrected(folder: Path, written: int, decisions: tuple[Decision, ...], threshold: float | None) -> Result:
    if threshold is not None:
        return _corrected(folder, written, decisions, None).with_threshold(threshold)
    result = _loaded(folder, written)
    return apply_decisions(result, fitting(decisions, len(result.mentions), result.columns))


class Runs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs = Jobs(store.folder / "runs")

    def all(self) -> list[Run]:
        """Newest first."""
        return [Run(job.folder) for job in self._jobs.all()]

    def latest(self) -> Run | None:
        return next(iter(self.all()), None)

    def current(self) -> Run | None:
        """The run whose table the project shows: the newest that has a result for its data."""
        data = Data.of(self._store)
        return next((run for run in self.all() if run.has_result and data.extends(run.arguments["data"])), None)

    def changes_since(self, run: Run) -> list[str]:
        """Which of "data", "seeds" and "decisions" are no longer as this run had them."""
        return [name for name, value in self._input().items() if value != run.arguments[name]]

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
            settings = settings or Settings()
            job = self._jobs.start(
                perform_run,
                warm_up=_warm_up_for(settings),
                settings=settings.to_json(),
                previous=current and current.number,
                **self._input(),
            )
        return Run(job.folder)

    def resume(self) -> Run:
        """Continue the latest run from its checkpoint. The result is that of an unbroken run."""
        with self._store.locked():
            self._refuse_if_busy()
            run = self.latest()
            if run is None or run.status.state == "finished":
                raise CanonError("There is no unfinished run to resume.")
            run.launch(perform_run, _warm_up_for(run.settings))
        return run

    def delete(self, run: Run) -> None:
        with self._store.locked():
            latest = self.latest()
            if latest and latest.arguments["previous"] == run.number and latest.status.state != "finished":
                raise CanonError(f"Run {latest.number} builds on this one. Finish or delete that run first.")
            self._jobs.delete(run)

    def _input(self) -> dict[str, Any]:
        return {
            "data": Data.of(self._store).log,
            "seeds": SeedTable(self._store).frame().to_dict("list"),
            "decisions": [decision.to_json() for decision in Decisions(self._store).all().values()],
        }

    def _refuse_if_busy(self) -> None:
        if (run := self.latest()) and run.running:
            raise CanonError(f"Run {run.number} is still going. Wait for it, or stop it first.")


def get_ready() -> None:
    """Have a worker load the default model now, so that the next run starts without delay."""
    keep_ready(warm_up)


def warm_up() -> None:
    from canon.inference.driver import infer

    infer(pd.DataFrame({"mention": ["Ada Kell", "Kell", "Ms. Kell"], "doc_id": "1"}), settings=Settings(sweeps=4))


def _warm_up_for(settings: Settings) -> Any:
    return warm_up if settings.model.name == Settings().model.name else None


def perform_run(
    job: Job,
    *,
    data: Mapping[str, Any],
    seeds: Mapping[str, list[str]],
    decisions: list[Mapping[str, Any]],
    settings: Mapping[str, Any],
    previous: int | None,
) -> None:
    """The worker's side of a run."""
    from canon.inference.compile_state import kernels_cached
    from canon.inference.driver import stream
    from canon.inference.store import save_result

    chosen = Settings.from_json(settings)
    job.report("Reading the mentions" if kernels_cached(chosen.model.name) else COMPILING)
    corpus = Data.of(Store(job.project_folder), data)
    decided = [Decision.from_json(decision) for decision in decisions]
    checkpoint = job.folder / "checkpoint.npz"
    snapshots = stream(
        corpus.mentions,
        pd.DataFrame(seeds, dtype="str"),
        documents=corpus.documents,
        settings=chosen,
        constraints=constraints_of(fitting(decided, corpus.size, list(seeds))),
        previous=None if previous is None else Run(job.folder.with_name(str(int(previous)))).result(decided),
        checkpoint=checkpoint,
    )
    live = _LiveView(job)
    with closing(snapshots):
        for snapshot in snapshots:
            live.show(snapshot)
            if job.stopping:
                break
    job.report("Saving the table", 1.0, **live.detail)
    result = snapshot.result()
    save_result(result, job.folder / "result", overwrite=True)
    live.describe(snapshot, result.table)
    job.report("Saved the table", snapshot.sweep / snapshot.sweeps, **live.detail)
    if not job.stopping:
        checkpoint.unlink(missing_ok=True)


class _LiveView:
    """Reports the top of the table as it changes, spending at most a tenth of the run's time on that."""

    def __init__(self, job: Job) -> None:
        self.detail: dict[str, Any] = {}
        self._job = job
        self._due = 0.0
        self._first: tuple[float, int] | None = None

    def show(self, snapshot: "Snapshot") -> None:
        if (began := time.monotonic()) >= self._due:
            self.describe(snapshot, snapshot.table())
            self._job.report("Working out who is who", snapshot.sweep / snapshot.sweeps, **self.detail)
            self._due = began + max(SECONDS_BETWEEN_TABLES, 10 * (time.monotonic() - began))

    def describe(self, snapshot: "Snapshot", table: pd.DataFrame) -> None:
        self._first = self._first or (time.monotonic(), snapshot.sweep)
        done = snapshot.sweep - self._first[1]
        left = (time.monotonic() - self._first[0]) / done * (snapshot.sweeps - snapshot.sweep) if done else None
        top = table.head(LIVE_ROWS)
        trace = snapshot.trace
        trace = trace[(snapshot.sweep - trace["sweep"]) % (snapshot.sweep // TRACE_POINTS + 1) == 0]
        self.detail = {
            "sweep": snapshot.sweep,
            "sweeps": snapshot.sweeps,
            "seconds": snapshot.seconds,
            "seconds_left": left,
            "rows": len(table),
            "table": top.to_dict("list"),
            "trace": json.loads(trace.to_json(orient="split", index=False)),
        }
