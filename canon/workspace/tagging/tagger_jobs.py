"""The Train page's background work: training a model with its learning curve, and the paper's tables."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from canon.errors import CanonError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.engine.scoring import OVERALL, Scores
from canon.tagging.finders.finder import Finder
from canon.tagging.finders.store import load_finder, save_finder
from canon.tagging.finders.training import train_finder
from canon.tagging.nominal import corpus, experiments
from canon.tagging.nominal.progress import Progress
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.store import load_tagger, save_tagger
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.training import default_start, train_tagger
from canon.workspace.background.jobs import Job, StoppedError
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging import retraining
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.finders import Finders
from canon.workspace.tagging.models import Model, Models, split_test
from canon.workspace.tagging.taggers import Taggers, digest
from canon.workspace.tagging.tasks import AnyTagger, Task

CURVE_SHARES = (0.0, 0.25, 0.5)


def _reporter(job: Job, start: float, end: float, message: str = "") -> Progress:
    def report(step: str, share: float) -> None:
        job.advance(message or step, start + share * (end - start))

    report("Reading the sentences", 0)
    return report


def _judge(trial: AnyTagger, rival: Model, test: list[AnnotatedText], is_standard: bool) -> dict[str, Any]:
    """Whether a new model should take the place of the one in use: only if it scores at least as well.

    With nothing to score on, only a standard model does. It is the default one with the user's corrections added.
    """
    if not corpus.count_heads(test):
        return {"adopted": is_standard}
    f1, rival_f1 = _score(rival.task, trial, test).overlap[OVERALL].f1, 0.0
    with suppress(CanonError):  # A damaged model is no rival.
        rival_f1 = rival.scores(test).overlap[OVERALL].f1
    return {"adopted": f1 >= rival_f1 and (f1 > 0 or is_standard), "f1": f1, "rival_f1": rival_f1}


def _score(task: Task, tagger: AnyTagger, test: list[AnnotatedText]) -> Scores:
    return task.score(test, task.suggest(tagger, [document.text for document in test]))


class _Training(ABC):
    """The steps of a training, for either task: a trial, the model to use, a verdict and a learning curve."""

    def __init__(self, job: Job, models: Models, is_standard: bool) -> None:
        self.job, self.models, self.is_standard = job, models, is_standard
        self.accepted = models.sentences.accepted()
        self.own, self.test = split_test(self.accepted)

    @abstractmethod
    def trial(self, progress: Progress) -> AnyTagger:
        """A model that has not seen the test set."""

    @abstractmethod
    def retrain(self, documents: list[AnnotatedText], progress: Progress) -> AnyTagger | None:
        """A model like the trial from other sentences, or None if they are too few."""

    @abstractmethod
    def save(self, tagger: Any, folder: Path) -> None: ...

    def rival(self) -> Model:
        return self.models.current()

    def run(self) -> None:
        job, test = self.job, self.test
        trial = self.trial(_reporter(job, 0.02, 0.4, "Step 1 of 2: training a model to score" if test else "Training"))
        message = "Step 2 of 2: training on all your sentences"
        final = self.retrain(self.accepted, _reporter(job, 0.4, 0.65, message)) if test else trial
        verdict = _judge(trial, self.rival(), test, self.is_standard)
        disk.write_json(job.folder / "verdict.json", verdict)
        self.save(trial, job.folder / "trial")
        self.save(final, job.folder / "model")
        if verdict["adopted"]:
            self.models.choose(next(model for model in self.models.all() if model.number == job.number))
        disk.write_json(job.folder / "curve.json", {"points": self._curve(trial) if corpus.count_heads(test) else []})

    def _curve(self, trial: AnyTagger) -> list[tuple[int, str, float]]:
        points = []
        shuffled = sorted(self.own, key=lambda document: document.doc_id)  # Ids are hashes.
        sizes = sorted({*(int(share * len(shuffled)) for share in CURVE_SHARES), len(shuffled)})
        message = f"Model {self.job.number} is ready, and Stop keeps it. Drawing its learning curve"
        for step, size in enumerate(sizes):
            progress = _reporter(self.job, 0.65 + step / 9, 0.65 + (step + 1) / 9, message)
            if tagger := trial if size == len(shuffled) else self.retrain(shuffled[:size], progress):
                overlap = _score(self.models.task, tagger, self.test).overlap
                points += [(size, label, score.f1) for label, score in overlap.items() if score.gold]
        return points


class _TaggerTraining(_Training):
    def __init__(
        self, job: Job, settings: TaggerSettings, dictionary: dict[str, str] | None, with_corpus: bool
    ) -> None:
        is_standard = with_corpus and dictionary is None and settings == TaggerSettings()
        super().__init__(job, Taggers(Project(job.project_folder)), is_standard)
        self.settings, self.dictionary, self.with_corpus = settings, dictionary, with_corpus

    def _material(self, documents: list[AnnotatedText]) -> list[AnnotatedText]:
        return corpus.with_default_corpus(documents) if self.with_corpus else documents

    def _train(self, documents: list[AnnotatedText], settings: TaggerSettings, progress: Progress) -> Tagger:
        start = default_start(settings, self.dictionary) if self.with_corpus else None
        material = self._material(documents)
        return train_tagger(material, settings, dictionary=self.dictionary, start=start, progress=progress)

    def choose_variance(self) -> None:
        scores = experiments.cross_validate_variance(
            self._material(self.own), self.settings, dictionary=self.dictionary, progress=_reporter(self.job, 0, 1)
        )
        self.settings = replace(self.settings, variance=next(iter(scores)))

    def trial(self, progress: Progress) -> Tagger:
        tagger = self._train(self.own, self.settings, progress)
        self._threshold = tagger.threshold
        return tagger

    def retrain(self, documents: list[AnnotatedText], progress: Progress) -> Tagger | None:
        if not (self.with_corpus or corpus.count_heads(documents)):
            return None
        default = load_tagger()
        if not documents and self.dictionary is None and self.settings == default.settings:
            return default
        tagger = self._train(documents, replace(self.settings, tune_threshold=False), progress)
        return replace(tagger, settings=self.settings, threshold=self._threshold)

    def save(self, tagger: Tagger, folder: Path) -> None:
        save_tagger(tagger, folder)


class _FinderTraining(_Training):
    def __init__(self, job: Job, language: str | None, base: int) -> None:
        self.project = Project(job.project_folder)
        super().__init__(job, finders := Finders(self.project), is_standard=True)
        self.language, self.corrected = language, finders.corrected_sentences()
        self.base = load_finder(retraining.model_folder(self.project, base))

    def trial(self, progress: Progress) -> Finder:
        return self.retrain(self.own, progress)

    def retrain(self, documents: list[AnnotatedText], progress: Progress) -> Finder:
        if not corpus.count_heads(material := documents + self.corrected):
            return self.base
        return train_finder(material, base=self.base, language=self.language, progress=progress, score=False)

    def save(self, tagger: Finder, folder: Path) -> None:
        save_finder(tagger, folder)

    def rival(self) -> Model:
        """A finder that was retrained under Data has no trial, so the one that it started from stands in."""
        number = retraining.base_number(self.project)
        return next((model for model in self.models.all() if model.number == number), self.models.default)


def train_job(
    job: Job, settings: dict, dictionary: dict[str, str] | None, with_default_corpus: bool, choose_variance: bool
) -> None:
    training = _TaggerTraining(job, TaggerSettings(**settings), dictionary, with_default_corpus)
    with suppress(StoppedError):
        if choose_variance:
            training.choose_variance()
        training.run()


def train_finder_job(job: Job, language: str | None, base: int) -> None:
    with suppress(StoppedError):
        _FinderTraining(job, language, base).run()


def tables_job(job: Job, own_sentences: bool) -> None:
    documents = Sentences(Project(job.project_folder)).accepted() if own_sentences else corpus.default_corpus()
    with suppress(StoppedError):
        tables = experiments.tagger_tables(documents, progress=_reporter(job, 0, 1))
        disk.write_json(job.folder / "corpus.json", {"digest": digest(documents)})
        disk.write_json(job.folder / "tables.json", experiments.tables_as_json(tables))
