"""Training the finder's networks: from nothing, or further on a user's corrected documents."""

import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.engine.crf import SequenceLoss, tag_count, write_tags
from canon.tagging.engine.descent import Descent, Recipe
from canon.tagging.engine.network import Network
from canon.tagging.engine.scoring import OVERALL, Scores, compare_spans
from canon.tagging.finders.boundaries import without_titles
from canon.tagging.finders.corpus import checked_names, examples, labels_of
from canon.tagging.finders.finder import Finder, reader_of
from canon.tagging.finders.languages import MOST_SKIPPED_SHARE, UNSPACED_LANGUAGES, languages_of
from canon.tagging.finders.reading import batches, read, vectors_for
from canon.tagging.finders.store import load_finder

Progress = Callable[[str, float], None]

RECIPE = Recipe(state_width=128, span_width=1, hidden_width=128, reaches=(1, 2, 3, 1, 2), epochs=1, least_uses=50)
# Corrections change mostly the embeddings of their own words, so that the network keeps what it knew of other text.
# A new language or type has to change everything.
CORRECTING = replace(
    RECIPE,
    epochs=6,
    least_uses=1,
    least_steps=8,
    layer_rate=0.00003,
    embedding_rate=0.15,
    decay=0,
    first_atom_only=True,
)
LEARNING_ANEW = replace(RECIPE, epochs=12, least_uses=2, least_steps=25, layer_rate=0.001, decay=0)
# A few passages are read more often, as one visit teaches little.
LEAST_STEPS = 48
FOLDS, LEAST_HELD_OUT_NAMES = 5, 10


def train_network(
    texts: Sequence[AnnotatedText],
    spaced: bool,
    labels: Sequence[str],
    recipe: Recipe,
    start: Network | None = None,
    progress: Callable[[float], object] | None = None,
) -> Network:
    """Train on passages from `examples`. Of two spans that overlap, the first is learned."""
    inputs, tags, closes = [], [], []
    for batch in batches(len(example.text) for example in texts):
        reading = read([example.text for example in texts[batch]], spaced)
        bounds = np.searchsorted(reading.passage, np.arange(len(texts[batch]) + 1)).tolist()
        starts, ends, batch_tags = reading.start.tolist(), reading.end.tolist(), np.zeros(len(reading.start), np.int16)
        for example, low, high in zip(texts[batch], bounds, bounds[1:], strict=False):
            for span in example.spans:
                first, end = bisect_right(ends, span.start, low, high), bisect_left(starts, span.end, low, high)
                if first < end and not batch_tags[first:end].any():
                    write_tags(batch_tags, first, end - 1, labels.index(span.label))
        inputs.append(reading.inputs)
        tags.append(batch_tags)
        closes.append(reading.closes)
    loss, random = SequenceLoss(np.concatenate(tags), np.concatenate(closes)), np.random.default_rng(0)
    # The matrices are too small for the matrix library's own threads, which would also make results vary by machine.
    with threadpool_limits(1):
        return Descent(inputs, vectors_for(spaced), tag_count(len(labels)), loss, recipe, random, start).run(progress)


def score_finder(finder: Finder, documents: Sequence[AnnotatedText], language: str | None = None) -> Scores:
    """Compare what a finder finds with the documents' names, in the types that the documents label."""
    documents = checked_names(documents)
    texts = [document.text for document in documents]
    return _scores(finder, documents, languages_of(texts, language), labels_of(documents))


def _scores(finder: Finder, documents: Sequence[AnnotatedText], languages: list[str], labels: list[str]) -> Scores:
    return score_names(documents, finder.find([document.text for document in documents], languages), labels)


def score_names(documents: Sequence[AnnotatedText], found: Sequence[list[Span]], labels: Sequence[str]) -> Scores:
    """Compare the names of these types that were found with the documents' own, both without their titles."""

    def bare(text: str, spans: list[Span]) -> list[Span]:
        return [without_titles(text, span) for span in spans if span.label in labels]

    golds = [bare(document.text, document.spans) for document in documents]
    return compare_spans(golds, [bare(d.text, spans) for d, spans in zip(documents, found, strict=True)], labels)


def _with_unlabelled_types(base: Finder, documents: list[AnnotatedText], languages: list[str]) -> list[AnnotatedText]:
    """Add the base finder's names of the types that the documents never label, so that it does not unlearn them."""
    if not (absent := set(base.labels) - set(labels_of(documents))):
        return documents
    completed = []
    for document, found in zip(documents, base.find([d.text for d in documents], languages), strict=True):
        taken = np.zeros(len(document.text), bool)
        for span in document.spans:
            taken[span.start : span.end] = True
        added = [span for span in found if span.label in absent and not taken[span.start : span.end].any()]
        completed.append(replace(document, spans=document.spans + added))
    return completed


