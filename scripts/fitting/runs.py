"""Running the document model with other weights than those that ship."""

from collections import deque

import pandas as pd

from canon.corpus.encoding import Corpus, encode
from canon.models.constraints import Bundles, bundle_constraints
from canon.models.document.cells import read_corpus
from canon.models.document.network import Weights
from canon.models.document.text_model import TextModel
from canon.sampling.driver import solve
from canon.sampling.problem import Problem
from canon.sampling.settings import Settings
from canon.sampling.snapshot import Snapshot


def blind(mentions: pd.DataFrame, documents: pd.DataFrame | None) -> tuple[Corpus, Bundles]:
    """The corpus without its gold, and with no decisions."""
    corpus = encode(mentions.drop(columns="gold_entity"), None, documents)
    return corpus, bundle_constraints((), mentions["mention"].tolist(), ())


def run_with(weights: Weights, mentions: pd.DataFrame, documents: pd.DataFrame | None) -> tuple[TextModel, Snapshot]:
    """A run with default settings."""
    corpus, bundles = blind(mentions, documents)
    model = TextModel(corpus, read_corpus(corpus), bundles, weights, context=True, namesakes=1)
    return model, deque(
        solve(Problem(mentions.drop(columns="gold_entity"), corpus, bundles, Settings(), model), None, None, None, 0),
        maxlen=1,
    )[0]
