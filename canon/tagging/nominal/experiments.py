"""Experiments on a labelled corpus: scoring a tagger, choosing the prior's variance, and the paper's four tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.nominal.corpus import checked_corpus, count_heads, split_fold
from canon.tagging.nominal.examples import collect_examples
from canon.tagging.nominal.lexicon import lexicon_with
from canon.tagging.nominal.progress import Progress, as_step, part_of, quietly
from canon.tagging.nominal.scoring import OVERALL, Scores, score_spans
from canon.tagging.nominal.settings import TaggerSettings
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.training import HeldOut, train_tagger

if TYPE_CHECKING:
    import pandas as pd

VARIANCES = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
VARIANCE_FOLDS = 10
PAPER_ORDER = ("PER", "GPE", "ORG", "LOC", "FAC", OVERALL)
GAUSSIAN, CUTOFF, NO_SEMANTIC = "Gaussian prior", "Count cut-off", "Without semantic features"
# For each table: whether its training set is the enlarged one, and the two models that it compares.
TABLES = {
    "Table 1. A Gaussian prior against a count cut-off": (False, GAUSSIAN, CUTOFF),
    "Table 2. With and without semantic features": (False, GAUSSIAN, NO_SEMANTIC),
    "Table 3. With and without semantic features, on the enlarged training set": (True, GAUSSIAN, NO_SEMANTIC),
    "Table 4. A Gaussian prior against a count cut-off, on the enlarged training set": (True, GAUSSIAN, CUTOFF),
}


def score_tagger(tagger: Tagger, documents: Sequence[AnnotatedText]) -> Scores:
    """Tag labelled texts, and compare the result with their labels."""
    documents = checked_corpus(documents, "score against")
    return score_spans(documents, tagger.tag_texts([document.text for document in documents]))


def cross_validate_variance(
    documents: Sequence[AnnotatedText],
    settings: TaggerSettings | None = None,
    *,
    variances: Sequence[float] = VARIANCES,
    folds: int = VARIANCE_FOLDS,
    dictionary: Mapping[str, str] | None = None,
    progress: Progress = quietly,
) -> dict[float, float]:
    """The cross-validated overlap F of each variance of the prior, best first."""
    documents, settings, lexicon = checked_corpus(documents), settings or TaggerSettings(), lexicon_with(dictionary)
    held_out = {variance: HeldOut() for variance in variances}
    for number in range(folds):
        rest, part = split_fold(documents, number, folds)
        if not count_heads(rest):
            raise InputError(f"The corpus is too small for {folds} folds. Label more texts, or give a variance.")
        step = as_step(progress, f"Cross-validating, fold {number + 1} of {folds}")
        advance = part_of(step, number / folds, (number + 1) / folds)
        examples = collect_examples(rest, settings, lexicon, advance=part_of(advance, 0, 0.5))
        for tried, (variance, results) in enumerate(held_out.items()):
            advance(0.5 + 0.5 * tried / len(held_out))
            results.add(examples.fit(variance), part)
    scores = {
        variance: results.scores(results.best_threshold() if settings.tune_threshold else None).overlap[OVERALL].f1
        for variance, results in held_out.items()
    }
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def tagger_tables(
    training: Sequence[AnnotatedText],
    evaluation: Sequence[AnnotatedText] | None = None,
    *,
    settings: TaggerSettings | None = None,
    dictionary: Mapping[str, str] | None = None,
    progress: Progress = quietly,
) -> dict[str, "pd.DataFrame"]:
    """The paper's four tables by title: precision, recall and F in per cent, by head overlap, for each class.

    Without an evaluation set, half of the corpus is one. Tables 3 and 4 move half of that set into training.
    """
    import pandas as pd

    training = checked_corpus(training)
    if evaluation is None:
        training, evaluation = split_fold(training, 0, 2)
    else:
        evaluation = checked_corpus(evaluation, "score against")
    # Folds 0 and 1 of four lie in different halves, so together they cut any half in two.
    rest, first = split_fold(evaluation, 0, 4)
    remaining, second = split_fold(rest, 1, 4)
    if not (count_heads(training) and count_heads(remaining)):
        raise InputError("The corpus is too small to divide for the four tables. Label at least 40 texts.")
    sets = {False: (training, evaluation), True: ([*training, *first, *second], remaining)}
    base = settings or TaggerSettings.paper()
    models = {GAUSSIAN: base, CUTOFF: base.with_cutoff(), NO_SEMANTIC: base.without("semantic")}

    results: dict[tuple[bool, str], pd.DataFrame] = {}
    for enlarged, (train, test) in sets.items():
        for name, model in models.items():
            progress(f"Training model {len(results) + 1} of 6", len(results) / 6)
            scores = score_tagger(train_tagger(train, model, dictionary=dictionary), test).overlap
            rows = {label: scores[label][:3] for label in PAPER_ORDER if scores[label].gold}
            results[enlarged, name] = 100 * pd.DataFrame.from_dict(rows, "index", columns=["Precision", "Recall", "F"])
    return {
        title: pd.concat({name: results[enlarged, name] for name in names}, axis=1).round(2)
        for title, (enlarged, *names) in TABLES.items()
    }


def tables_as_json(tables: Mapping[str, "pd.DataFrame"]) -> dict[str, Any]:
    """Each figure under its table's title, its model, its class and its measure."""
    return {
        title: {model: table[model].to_dict("index") for model in table.columns.unique(0)}
        for title, table in tables.items()
    }


def tables_from_json(data: Mapping[str, Any]) -> dict[str, "pd.DataFrame"]:
    import pandas as pd

    return {
        title: pd.concat({model: pd.DataFrame.from_dict(rows, "index") for model, rows in table.items()}, axis=1)
        for title, table in data.items()
    }
