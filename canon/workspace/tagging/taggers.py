"""A project's own nominal taggers: training them in the background, and the paper's tables."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import pandas as pd

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.nominal import corpus, experiments
from canon.tagging.nominal.settings import TaggerSettings
from canon.workspace.background.jobs import Job
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.choice import CHOSEN, TRAININGS, chosen_tagger
from canon.workspace.tagging.models import Model, Models, split_test


class MadeTables(NamedTuple):
    """The paper's tables by title. They are outdated once the sentences that they measure have changed."""

    tables: dict[str, pd.DataFrame]
    made_at: float
    is_outdated: bool


class Taggers(Models):
    def __init__(self, project: Project) -> None:
        super().__init__(project, Sentences(project), project.jobs(TRAININGS))
        self.table_jobs = project.jobs("tagger-tables")

    def _chosen(self) -> int | None:
        return chosen_tagger(self._project)

    def _set_chosen(self, model: Model) -> None:
        self._project.set_setting(CHOSEN, model.number)

    def train(
        self,
        settings: TaggerSettings | None = None,
        *,
        with_default_corpus: bool = True,
        choose_variance: bool = False,
        dictionary: dict[str, str] | None = None,
    ) -> Job:
        """Train on the accepted sentences in the background. The model is put in use unless it scores worse."""
        from canon.workspace.tagging.tagger_jobs import train_job

        accepted = self.sentences.accepted()
        if not (accepted if with_default_corpus else corpus.count_heads(split_test(accepted)[0])):
            raise InputError("There is too little to learn from. Accept some sentences with mentions on Annotate.")
        return self.trainings.start(
            train_job,
            settings=asdict(settings or TaggerSettings()),
            dictionary=dictionary,
            with_default_corpus=with_default_corpus,
            choose_variance=choose_variance,
        )

    def make_tables(self, *, own_sentences: bool) -> Job:
        """Work out the paper's four tables in the background, for the accepted sentences or the default corpus."""
        from canon.workspace.tagging.tagger_jobs import tables_job

        return self.table_jobs.start(tables_job, own_sentences=own_sentences)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `make_tables` finished last, unless their sentences have changed since."""
        made = self.made_tables()
        return made.tables if made and not made.is_outdated else {}

    def made_tables(self, *, own_sentences: bool | None = None) -> MadeTables | None:
        """The last finished tables, of one corpus or of either."""
        for job in self.table_jobs.all():
            own = job.arguments["own_sentences"]
            if own_sentences in (None, own) and (tables := disk.read_json(job.folder / "tables.json")):
                return MadeTables(experiments.tables_from_json(tables), job.started, own and self._is_outdated(job))
        return None

    def _is_outdated(self, job: Job) -> bool:
        accepted = self.sentences.accepted()
        # Tables from release 1.0.0 have no record of their sentences.
        recorded = disk.read_json(job.folder / "corpus.json").get("digest")
        return recorded != digest(accepted) if recorded else not accepted


def digest(documents: Sequence[AnnotatedText]) -> str:
    """A hash of labelled sentences, whatever their order."""
    labelled = sorted((d.text, [(span.start, span.end, span.label) for span in d.spans]) for d in documents)
    return hashlib.sha256(json.dumps(labelled).encode()).hexdigest()
