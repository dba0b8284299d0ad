"""The systems that the paper compares, and one scored run of one of them."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Ints
from canon.corpus.encoding import encode
from canon.evaluation.clusters import overlap
from canon.evaluation.scoring import Output
from canon.evaluation.tables import compare_tables
from canon.models.baselines.columns import RuleColumns
from canon.models.baselines.fingerprint import fingerprint_clusters
from canon.models.baselines.linkage import Distance, single_linkage
from canon.models.document.settings import DocumentSettings
from canon.models.paper.settings import PaperSettings
from canon.sampling.driver import stream
from canon.sampling.settings import Settings

SYSTEMS = {
    "document": "Document model",
    "paper": "Paper's model",
    "no-features": "Without shape features",
    "no-context": "Without context",
    "no-noise": "Without noise",
    "no-transitions": "Without column dependencies",
    "eisenstein": "Eisenstein et al., reimplemented",
    "linkage-edit": "Single linkage, edit distance",
    "linkage-context": "Single linkage, context",
    "fingerprint": "Fingerprint",
}
CURVES: dict[str, Distance] = {"linkage-edit": "edit", "linkage-context": "context"}
BASELINES = (*CURVES, "fingerprint")
MENTION_SCORES = ("b3_f1", "link_accuracy")


@dataclass(frozen=True)
class Data:
    """What every system gets, and what it is scored against. `gold` comes from `gold_ids`."""

    mentions: pd.DataFrame
    seeds: pd.DataFrame | None
    documents: pd.DataFrame | None
    reference: pd.DataFrame | None
    gold: pd.Series | None


@dataclass(frozen=True)
class Trial:
    """One run of one system. `points` is how many steps of a single-linkage curve are scored."""

    system: str
    run: int
    seed: int
    sweeps: int | None
    min_count: int
    preset: str | None
    points: int

    def settings(self) -> Settings:
        """The paper's model runs one chain, as published. The document model has its default settings."""
        common = Settings(DocumentSettings(), self.sweeps, seed=self.seed, min_count=self.min_count)
        if self.system == "document":
            return common
        switches: dict[str, Any] = {"infer_columns": self.system == "eisenstein"}
        if self.system.startswith("no-"):
            switches[self.system.removeprefix("no-")] = False
        return replace(common, model=PaperSettings(preset=self.preset, **switches), chains=1)


def run_trial(data: Data, trial: Trial, watch: Callable[[float], bool] | None = None) -> list[dict[str, Any]]:
    """The scores of a trial: one record, or one for each point of a curve.

    It depends on its arguments alone, so that it can run anywhere. `watch` is called with the share done, and
    abandons the trial by returning False.
    """
    began, records = time.perf_counter(), []
    steps = _cluster(data, trial) if trial.system in BASELINES else _sample(data, trial)
    with closing(steps):
        for done, merges, output in steps:
            if output is not None:
                records.append({"system": trial.system, "run": trial.run, "merges": merges} | _scores(data, output))
            if watch and not watch(done):
                return []
    return [record | {"seconds": time.perf_counter() - began} for record in records]


Steps = Generator[tuple[float, int | None, Output | None], None, None]


def _sample(data: Data, trial: Trial) -> Steps:
    with closing(stream(data.mentions, data.seeds, documents=data.documents, settings=trial.settings())) as snapshots:
        for snapshot in snapshots:
            yield snapshot.sweep / snapshot.sweeps, None, None
    result = snapshot.result()
    yield 1.0, None, Output(result.table, result.mentions)


def _cluster(data: Data, trial: Trial) -> Steps:
    corpus = encode(data.mentions, data.seeds)
    columns = RuleColumns(corpus)
    spellings = np.flatnonzero((np.bincount(corpus.spelling) >= trial.min_count) & ~corpus.wordless)

    def output(clusters: Ints) -> Output:
        cluster = np.full(len(corpus.spellings), -1)
        cluster[spellings] = clusters
        ids = pd.array(np.where(cluster < 0, "", cluster.astype(str)), dtype="str")
        return Output(columns.table(cluster), pd.DataFrame({"entity": ids.take(corpus.spelling)}))

    if trial.system not in CURVES:
        yield 1.0, None, output(fingerprint_clusters(corpus)[spellings])
        return
    stops = np.linspace(0, len(spellings) - 1, min(trial.points, len(spellings))).round().astype(int).tolist()
    for merges, clusters in single_linkage(corpus, spellings, CURVES[trial.system], stops):
        yield (merges + 1) / len(spellings), merges, output(clusters)


def _scores(data: Data, output: Output) -> dict[str, float]:
    scores: dict[str, float] = {"rows": len(output.table)}
    if data.reference is not None:
        scores |= compare_tables(output.table, data.reference, all_columns=True).scores
    if data.gold is not None:
        found = overlap(output.mentions[["entity"]], data.gold).scores(intervals=False)[0]
        scores |= {name: found[name] for name in MENTION_SCORES}
    return scores
