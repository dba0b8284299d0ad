"""What a project is scored against, its scores, and its experiments."""

from collections import deque
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import pandas as pd

from canon import io
from canon.corpus.frames import as_text, place
from canon.errors import UNFINISHED, CanonError, InputError
from canon.evaluation.clusters import GOLD_COLUMN, gold_ids, has_gold
from canon.evaluation.experiment import Experiment, Plan, run_experiment
from canon.evaluation.report import describe_settings, report_html
from canon.evaluation.scoring import Evaluation, evaluate
from canon.evaluation.tables import reference_problems
from canon.paths import APP_FOLDER
from canon.results.result import Result
from canon.workspace.background.jobs import Job
from canon.workspace.background.scheduler import cluster_of
from canon.workspace.data import Data
from canon.workspace.project import Project
from canon.workspace.samples import SPREADSHEET
from canon.workspace.storage import disk
from canon.workspace.storage.store import Edit
from canon.workspace.wording import count

REFERENCE, GOLD = "evaluation.reference", "evaluation.gold"
REVIEWED = "your reviewed table"
_RESULT = "experiment.json"
_recent: deque[tuple[Result, object, Evaluation]] = deque(maxlen=3)


class Scoring:
    """A project's answers: a reference table, gold ids, or both. Changes to them are in the project's history."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._jobs = project.jobs("experiments")

    @property
    def reference_source(self) -> str | None:
        """Where the reference came from, if there is one. A sample starts with its own."""
        saved = self._project.get(REFERENCE)
        if saved is None and self._sample() not in (None, SPREADSHEET):
            return "the sample"
        return saved["source"] if saved else None

    def reference(self) -> pd.DataFrame | None:
        saved = self._project.get(REFERENCE)
        if saved is None and (sample := self._sample()) and sample != SPREADSHEET:
            return io.read_seeds(APP_FOLDER / "sample_data" / sample / "reference.csv")
        return self._project.read_frame(saved["frame"]) if saved else None

    def set_reference(self, reference: pd.DataFrame | None) -> None:
        """Score against this table, or against none."""
        if reference is not None and (problems := reference_problems(reference)):
            raise InputError(problems)
        with self._project.edit("Removed the reference" if reference is None else "Set the reference") as edit:
            self._keep(edit, REFERENCE, reference)

    @property
    def gold_source(self) -> str | None:
        """Where the gold ids came from, if there are any. By default they are the mentions' `gold_entity`."""
        if (saved := self._saved_gold()) is None:
            return f"the {GOLD_COLUMN} column" if has_gold(self._project.data.mentions) else None
        return saved.get("source")

    def gold(self) -> pd.Series | None:
        """An id for each of the project's mentions; "" where it is unknown, as for mentions added since."""
        mentions = self._project.data.mentions
        if (saved := self._saved_gold()) is None:
            return gold_ids(mentions, mentions) if has_gold(mentions) else None
        return (
            self._project.read_frame(saved["frame"])[GOLD_COLUMN].reindex(mentions.index, fill_value="")
            if saved
            else None
        )

    def set_gold(self, gold: pd.DataFrame | str | None) -> None:
        """Take the gold ids from a table with a `gold_entity` column, or from this column of the mentions."""
        with self._project.edit("Removed the true ids" if gold is None else "Set the true ids") as edit:
            mentions = self._project.data.mentions
            if isinstance(gold, str):
                if gold not in mentions:
                    raise InputError(f"The mentions have no column “{gold}”. They have: {', '.join(mentions.columns)}.")
                ids = mentions.loc[:, [gold]].set_axis([GOLD_COLUMN], axis="columns")
                ids.attrs["source"] = f"the {gold} column"
                gold = ids
            self._keep(edit, GOLD, None if gold is None else gold_ids(gold, mentions).to_frame(GOLD_COLUMN), gold)

    def save_table_as_reference(self) -> None:
        """Make the table, with all decisions, the reference, and its mentions' rows the gold ids."""
        with self._project.edit("Saved the table as the reference") as edit:
            result = self._result()
            table = result.table[["entity", *result.columns]]
            if problems := reference_problems(table):
                raise InputError(problems)
            for key, frame in (REFERENCE, table), (GOLD, result.mentions["entity"].to_frame(GOLD_COLUMN)):
                frame.attrs["source"] = REVIEWED
                self._keep(edit, key, frame)

    @property
    def ready(self) -> bool:
        return bool(self.reference_source or self.gold_source)

    def evaluate(self, solver: str = "scipy") -> Evaluation:
        """Score the project's table, with all decisions."""
        project, result = self._project, self._result()
        key = project.get(REFERENCE), project.get(GOLD), project.data.log, solver
        for scored, earlier, evaluation in list(_recent):
            if scored is result and earlier == key:
                return evaluation
        gold = self.gold()
        gold = None if gold is None else gold.head(len(result.mentions))
        evaluation = evaluate(result, self.reference(), gold, solver=solver)
        _recent.append((result, key, evaluation))
        return evaluation

    def report(self, experiment: Job | None = None, solver: str = "scipy") -> str:
        """The scores and errors as one HTML file, with an experiment, by default the latest, unless it is outdated."""
        project, caveats = self._project, self.caveats()
        sources = {"Reference": self.reference_source, "True ids": self.gold_source}
        about: dict[str, object] = {role: PurePath(source).name for role, source in sources.items() if source}
        evaluation = None
        if self.ready and (run := project.runs.current()):
            evaluation = self.evaluate(solver)
            about["Table"] = f"Run {run.number}, with {count(len(project.decisions.all()), 'decision')}"
            about["Settings"] = describe_settings(run.arguments["settings"])
            about["Cells are filled from"] = f"{self._result().info['threshold']:.0%}"
            caveats += [UNFINISHED] * (not self._result().info["finished"])
        job = experiment or self._jobs.latest()
        if job and (reason := self.why_outdated(job)):
            job, caveats = None, [*caveats, f"{reason} Its scores are left out."]
        found = self.experiment(job) if job else None
        return report_html(evaluation, found, title=project.name, about=about, caveats=caveats)

    def caveats(self) -> list[str]:
        """Why the project's scores may flatter it, or may not be those of its present data."""
        runs, sources = self._project.runs, (self.reference_source, self.gold_source)
        lines = []
        if self._sample():
            lines.append(
                "The sample is invented and model-labelled, so its scores do not measure accuracy on real text."
            )
        if REVIEWED in sources:
            lines.append("The answers were saved from this project's own table, so they share its uncorrected errors.")
        if (run := runs.current()) and (changes := runs.describe_changes(run)):
            lines.append(changes)
        return lines

    def why_outdated(self, experiment: Job) -> str:
        """Why an experiment's scores cannot be compared with the project's present ones, or "" if they can."""
        stored, present = experiment.arguments["frames"], self._experiment_frames()
        changes = ["data"] * (experiment.arguments["data"] != self._project.data.log)
        for name, words in ("reference", "reference"), ("gold", "true ids"), ("seeds", "seeds"):
            then = self._project.read_frame(stored[name]) if name in stored else None
            if not _have_the_same_cells(then, present.get(name)):
                changes.append(words)
        if not changes:
            return ""
        return f"You have changed the {' and the '.join(changes)} since experiment {experiment.number} was run."

    def start_experiment(self, plan: Plan | None = None) -> Job:
        """Run the comparisons in the background, on the data, seeds and answers as they are now, without decisions."""
        project = self._project
        with project.locked():
            if any(job.running for job in self._jobs.all()):
                raise CanonError("An experiment is running already. Wait for it, or stop it.")
            problems = project.seeds.problems()
            if not self.ready:
                problems.append("There is nothing to score against. Add a reference table or true ids.")
            if problems:
                raise InputError(problems)
            stored = {name: project.write_frame(frame) for name, frame in self._experiment_frames().items()}
            return self._jobs.start(
                perform_experiment, plan=asdict(plan or Plan()), data=project.data.log, frames=stored
            )

    def experiments(self) -> list[Job]:
        """Newest first."""
        return self._jobs.all()

    def experiment(self, job: Job) -> Experiment | None:
        """What a job has found so far."""
        saved = disk.read_json(job.folder / _RESULT)
        return Experiment.from_json(saved) if saved else None

    def delete_experiment(self, job: Job) -> None:
        self._jobs.delete(job)

    def _experiment_frames(self) -> dict[str, pd.DataFrame]:
        gold = self.gold()
        frames = {
            "seeds": self._project.seeds.frame(),
            "reference": self.reference(),
            "gold": None if gold is None else gold.to_frame(GOLD_COLUMN),
        }
        return {name: frame for name, frame in frames.items() if frame is not None}

    def _keep(self, edit: Edit, key: str, frame: pd.DataFrame | None, origin: pd.DataFrame | None = None) -> None:
        if frame is None:
            edit.set(key, {})
            return
        stored = self._project.write_frame(frame.apply(as_text).reset_index(drop=True))
        source = place(frame if origin is None else origin, "a table")
        edit.set(key, {"source": source, "frame": stored, "data": list(self._project.data.log)})

    def _saved_gold(self) -> dict[str, Any] | None:
        """Ids that were saved for data which has since been replaced do not count."""
        saved = self._project.get(GOLD)
        return None if saved and not self._project.data.extends(saved["data"]) else saved

    def _sample(self) -> str | None:
        """The sample that the project's data is, unless that has been replaced."""
        sample = self._project.setting("sample")
        return sample if any(part.source == f"the {sample} sample" for part in self._project.data.parts) else None

    def _result(self) -> Result:
        if (result := self._project.result()) is None:
            raise CanonError("The project has no table yet. Start a run first.")
        return result


def _have_the_same_cells(one: pd.DataFrame | None, other: pd.DataFrame | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.reset_index(drop=True).astype("str").equals(other.reset_index(drop=True).astype("str"))


def perform_experiment(job: Job, plan: dict[str, Any], data: dict[str, Any], frames: dict[str, str]) -> None:
    project = Project(job.project_folder)
    given, chosen, saved = Data.of(project, data), Plan(**plan), 0

    def progress(so_far: Experiment) -> bool:
        nonlocal saved
        if len(so_far.scores) > saved:
            disk.write_json(job.folder / _RESULT, so_far.to_json())
            saved = len(so_far.scores)
        finished = len(so_far.scores.drop_duplicates(["system", "run"])) if saved else 0
        job.report(f"{finished} of {len(chosen.trials())} runs are done", so_far.done)
        return not job.stopping

    tables: dict[str, Any] = {name: project.read_frame(stored) for name, stored in frames.items()}
    with cluster_of(job.project_folder) as executor:
        found = run_experiment(
            given.mentions, documents=given.documents, plan=chosen, executor=executor, progress=progress, **tables
        )
    disk.write_json(job.folder / _RESULT, found.to_json())
