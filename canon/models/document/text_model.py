"""The document model, bound to mentions in text or to a bare list of names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Floats
from canon.corpus.encoding import Corpus
from canon.models.base import Sample, log_odds
from canon.models.constraints import Bundles
from canon.models.document.calibration import calibrated, calibration_features
from canon.models.document.cells import Reading
from canon.models.document.chain import LinkModel
from canon.models.document.conflicts import conflict_cells
from canon.models.document.graph import build_graph
from canon.models.document.network import FACTORS, Weights
from canon.models.document.options import BATCH_WORK
from canon.models.document.study import study_corpus
from canon.models.document.teaching import taught_network

USUAL_GROUPS = 50_000
"""The weights were fitted on corpora up to this size. A larger one has more people, and so more who share a name."""
MOST_GROWTH = 12
"""Much past this multiple of `namesakes`, well-known people begin to split as well."""


class TextModel(LinkModel):
    terms: Sequence[str] = FACTORS

    def __init__(
        self, corpus: Corpus, reading: Reading, bundles: Bundles, weights: Weights, context: bool, namesakes: float
    ) -> None:
        self.weights, self.study = weights, study_corpus(corpus, bundles, reading.parser, reading.names, context)
        namesakes *= min(max(1, self.study.groups.size / USUAL_GROUPS), MOST_GROWTH)
        graph = build_graph(self.study, weights.links, namesakes)
        if (taught := taught_network(weights.links, self.study, graph, bundles)) is not None:
            self.weights, graph = weights._replace(links=taught), build_graph(self.study, taught, namesakes)
        self.study = replace(self.study, pairs=self.study.pairs.emptied())
        cells = conflict_cells(self.study.pairs.names, self.study.scopes.name)
        super().__init__(reading, self.study.groups, graph, cells, bundles)

    def _features_of_all_groups(self, table: Sample, share: Floats) -> Floats:
        every = np.ones(self.groups.size)
        every[self.shown] = share
        return calibration_features(self.study, self.graph, self.rows_with_seeds(table), every)

    def calibration_features(self, table: Sample, share: Floats) -> Floats:
        return self._features_of_all_groups(table, share)[self.shown]

    def calibration(self, table: Sample, share: Floats) -> Floats | None:
        if self.groups.size == 1:
            return None  # there is nothing that it could have missed
        batches = np.array_split(self._features_of_all_groups(table, share), 1 + self.groups.size // BATCH_WORK)
        output = np.concatenate([self.weights.calibration(batch)[:, 0] for batch in batches])[self.shown]
        return log_odds(calibrated(share, output)) - log_odds(share)

    def fitted(self, table: Sample) -> Mapping[str, NDArray[Any]]:
        return {**self.reading.parser.to_arrays(), **self.weights.to_arrays()}
