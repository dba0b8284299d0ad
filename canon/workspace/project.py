"""One project: its data, seeds, runs and decisions, each edit saved at once."""

from pathlib import Path
from typing import IO

import pandas as pd

from canon import io
from canon.errors import CanonError, InputError
from canon.io.exports.kinds import kind_tables
from canon.io.files.atomic import atomic_file
from canon.results.corrections import check_decision
from canon.results.decisions import Decision
from canon.results.result import Result
from canon.review.queue import Question
from canon.workspace import data, decisions
from canon.workspace.background.jobs import Jobs
from canon.workspace.explore import Explorer
from canon.workspace.lists import OwnList
from canon.workspace.queries.questions import open_questions
from canon.workspace.runs import Run, Runs
from canon.workspace.seeds import SeedTable
from canon.workspace.storage.archive import write_archive
from canon.workspace.storage.store import Store

MOST_NAME_CHARACTERS = 120
_THRESHOLD = "threshold"


class Project(Store):
    """Get one from a `Workspace`. It holds no state of its own, so it always shows what other tabs have saved."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.seeds = SeedTable(self)
        self.decisions = decisions.Decisions(self, self.result)
        self.runs = Runs(self)
        self.list = OwnList(self)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        return self.setting("name", "")

    def rename(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= MOST_NAME_CHARACTERS:
            raise InputError(f"Give the project a name of 1 to {MOST_NAME_CHARACTERS} characters.")
        self.set_setting("name", name)

    def jobs(self, kind: str) -> Jobs:
        """The background jobs of one kind, such as "experiments". They live in a folder of that name."""
        return Jobs(self.folder / kind)

    @property
    def data(self) -> data.Data:
        return data.Data.of(self)

    def add_data(
        self,
        mentions: pd.DataFrame,
        documents: pd.DataFrame | None = None,
        *,
        source: str = "a table",
        replace: bool = False,
    ) -> None:
        """Add mentions, with their documents if there are any. Replacing the data drops the decisions about it."""
        with self.edit("") as edit:
            if replace:
                edit.clear(data.KEY)
                self.decisions.clear(edit)
            data.add_part(self, edit, data.Data(self, {}) if replace else self.data, mentions, documents, source)
            if replace:
                edit.description = f"Replaced the data with {source}"

    def result(self) -> Result | None:
        """The current run's result, with every decision and the chosen threshold. None before the first run."""
        return None if self.runs.current() is None else self._required_result()

    def set_threshold(self, threshold: float) -> None:
        """Fill a cell only if its likeliest value has at least this probability."""
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}, but must be from 0 to 1.")
        with self.edit(f"Set the threshold for filling cells to {threshold:.0%}") as edit:
            edit.set(_THRESHOLD, threshold)

    def decide(self, decision: Decision, *, about: Result | None = None) -> None:
        """Save a decision. It shows in `result()` at once, and binds every later run.

        With `about`, the result that it was made from, it is refused if that table has since been replaced.
        """
        with self.edit(decision.description) as edit:
            result = self._required_result()
            if about is not None and about.info["input"] != result.info["input"]:
                raise CanonError("The table has just been rebuilt, so this was not saved. Look at it again.")
            check_decision(result, result.decisions, decision)
            self.decisions.add(edit, decision, self._required_run().first_names)

    def questions(self) -> list[Question]:
        """The doubtful cases, those that settle the most mentions first. `review.answer` makes a decision of one."""
        run = self._required_run()
        result = run.result(self.decisions.for_run(run.first_names))
        return open_questions(run.result_folders()[-1], result, list(result.decisions), self.decisions.skipped())

    def promote(self, entity: str) -> None:
        """Make a row of the result a seed. It keeps its id."""
        result = self._required_result()
        row, seed = (frame[frame["entity"] == entity].to_dict("records") for frame in (result.table, result.seeds))
        if not row:
            raise InputError(f"The table has no row “{entity}”. It may have been merged into another.")
        self.seeds.put(entity, row[0], seed[0] if seed else {}, Explorer.of(result).kind(entity))

    def export_bytes(self, what: str, format: str, *, only: str = "all") -> bytes:
        """The corrected result as a file's contents. `canon.io.EXPORT_FORMATS` lists what and how.

        `only` is one of `Explorer.filters`, such as "people": just those rows, their columns and their mentions.
        """
        result = self._required_result()
        table, mentions = result.table, result.mentions
        if only != "all":
            columns = kind_tables(table).get(only, table).columns
            table = table.iloc[Explorer.of(result).find(only=only)][columns]
            mentions = mentions[mentions["entity"].isin(table["entity"])]
        return io.export_bytes(
            what,
            format,
            table=table,
            mentions=mentions,
            cells=result.cells,
            documents=self.data.documents,
            layout=self.data.layout,
            finished=result.info["finished"],
            ties=ties.frame() if (ties := self.list.ties(result)) else None,
        )

    def export(self, target: str | Path | IO[bytes], *, overwrite: bool = False) -> None:
        """Write the whole project as one zip file, which `Workspace.import_archive` reads."""
        if not isinstance(target, str | Path):
            write_archive(self, target)
        else:
            with atomic_file(target, overwrite=overwrite) as file:
                write_archive(self, file)

    def _required_run(self) -> Run:
        if (run := self.runs.current()) is None:
            raise CanonError("The project has no table yet. Start a run first.")
        return run

    def _required_result(self) -> Result:
        run = self._required_run()
        return run.result(self.decisions.for_run(run.first_names), self.get(_THRESHOLD))
