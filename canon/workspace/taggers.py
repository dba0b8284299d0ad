"""A project's own taggers: training them in the background, choosing one, and comparing them.

A quarter of the accepted sentences, chosen by their text, is the test set. Each training makes two models: a trial that
never sees those sentences and is scored on them, and the model to use, which learns from all.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from canon.errors import InputError
from canon.io.archives import zip_bytes
from canon.io.spans import AnnotatedText, Span
from canon.tagging.nominal import corpus, experiments
from canon.tagging.nominal.scoring import Scores, score_spans
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.store import DEFAULT_MODEL, load_tagger, save_tagger
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.training import Progress, train_tagger
from canon.workspace import disk
from canon.workspace.annotations import Sentences
from canon.workspace.jobs import Job
from canon.workspace.project import Project

CHOSEN = "nominal.model"
# Not five, which would leave empty the first of the five folds that tune a threshold.
TEST_FOLDS = 4
CURVE_SHARES = (0.0, 0.25, 0.5)


@dataclass(frozen=True)
class Model:
    """A finished tagger. The default one has number 0."""

    number: int
    name: str
    folder: Path

    def load(self) -> Tagger:
        return _load(self.folder / "model") if self.number else load_tagger()

    def scores(self, test: list[AnnotatedText]) -> Scores:
        """Scores on a test set from `Taggers.test_set`, which the scored model has not seen."""
        trial = _load(self.folder / "trial") if self.number else load_tagger()
        return score_spans(test, _tag(trial, tuple(document.text for document in test)))

    def curve(self) -> pd.DataFrame:
        """Overlap F on the test set as it was at training, against the number of the user's `sentences` trained on."""
        points = disk.read_json(self.folder / "curve.json").get("points", [])
        return pd.DataFrame(points, columns=["sentences", "class", "f1"]).assign(model=self.name)

    def archive(self) -> bytes:
        """The model's folder as a zip file. Unpacked, it serves as `canon tag --model`."""
        folder = self.folder / "model" if self.number else DEFAULT_MODEL
        return zip_bytes({path.name: path.read_bytes() for path in sorted(folder.iterdir())})


DEFAULT = Model(0, "Default model", DEFAULT_MODEL)


class Taggers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.trainings, self.table_jobs = project.jobs("taggers"), project.jobs("tagger-tables")

    def all(self) -> list[Model]:
        """The default model, then the project's own, oldest first."""
        jobs = [job for job in reversed(self.trainings.all()) if (job.folder / "model").is_dir()]
        return [DEFAULT, *(Model(job.number, f"Model {job.number}", job.folder) for job in jobs)]

    def current(self) -> Model:
        """The model that tags and suggests: the newest, unless another was chosen after it was trained."""
        models, chosen = self.all(), self._project.setting(CHOSEN)
        return next((model for model in models if model.number == chosen), models[-1])

    def choose(self, model: Model) -> None:
        self._project.set_setting(CHOSEN, model.number)

    def delete(self, model: Model) -> None:
        if not model.number:
            raise InputError("The default model comes with Canon, and cannot be deleted.")
        self.trainings.delete(Job(model.folder))

    def test_set(self) -> list[AnnotatedText]:
        return _split(Sentences(self._project).accepted())[1]

    def train(
        self,
        settings: TaggerSettings | None = None,
        *,
        with_default_corpus: bool = True,
        choose_variance: bool = False,
        dictionary: dict[str, str] | None = None,
    ) -> Job:
        """Train on the accepted sentences in the background. The model is in use before its curve is drawn."""
        accepted = Sentences(self._project).accepted()
        if not (accepted if with_default_corpus else corpus.count_heads(_split(accepted)[0])):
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
        return self.table_jobs.start(tables_job, own_sentences=own_sentences)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of the latest `make_tables`, once it has finished."""
        job = self.table_jobs.latest()
        return experiments.tables_from_json(disk.read_json(job.folder / "tables.json") if job else {})


class _StoppedError(Exception):
    """The user has asked the job to stop."""


def _reporter(job: Job, start: float, end: float, message: str = "") -> Progress:
    def report(step: str, share: float) -> None:
        if job.stopping:
            raise _StoppedError
        job.report(message or step, start + share * (end - start))

    report("Reading the sentences", 0)
    return report


def _split(documents: list[AnnotatedText]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    return corpus.split_fold(documents, 0, TEST_FOLDS)


def train_job(
    job: Job, settings: dict, dictionary: dict[str, str] | None, with_default_corpus: bool, choose_variance: bool
) -> None:
    project, chosen = Project(job.project_folder), TaggerSettings(**settings)
    accepted = Sentences(project).accepted()
    own, test = _split(accepted)

    def material(documents: list[AnnotatedText]) -> list[AnnotatedText]:
        return corpus.with_default_corpus(documents) if with_default_corpus else documents

    def retrain(documents: list[AnnotatedText], progress: Progress) -> Tagger:
        default = load_tagger()
        if not documents and dictionary is None and chosen == default.settings:
            return default
        untuned = replace(chosen, tune_threshold=False)
        tagger = train_tagger(material(documents), untuned, dictionary=dictionary, progress=progress)
        return replace(tagger, settings=chosen, threshold=trial.threshold)

    with suppress(_StoppedError):
        if choose_variance:
            scores = experiments.cross_validate_variance(
                material(own), chosen, dictionary=dictionary, progress=_reporter(job, 0, 1)
            )
            chosen = replace(chosen, variance=next(iter(scores)))
        progress = _reporter(job, 0.02, 0.4, "Step 1 of 2: training a model to score" if test else "Training")
        final = trial = train_tagger(material(own), chosen, dictionary=dictionary, progress=progress)
        if test:
            final = retrain(accepted, _reporter(job, 0.4, 0.65, "Step 2 of 2: training on all your sentences"))
        save_tagger(trial, job.folder / "trial")
        save_tagger(final, job.folder / "model")
        project.set_setting(CHOSEN, job.number)

        points = []
        shuffled = sorted(own, key=lambda document: document.doc_id)  # Ids are hashes.
        sizes = sorted({*(int(share * len(own)) for share in CURVE_SHARES), len(own)})
        message = f"Model {job.number} is ready, and Stop keeps it. Drawing its learning curve"
        for step, size in enumerate(sizes if corpus.count_heads(test) else ()):
            if with_default_corpus or corpus.count_heads(shuffled[:size]):
                progress = _reporter(job, 0.65 + step / 9, 0.65 + (step + 1) / 9, message)
                tagger = trial if size == len(own) else retrain(shuffled[:size], progress)
                overlap = experiments.score_tagger(tagger, test).overlap
                points += [(size, label, score.f1) for label, score in overlap.items() if score.gold]
        disk.write_json(job.folder / "curve.json", {"points": points})


def tables_job(job: Job, own_sentences: bool) -> None:
    documents = Sentences(Project(job.project_folder)).accepted() if own_sentences else corpus.default_corpus()
    with suppress(_StoppedError):
        tables = experiments.tagger_tables(documents, progress=_reporter(job, 0, 1))
        disk.write_json(job.folder / "tables.json", experiments.tables_as_json(tables))


def _load(folder: Path) -> Tagger:
    # A deleted project's name, and so its folder, can be used again.
    return _load_as_of(folder, folder.stat().st_mtime_ns)


@lru_cache(maxsize=6)
def _load_as_of(folder: Path, changed: int) -> Tagger:
    return load_tagger(folder)


@lru_cache(maxsize=16)
def _tag(tagger: Tagger, texts: tuple[str, ...]) -> list[list[Span]]:
    return tagger.tag_texts(texts)
