"""A project's own taggers: training them in the background, choosing one, and comparing them.

A quarter of the accepted sentences, chosen by their text, is the test set. Each training makes two models: a trial that
never sees those sentences and is scored on them, and the model to use, which learns from all.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText, Span
from canon.io.files.archives import zip_bytes
from canon.io.files.atomic import atomic_folder
from canon.io.files.sources import Source, name_of
from canon.tagging.nominal import corpus, experiments
from canon.tagging.nominal.scoring import Scores, score_spans
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.store import DEFAULT_MODEL, load_tagger, model_files
from canon.tagging.nominal.tagger import Tagger
from canon.workspace.background.jobs import Job
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging.annotations import Sentences

CHOSEN, NAMES = "nominal.model", "nominal.names"
# Not five, which would leave empty the first of the five folds that tune a threshold.
TEST_FOLDS = 4
LONGEST_NAME = 40


@dataclass(frozen=True)
class Model:
    """A finished tagger. The default one has number 0. `origin` has the arguments of its training or import."""

    number: int
    name: str
    folder: Path
    origin: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def is_imported(self) -> bool:
        return "imported_from" in self.origin

    def load(self) -> Tagger:
        return _load(self.folder / "model") if self.number else load_tagger()

    def scores(self, test: list[AnnotatedText]) -> Scores:
        """Scores on a test set from `Taggers.test_set`. Only an imported model may have been trained on it."""
        trial = _load(self.folder / "trial") if self.number and not self.is_imported else self.load()
        return score_spans(test, _tag(trial, tuple(document.text for document in test)))

    def summary(self) -> str:
        """What the model learnt from, and its settings."""
        tagger = self.load()
        origins = {
            f"Imported from {self.origin.get('imported_from')}.": self.is_imported,
            "Your sentences and the default corpus.": self.origin.get("with_default_corpus"),
            "Your sentences only.": self.origin.get("with_default_corpus") is False,
            "Your own dictionary.": self.origin.get("dictionary"),
            "Noun phrases from spaCy.": tagger.settings.parser == "spacy",
        }
        return " ".join([f"{tagger.summary()}.", *(text for text, holds in origins.items() if holds)])

    def verdict(self) -> dict[str, Any]:
        """Whether the model was `adopted` when its training ended, with its `f1` and the `rival_f1` then in use."""
        return disk.read_json(self.folder / "verdict.json")

    def curve(self) -> pd.DataFrame:
        """Overlap F on the test set as it was at training, against the number of the user's `sentences` trained on."""
        points = disk.read_json(self.folder / "curve.json").get("points", [])
        return pd.DataFrame(points, columns=["sentences", "class", "f1"]).assign(model=self.name)

    def archive(self) -> bytes:
        """The model's folder as a zip file, which `Taggers.import_model` and `canon tag --model` read."""
        return zip_bytes(model_files(self.folder / "model" if self.number else DEFAULT_MODEL))


DEFAULT = Model(0, "Default model", DEFAULT_MODEL)


class MadeTables(NamedTuple):
    """The paper's tables by title. They are outdated once the sentences that they measure have changed."""

    tables: dict[str, pd.DataFrame]
    made_at: float
    is_outdated: bool


class Taggers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.trainings, self.table_jobs = project.jobs("taggers"), project.jobs("tagger-tables")

    def all(self) -> list[Model]:
        """The default model, then the project's own, oldest first."""
        jobs = [job for job in reversed(self.trainings.all()) if (job.folder / "model").is_dir()]
        names = self._project.setting(NAMES, {})
        own = [Model(j.number, names.get(str(j.number), f"Model {j.number}"), j.folder, j.arguments) for j in jobs]
        return [DEFAULT, *own]

    def current(self) -> Model:
        """The model that tags and suggests: the one that was chosen, or else the default."""
        chosen = self._project.setting(CHOSEN)
        return next((model for model in self.all() if model.number == chosen), DEFAULT)

    def choose(self, model: Model) -> None:
        self._check_present(model)
        model.load()  # One that cannot be read would stop the Tag and Annotate pages.
        self._project.set_setting(CHOSEN, model.number)

    def rename(self, model: Model, name: str) -> None:
        if not model.number:
            raise InputError("The default model comes with Canon, and cannot be renamed.")
        self._check_present(model)
        if problem := self._name_problem(name := " ".join(name.split()), model.number):
            raise InputError(problem)
        self._project.set_setting(NAMES, self._project.setting(NAMES, {}) | {str(model.number): name})

    def import_model(self, source: Source) -> Model:
        """Copy in a model from its folder or a zip file of that, and name it after the file. It is not put in use."""
        load_tagger(source)  # Refuses a damaged or newer one before anything is written.
        job = self.trainings.add_finished(imported_from=Path(name_of(source)).name)
        with disk.reporting_full_disk(), atomic_folder(job.folder / "model") as folder:
            for file_name, data in model_files(source).items():
                (folder / file_name).write_bytes(data)
        name = " ".join(Path(name_of(source)).name.removesuffix(".zip")[:LONGEST_NAME].split())
        if not self._name_problem(name, job.number):
            self.rename(Model(job.number, name, job.folder), name)
        return next(model for model in self.all() if model.number == job.number)

    def _check_present(self, model: Model) -> None:
        if model.number not in (other.number for other in self.all()):
            raise InputError(f"{model.name} has been deleted, perhaps in another tab.")

    def _name_problem(self, name: str, number: int) -> str:
        if not 0 < len(name) <= LONGEST_NAME:
            return f"Give the model a name of 1 to {LONGEST_NAME} characters."
        taken = {model.name.casefold() for model in self.all() if model.number != number}
        numbered = re.fullmatch(r"Model (\d+)", name, re.IGNORECASE)
        if name.casefold() in taken or (numbered and int(numbered[1]) != number):
            return f"The name {name} belongs to another model. Choose a different one."
        return ""

    def latest_training(self) -> Job | None:
        return next((job for job in self.trainings.all() if "imported_from" not in job.arguments), None)

    def delete(self, model: Model) -> None:
        if not model.number:
            raise InputError("The default model comes with Canon, and cannot be deleted.")
        self._check_present(model)
        self.trainings.delete(Job(model.folder))

    def test_set(self) -> list[AnnotatedText]:
        return split_test(Sentences(self._project).accepted())[1]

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

        accepted = Sentences(self._project).accepted()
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
        accepted = Sentences(self._project).accepted()
        # Tables from release 1.0.0 have no record of their sentences.
        recorded = disk.read_json(job.folder / "corpus.json").get("digest")
        return recorded != digest(accepted) if recorded else not accepted


def split_test(documents: list[AnnotatedText]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    """The sentences that a trial model trains on, and the test set."""
    return corpus.split_fold(documents, 0, TEST_FOLDS)


def digest(documents: Sequence[AnnotatedText]) -> str:
    """A hash of labelled sentences, whatever their order."""
    labelled = sorted((d.text, [(span.start, span.end, span.label) for span in d.spans]) for d in documents)
    return hashlib.sha256(json.dumps(labelled).encode()).hexdigest()


def _load(folder: Path) -> Tagger:
    # A deleted project's name, and so its folder, can be used again.
    return _load_as_of(folder, folder.stat().st_mtime_ns)


@lru_cache(maxsize=6)
def _load_as_of(folder: Path, changed: int) -> Tagger:
    return load_tagger(folder)


@lru_cache(maxsize=16)
def _tag(tagger: Tagger, texts: tuple[str, ...]) -> list[list[Span]]:
    return tagger.tag_texts(texts)
