"""Training a tagger on labelled texts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.nominal.corpus import checked_corpus, count_heads, split_fold
from canon.tagging.nominal.examples import fit_tagger
from canon.tagging.nominal.lexicon import Lexicon, lexicon_with
from canon.tagging.nominal.progress import Advance, Progress, as_step, part_of, quietly, side_by_side
from canon.tagging.nominal.scoring import OVERALL, Scores, score_spans
from canon.tagging.nominal.settings import LABELS, TaggerSettings
from canon.tagging.nominal.store import load_tagger
from canon.tagging.nominal.tagger import Scored, Tagger, choose_spans

THRESHOLDS = tuple(step / 20 for step in range(2, 15))
THRESHOLD_FOLDS = 5
# Folds are held out in turn until they hold this many heads. With fewer than the least, the threshold is not tuned.
ENOUGH_HELD_OUT_HEADS, LEAST_HELD_OUT_HEADS = 600, 50
# By chance alone, two thresholds' F differ by about this much, over the root of the number of held-out heads.
CHANCE_DIFFERENCE = 0.15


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


def _threshold_folds(documents: Sequence[AnnotatedText]) -> list[tuple[list[AnnotatedText], list[AnnotatedText]]]:
    """The documents to train on and those to hold out, for as many folds as tuning needs."""
    folds, held_out_heads = [], 0
    for number in range(THRESHOLD_FOLDS):
        rest, part = split_fold(documents, number, THRESHOLD_FOLDS)
        if held_out_heads < ENOUGH_HELD_OUT_HEADS and count_heads(rest) >= LEAST_HELD_OUT_HEADS:
            folds.append((rest, part))
            held_out_heads += count_heads(part)
    return folds


def tune_threshold(
    documents: Sequence[AnnotatedText], settings: TaggerSettings, lexicon: Lexicon, advance: Advance
) -> float | None:
    held_out, folds = HeldOut(), _threshold_folds(documents)
    for number, (rest, part) in enumerate(folds):
        this_fold = part_of(advance, number / len(folds), (number + 1) / len(folds))
        held_out.add(fit_tagger(rest, settings, lexicon, None, this_fold), part)
    return held_out.best_threshold()


def _can_continue(start: Tagger, settings: TaggerSettings, dictionary: Mapping[str, str] | None) -> bool:
    """Whether training with these settings can continue from a tagger: only the prior's variance may differ."""
    alike = replace(settings, variance=start.settings.variance, tune_threshold=start.settings.tune_threshold)
    return dictionary is None and settings.variance is not None and alike == start.settings


def default_start(settings: TaggerSettings, dictionary: Mapping[str, str] | None) -> Tagger | None:
    """The default model, if training can continue from it. It has learnt from more text than the default corpus."""
    default = load_tagger()
    return default if _can_continue(default, settings, dictionary) else None


def train_tagger(
    documents: Sequence[AnnotatedText],
    settings: TaggerSettings | None = None,
    *,
    dictionary: Mapping[str, str] | None = None,
    start: Tagger | None = None,
    progress: Progress = quietly,
) -> Tagger:
    """Train a tagger on texts whose spans are nominal heads. Spans of kind NAM are names, and count as unlabelled.

    `dictionary` maps words to semantic categories, in place of the shipped one.
    `start` is a tagger to continue from. It keeps its dictionary, its feature groups and its threshold.
    `progress` is called with the name of each step and the share of the work that is done.
    """
    documents, settings = checked_corpus(documents), settings or (start.settings if start else TaggerSettings())
    if start and not _can_continue(start, settings, dictionary):
        raise InputError(
            "A tagger that is trained further keeps its dictionary, features and prior. Leave out `start`."
        )
    lexicon, advance = start.lexicon if start else lexicon_with(dictionary), as_step(progress, "Training")
    fit = partial(fit_tagger, documents, settings, lexicon, start)
    # The matrices are too small for the matrix library's own threads, which would also make results vary by machine.
    with threadpool_limits(1):
        if settings.tune_threshold and not start:
            tagger, threshold = side_by_side(fit, partial(tune_threshold, documents, settings, lexicon), advance)
        else:
            tagger, threshold = fit(advance), start.threshold if start else None
    documents = list({(document.doc_id, document.text): document for document in documents}.values())
    counts = Counter(span.label for document in documents for span in document.spans)
    about = {
        "texts": len(documents),
        "characters": sum(len(document.text) for document in documents),
        "heads": {label: counts[label] for label in LABELS},
    }
    if start:
        about["continued"] = True
    progress("Done", 1.0)
    return replace(tagger, threshold=threshold, about=about)
