"""Training a tagger on labelled texts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText
from canon.parallel import meanwhile
from canon.tagging.engine.network import Network
from canon.tagging.nominal import maxent
from canon.tagging.nominal.corpus import checked_corpus, count_heads, fold_of, split_fold
from canon.tagging.nominal.heads import HeadList, head_lists
from canon.tagging.nominal.lexicon import Lexicon, lexicon_with
from canon.tagging.nominal.network import read_inputs, sample_by_doubt, train_network
from canon.tagging.nominal.reading import read_candidates
from canon.tagging.nominal.scoring import OVERALL, Scores, score_spans
from canon.tagging.nominal.settings import CLASSES, LABELS, TaggerSettings
from canon.tagging.nominal.tagger import Scored, Tagger, choose_spans

Progress = Callable[[str, float], None]

NONE = len(LABELS)
THRESHOLDS = tuple(step / 20 for step in range(2, 15))
THRESHOLD_FOLDS, LIST_FOLDS = 5, 9
# Folds are held out in turn until they hold this many heads. With fewer than the least, the threshold is not tuned.
ENOUGH_HELD_OUT_HEADS, LEAST_HELD_OUT_HEADS = 600, 50
# By chance alone, two thresholds' F differ by about this much, over the root of the number of held-out heads.
CHANCE_DIFFERENCE = 0.15
# Spans bring many rare features. Past these numbers of candidates, those seen once, then twice, are dropped.
RARE_FEATURE_STEPS = (5_000, 50_000)
# Past this many candidates, the classifier learns from a share of those that the network finds easy, and its
# search ends sooner. Beside the network, that leaves held-out F as it is.
MANY_CANDIDATES, EASY_SHARE, ROUGH_TOLERANCE = 20_000, 0.5, 0.02
# A feature whose weights all stay under this share of the prior's variance is left out of the model.
NEGLIGIBLE = 0.02


def quietly(step: str, share: float) -> None:
    """The progress callback that shows nothing."""


@dataclass(frozen=True)
class Examples:
    """A corpus's candidates: a row of `features` and a class for each. The last column is the bias.

    `counts` is how often each row counts. The network does not depend on the prior, so it is trained once, here.
    """

    settings: TaggerSettings
    lexicon: Lexicon
    heads: HeadList
    keys: NDArray
    features: sparse.csr_array
    labels: NDArray
    counts: NDArray
    network: Network | None

    def fit(self, variance: float | None) -> Tagger:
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
            tolerance=tolerance,
        )
        kept = np.flatnonzero(abs(weights[:-1]).max(axis=1, initial=0) > NEGLIGIBLE * min(variance or 1, 1))
        # Half precision is what models are stored in, so a saved model tags exactly as this one does.
        weights = weights.astype(np.float16)
        settings = replace(self.settings, variance=variance)
        return Tagger(settings, self.lexicon, self.heads, self.keys[kept], weights[kept], weights[-1], self.network)


def collect_examples(documents: Sequence[AnnotatedText], settings: TaggerSettings, lexicon: Lexicon) -> Examples:
    parts: list[list[AnnotatedText]] = [[] for _ in range(LIST_FOLDS)]
    for document in documents:
        parts[fold_of(document, LIST_FOLDS)].append(document)
    heads, others = head_lists(parts)
    batches, inputs, classes = [], [], []
    for part, listed in zip(parts, others, strict=True):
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
        network, doubt = train_network(inputs, labels, lexicon.scaled_vectors, random)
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
    return Examples(settings, lexicon, heads, np.concatenate(keys), matrix, labels[rows], counts[rows], network)


@dataclass
class HeldOut:
    """Documents, and the probabilities that taggers which never saw them give their candidates."""

    documents: list[AnnotatedText] = field(default_factory=list)
    scored: list[Scored] = field(default_factory=list)

    def add(self, tagger: Tagger, documents: Sequence[AnnotatedText]) -> None:
        for places, probabilities in tagger.score([document.text for document in documents]):
            self.scored.append((places._replace(text=places.text + len(self.documents)), probabilities))
        self.documents += documents

    def scores(self, threshold: float | None) -> Scores:
        return score_spans(self.documents, choose_spans(self.scored, threshold, len(self.documents)))

    def best_threshold(self) -> float | None:
        """The middle of the thresholds with about the best F, or None if there are too few heads to tell."""
        if (heads := count_heads(self.documents)) < LEAST_HELD_OUT_HEADS:
            return None
        curve = np.array([s.overlap[OVERALL].f1 + s.exact[OVERALL].f1 for s in map(self.scores, THRESHOLDS)]) / 2
        weights = np.exp((curve - curve.max()) * heads**0.5 / CHANCE_DIFFERENCE)
        return round(float(np.average(THRESHOLDS, weights=weights)), 2)


def tune_threshold(
    documents: Sequence[AnnotatedText], settings: TaggerSettings, lexicon: Lexicon, progress: Progress
) -> float | None:
    held_out = HeldOut()
    for number in range(THRESHOLD_FOLDS):
        rest, part = split_fold(documents, number, THRESHOLD_FOLDS)
        if count_heads(held_out.documents) < ENOUGH_HELD_OUT_HEADS and count_heads(rest) >= LEAST_HELD_OUT_HEADS:
            progress("Tuning the threshold", 0.8 * number / THRESHOLD_FOLDS)
            held_out.add(collect_examples(rest, settings, lexicon).fit(settings.variance), part)
    return held_out.best_threshold()


def train_tagger(
    documents: Sequence[AnnotatedText],
    settings: TaggerSettings | None = None,
    *,
    dictionary: Mapping[str, str] | None = None,
    progress: Progress = quietly,
) -> Tagger:
    """Train a tagger on texts whose spans are nominal heads. Spans of kind NAM are names, and count as unlabelled.

    `dictionary` maps words to semantic categories, in place of the shipped one.
    `progress` is called with the name of each step and the share of the work that is done.
    """
    documents, settings, lexicon = checked_corpus(documents), settings or TaggerSettings(), lexicon_with(dictionary)
    # The matrices are too small for the matrix library's own threads, which would also make results vary by machine.
    with threadpool_limits(1):
        whole = meanwhile(lambda: collect_examples(documents, settings, lexicon).fit(settings.variance))
        threshold = tune_threshold(documents, settings, lexicon, progress) if settings.tune_threshold else None
        progress("Training", 0.8)
        tagger = whole.result()
    documents = list({(document.doc_id, document.text): document for document in documents}.values())
    counts = Counter(span.label for document in documents for span in document.spans)
    about = {
        "texts": len(documents),
        "characters": sum(len(document.text) for document in documents),
        "heads": {label: counts[label] for label in LABELS},
    }
    progress("Done", 1.0)
    return replace(tagger, threshold=threshold, about=about)
