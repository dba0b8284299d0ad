"""The Train page's background work: training a model with its learning curve, and the paper's tables."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from canon.errors import CanonError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.nominal import corpus, experiments
from canon.tagging.nominal.scoring import OVERALL
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.store import load_tagger, save_tagger
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.training import Progress, train_tagger
from canon.workspace.background.jobs import Job, StoppedError
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.taggers import CHOSEN, Model, Taggers, digest, split_test

CURVE_SHARES = (0.0, 0.25, 0.5)


def _reporter(job: Job, start: float, end: float, message: str = "") -> Progress:
    def report(step: str, share: float) -> None:
        job.advance(message or step, start + share * (end - start))

    report("Reading the sentences", 0)
    return report


def _judge(trial: Tagger, rival: Model, test: list[AnnotatedText], is_standard: bool) -> dict[str, Any]:
    """Whether a new model should take the place of the one in use: only if it scores at least as well.

    With nothing to score on, only a standard model does. It is the default one with the user's corrections added.
    """
    if not corpus.count_heads(test):
        return {"adopted": is_standard}
    f1, rival_f1 = experiments.score_tagger(trial, test).overlap[OVERALL].f1, 0.0
    with suppress(CanonError):  # A damaged model is no rival.
        rival_f1 = rival.scores(test).overlap[OVERALL].f1
    return {"adopted": f1 >= rival_f1 and (f1 > 0 or is_standard), "f1": f1, "rival_f1": rival_f1}


def train_job(
    job: Job, settings: dict, dictionary: dict[str, str] | None, with_default_corpus: bool, choose_variance: bool
) -> None:
    project, chosen = Project(job.project_folder), TaggerSettings(**settings)
    accepted = Sentences(project).accepted()
    own, test = split_test(accepted)

    def material(documents: list[AnnotatedText]) -> list[AnnotatedText]:
        return corpus.with_default_corpus(documents) if with_default_corpus else documents

    def retrain(documents: list[AnnotatedText], progress: Progress) -> Tagger:
        default = load_tagger()
        if not documents and dictionary is None and chosen == default.settings:
            return default
        untuned = replace(chosen, tune_threshold=False)
        tagger = train_tagger(material(documents), untuned, dictionary=dictionary, progress=progress)
        return replace(tagger, settings=chosen, threshold=trial.threshold)

    with suppress(StoppedError):
        if choose_variance:
            scores = experiments.cross_validate_variance(
                material(own), chosen, dictionary=dictionary, progress=_reporter(job, 0, 1)
            )
            chosen = replace(chosen, variance=next(iter(scores)))
        progress = _reporter(job, 0.02, 0.4, "Step 1 of 2: training a model to score" if test else "Training")
        final = trial = train_tagger(material(own), chosen, dictionary=dictionary, progress=progress)
        if test:
            final = retrain(accepted, _reporter(job, 0.4, 0.65, "Step 2 of 2: training on all your sentences"))
        is_standard = with_default_corpus and dictionary is None and TaggerSettings(**settings) == TaggerSettings()
        verdict = _judge(trial, Taggers(project).current(), test, is_standard)
        disk.write_json(job.folder / "verdict.json", verdict)
        save_tagger(trial, job.folder / "trial")
        save_tagger(final, job.folder / "model")
        if verdict["adopted"]:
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
    with suppress(StoppedError):
        tables = experiments.tagger_tables(documents, progress=_reporter(job, 0, 1))
        disk.write_json(job.folder / "corpus.json", {"digest": digest(documents)})
        disk.write_json(job.folder / "tables.json", experiments.tables_as_json(tables))