def _continue(
    base: Finder, texts: Sequence[tuple[str, AnnotatedText]], labels: tuple[str, ...], report: Callable[[float], object]
) -> Finder:
    """Train the network of each language that has examples. A new language starts from English or Chinese."""
    by_language = defaultdict(list)
    for language, example in texts:
        by_language[language].append(example)
    networks = dict(base.networks)
    for done, (language, own) in enumerate(by_language.items()):
        spaced = language not in UNSPACED_LANGUAGES
        start = base.networks.get(language) or base.networks["en" if spaced else "zh"]
        known = labels[: len(start.arrays["output_bias"]) // 4]
        is_new = language not in base.networks or not set(labels_of(own)) <= set(known)

        def advance(share: float, done: int = done) -> None:
            report((done + share) / len(by_language))

        recipe = LEARNING_ANEW if is_new else CORRECTING
        recipe = replace(recipe, epochs=max(recipe.epochs, LEAST_STEPS // min(len(own), recipe.least_steps)))
        networks[language] = train_network(own, spaced, labels, recipe, start, advance)
    return replace(base, labels=labels, networks=networks)


def _training_languages(documents: Sequence[AnnotatedText], language: str | None, base: Finder) -> list[str]:
    """Each document's language. A new one that has few of the documents is more likely a misjudgement."""
    languages = languages_of([document.text for document in documents], language)
    counts = Counter(languages)
    kept = {
        code for code, count in counts.items() if code in base.networks or count > MOST_SKIPPED_SHARE * len(languages)
    }
    return [code if code in kept else counts.most_common(1)[0][0] for code in languages]


def train_finder(
    documents: Sequence[AnnotatedText],
    *,
    base: Finder | None = None,
    language: str | None = None,
    progress: Progress | None = None,
    score: bool = True,
) -> Finder:
    """Teach a finder from documents in which every name of the types in use is labelled.

    Training continues from `base`, by default the shipped finder. New types and languages are added to it.
    `language` is the documents' ISO 639 code, in place of the one that is detected.
    `progress` is called with the name of each step and the share of the work that is done.
    The result's `about["scores"]` has each type's F1 before and after, on a fifth of the text that a trial training
    never saw. It is empty if that fifth has too few names, or without `score`, which halves the time.
    The finder that is returned has learned from all the text.
    """
    documents, base, report = checked_names(documents), base or load_finder(), progress or (lambda step, share: None)
    languages, own_labels = _training_languages(documents, language, base), labels_of(documents)
    labels = tuple(dict.fromkeys([*base.labels, *own_labels]))
    whole: list[tuple[str, AnnotatedText]] = []
    rest, held_out = whole.copy(), whole.copy()
    for document, code in zip(_with_unlabelled_types(base, documents, languages), languages, strict=True):
        bare = replace(document, spans=[without_titles(document.text, span) for span in document.spans])
        for spaced, example in examples(bare):
            # Whole documents are held out if there are enough, as a document repeats its names.
            unit = document.text if len(documents) >= 4 * FOLDS else example.text
            whole.append((reader_of(code, spaced), example))
            (rest if zlib.crc32(unit.encode(errors="replace")) % FOLDS else held_out).append(whole[-1])

    scores: dict[str, dict[str, float]] = {}
    codes, tests = [code for code, _ in held_out], [example for _, example in held_out]
    held_out_names = sum(span.label in own_labels for test in tests for span in test.spans)
    if score and rest and held_out_names >= LEAST_HELD_OUT_NAMES:
        trial = _continue(base, rest, labels, lambda share: report("Scoring on held-out text", 0.45 * share))
        before, after = (_scores(finder, tests, codes, own_labels).overlap for finder in (base, trial))
        for label in (*own_labels, OVERALL):
            if (names := before[label].gold) or before[label].found or after[label].found:
                scores[label] = {
                    "names": names,
                    "before": round(before[label].f1, 3),
                    "after": round(after[label].f1, 3),
                }
    begun = 0.45 if scores else 0
    finder = _continue(base, whole, labels, lambda share: report("Training", begun + (1 - begun) * share))
    report("Done", 1.0)
    counts = Counter(span.label for document in documents for span in document.spans)
    language = Counter(languages).most_common(1)[0][0]
    about = {"texts": len(documents), "names": dict(counts), "language": language, "scores": scores}
    return replace(finder, about=about)
