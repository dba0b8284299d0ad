"""A project's own models of one task: choosing one, comparing them, and importing others.

A quarter of the accepted sentences, chosen by their text, is the test set. Each training makes two models: a trial that
never sees those sentences and is scored on them, and the model to use, which learns from all.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText, Span
from canon.io.files.archives import zip_bytes
from canon.io.files.atomic import atomic_folder
from canon.io.files.sources import Source, name_of
from canon.tagging.engine.scoring import Scores
from canon.tagging.nominal.corpus import split_fold
from canon.tagging.nominal.tagger import Tagger
from canon.workspace.background.jobs import Job, Jobs
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.tasks import AnyTagger, Task

# Not five, which would leave empty the first of the five folds that tune a threshold.
TEST_FOLDS = 4
LONGEST_NAME = 40


@dataclass(frozen=True)
class Model:
    """A finished model. The default one has number 0. `origin` has the arguments of its training or import."""

    task: Task
    number: int
    name: str
    folder: Path
    origin: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def is_imported(self) -> bool:
        return "imported_from" in self.origin

    @property
    def has_trial(self) -> bool:
        """One of the project's that has none may have been trained on the test set."""
        return (self.folder / "trial").is_dir()

    def load(self) -> Any:
        """The `Tagger` or the `Finder`."""
        return _load(self.task, self.folder / "model") if self.number else self.task.load()

    def scores(self, test: list[AnnotatedText]) -> Scores:
        """Scores on a test set from `Models.test_set`."""
        trial = _load(self.task, self.folder / "trial") if self.has_trial else self.load()
        return self.task.score(test, _tag(self.task, trial, tuple(document.text for document in test)))

    def summary(self) -> str:
        """What the model learnt from, and its settings."""
        tagger = self.load()
        origins = {
            f"Imported from {self.origin.get('imported_from')}.": self.is_imported,
            "Your sentences and the default corpus.": self.origin.get("with_default_corpus"),
            "Your sentences only.": self.origin.get("with_default_corpus") is False,
            "Your own dictionary.": self.origin.get("dictionary"),
            "Noun phrases from spaCy.": isinstance(tagger, Tagger) and tagger.settings.parser == "spacy",
            "Made with Retrain the finder, under Data.": self.origin.get("from_corrections"),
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
        """The model's folder as a zip file, which `Models.import_model` and the command line read."""
        return zip_bytes(self.task.format.files(self.folder / "model" if self.number else self.folder))


def default_model(task: Task) -> Model:
    return Model(task, 0, "Default model", task.default_folder)


class Models(ABC):
    """What `Taggers` and `Finders` share. Each job of `trainings` that has a folder `model` is a model."""

    def __init__(self, project: Project, sentences: Sentences, trainings: Jobs) -> None:
        self._project, self.sentences, self.trainings = project, sentences, trainings
        self.task, self.default = sentences.task, default_model(sentences.task)
        self._names_key = f"{self.task.key}.names"

    @abstractmethod
    def _chosen(self) -> int | None:
        """The number of the model in use."""

    @abstractmethod
    def _set_chosen(self, model: Model) -> None: ...

    def all(self) -> list[Model]:
        """The default model, then the project's own, oldest first."""
        jobs = [job for job in reversed(self.trainings.all()) if (job.folder / "model").is_dir()]
        names = self._project.setting(self._names_key, {})
        own = [
            Model(self.task, job.number, names.get(str(job.number), f"Model {job.number}"), job.folder, job.arguments)
            for job in jobs
        ]
        return [self.default, *own]

    def current(self) -> Model:
        """The model that tags and suggests: the one that was chosen, or else the default."""
        chosen = self._chosen()
        return next((model for model in self.all() if model.number == chosen), self.default)

    def choose(self, model: Model) -> None:
        self._check_present(model)
        model.load()  # One that cannot be read would stop the Tag and Annotate pages.
        self._set_chosen(model)

    def rename(self, model: Model, name: str) -> None:
        if not model.number:
            raise InputError("The default model comes with Canon, and cannot be renamed.")
        self._check_present(model)
        if problem := self._name_problem(name := " ".join(name.split()), model.number):
            raise InputError(problem)
        self._project.set_setting(
            self._names_key, self._project.setting(self._names_key, {}) | {str(model.number): name}
        )

    def import_model(self, source: Source) -> Model:
        """Copy in a model from its folder or a zip file of that, and name it after the file. It is not put in use."""
        self.task.load(source)  # Refuses a damaged or newer one before anything is written.
        job = self.trainings.add_finished(imported_from=Path(name_of(source)).name)
        with disk.reporting_full_disk(), atomic_folder(job.folder / "model") as folder:
            for file_name, data in self.task.format.files(source).items():
                (folder / file_name).write_bytes(data)
        name = " ".join(Path(name_of(source)).name.removesuffix(".zip")[:LONGEST_NAME].split())
        if not self._name_problem(name, job.number):
            self.rename(Model(self.task, job.number, name, job.folder), name)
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
        return split_test(self.sentences.accepted())[1]


def split_test(documents: list[AnnotatedText]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    """The sentences that a trial model trains on, and the test set."""
    return split_fold(documents, 0, TEST_FOLDS)


def _load(task: Task, folder: Path) -> AnyTagger:
    # A deleted project's name, and so its folder, can be used again.
    return _load_as_of(task, folder, folder.stat().st_mtime_ns)


@lru_cache(maxsize=6)
def _load_as_of(task: Task, folder: Path, changed: int) -> AnyTagger:
    return task.load(folder)


@lru_cache(maxsize=16)
def _tag(task: Task, tagger: AnyTagger, texts: tuple[str, ...]) -> list[list[Span]]:
    return task.suggest(tagger, texts)
