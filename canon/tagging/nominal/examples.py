"""A corpus's candidates as examples for the classifier, and fitting it to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.engine.network import Network
from canon.tagging.nominal import maxent
from canon.tagging.nominal.corpus import fold_of
from canon.tagging.nominal.heads import HeadList, head_lists
from canon.tagging.nominal.lexicon import Lexicon
from canon.tagging.nominal.network import read_inputs, sample_by_doubt, train_network
from canon.tagging.nominal.progress import Advance, part_of, quietly
from canon.tagging.nominal.reading import read_candidates
from canon.tagging.nominal.settings import CLASSES, LABELS, TaggerSettings
from canon.tagging.nominal.tagger import Tagger

NONE = len(LABELS)
LIST_FOLDS = 9
# Spans bring many rare features. Past these numbers of candidates, those seen once, then twice, are dropped.
RARE_FEATURE_STEPS = (5_000, 50_000)
# Past this many candidates, the classifier learns from a share of those that the network finds easy, and its
# search ends sooner. Beside the network, that leaves held-out F as it is.
MANY_CANDIDATES, EASY_SHARE, ROUGH_TOLERANCE = 20_000, 0.5, 0.02
# A feature whose weights all stay under this share of the prior's variance is left out of the model.
NEGLIGIBLE = 0.02
# The shares of a training's time that have passed when the texts are read, and when the network is trained.
READ, NETWORK_TRAINED = 0.15, 0.8


@dataclass(frozen=True)
class Examples:
    """A corpus's candidates: a row of `features` and a class for each. The last column is the bias.

    `counts` is how often each row counts. The network does not depend on the prior, so it is trained once, here.
    When training continues from the tagger `start`, `offsets` holds the scores that its classifier gives each row.
    """

    settings: TaggerSettings
    lexicon: Lexicon
    heads: HeadList
    keys: NDArray
    features: sparse.csr_array
    labels: NDArray
    counts: NDArray
    network: Network | None
    start: Tagger | None
    offsets: NDArray | None

    def fit(self, variance: float | None, advance: Advance = quietly) -> Tagger:
        """Under a prior, the paper's system has a weight for every pair of a feature and a class.

        Hidden candidates bring too many features for that. A feature then has a weight for each class that it was seen
        with and, under a prior, for "no entity".
        """
        free = maxent.seen_pairs(self.features, self.labels, len(CLASSES)) > self.settings.cutoff
        free[:, NONE] |= variance is not None
        free |= variance is not None and not self.settings.hidden_candidates
        free[-1] = True
        tolerance = ROUGH_TOLERANCE if self.counts.max() > 1 else maxent.TOLERANCE
        weights = maxent.fit(
            self.features,
            self.labels,
            len(CLASSES),
            variance=variance,
            free=free,
            counts=self.counts,
            offsets=self.offsets,
            tolerance=tolerance,
            advance=advance,
        )
        keys = self.keys
        if self.start:
            keys, weights = _added_to(self.start, keys, weights)
        kept = np.flatnonzero(abs(weights[:-1]).max(axis=1, initial=0) > NEGLIGIBLE * min(variance or 1, 1))
        # Half precision is what models are stored in, so a saved model tags exactly as this one does.
        weights = weights.astype(np.float16)
        settings = replace(self.settings, variance=variance)
        return Tagger(settings, self.lexicon, self.heads, keys[kept], weights[kept], weights[-1], self.network)


def _added_to(start: Tagger, keys: NDArray, changes: NDArray) -> tuple[NDArray, NDArray]:
    """A tagger's features and weights, with changes and new features. The last row of either table is the bias."""
    joined, rows = np.unique(np.concatenate([start.keys, keys]), return_inverse=True)
    weights = np.zeros((len(joined) + 1, len(CLASSES)), np.float32)
    weights[rows[: len(start.keys)]], weights[-1] = start.weights, start.bias
    weights[np.append(rows[len(start.keys) :], -1)] += changes
    return joined, weights


def collect_examples(
    documents: Sequence[AnnotatedText],
    settings: TaggerSettings,
    lexicon: Lexicon,
    start: Tagger | None = None,
    advance: Advance = quietly,
) -> Examples:
    parts: list[list[AnnotatedText]] = [[] for _ in range(LIST_FOLDS)]
    for document in documents:
        parts[fold_of(document, LIST_FOLDS)].append(document)
    heads, others = head_lists(parts)
    if start:
        heads, *others = (HeadList(own.records | start.heads.records) for own in (heads, *others))
    batches, inputs, classes = [], [], []
    for number, (part, listed) in enumerate(zip(parts, others, strict=True)):
        advance(READ * number / LIST_FOLDS)
        gold = {(i, s.start, s.end): LABELS.index(s.label) for i, document in enumerate(part) for s in document.spans}
        for places, features in read_candidates([document.text for document in part], settings, lexicon, listed):
            batches.append(features.keys())
            if "network" in settings.groups:
                inputs.append(read_inputs(features))
            spans = zip(*(column.tolist() for column in places[:3]), strict=True)
            classes += [gold.get(span, NONE) for span in spans]
    labels = np.array(classes, int)
    if not (labels != NONE).any():
        raise InputError("No labelled head is a Chinese word of up to 8 characters. Check the spans' offsets.")

    network, counts = None, np.ones(len(labels), np.float32)
    if inputs:
        random = np.random.default_rng(0)
        trained, training = start.network if start else None, part_of(advance, READ, NETWORK_TRAINED)
        network, doubt = train_network(inputs, labels, lexicon.scaled_vectors, random, trained, training)
        if len(labels) > MANY_CANDIDATES and not settings.cutoff:
            counts = sample_by_doubt(doubt, EASY_SHARE, random)
    rows = np.flatnonzero(counts)

    rare = sum(len(labels) > size for size in RARE_FEATURE_STEPS) if settings.hidden_candidates else 0
    keys, columns, width = [np.zeros(0, np.uint64)], [], 0
    for template in range(len(batches[0])):
        distinct, codes, uses = np.unique(
            np.concatenate([batch[template] for batch in batches]), return_inverse=True, return_counts=True
        )
        kept = uses > max(settings.cutoff, rare)
        columns.append(np.where(kept, width + kept.cumsum() - 1, -1).astype(np.int32)[codes[rows]])
        keys.append(distinct[kept])
        width += len(keys[-1])
    cells = np.column_stack([*columns, np.full(len(rows), width, np.int32)])
    present = cells >= 0
    pointers = np.append(0, present.sum(axis=1).cumsum())
    pointers = pointers.astype(np.int32 if pointers[-1] < 2**31 else np.int64)
    matrix = sparse.csr_array((np.ones(pointers[-1], np.float32), cells[present], pointers), (len(rows), width + 1))
    offsets = np.vstack([start.classifier_scores(batch) for batch in batches])[rows] if start else None
    return Examples(
        settings, lexicon, heads, np.concatenate(keys), matrix, labels[rows], counts[rows], network, start, offsets
    )


def fit_tagger(
    documents: Sequence[AnnotatedText],
    settings: TaggerSettings,
    lexicon: Lexicon,
    start: Tagger | None,
    advance: Advance,
) -> Tagger:
    """A tagger that has no threshold yet."""
    examples = collect_examples(documents, settings, lexicon, start, advance)
    return examples.fit(settings.variance, part_of(advance, NETWORK_TRAINED if examples.network else READ, 1))
