"""Finding mentions with a spaCy pipeline, with the spacy extra."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from canon.errors import InputError, MissingExtraError
from canon.io.annotations.spans import Span
from canon.tagging.finders.boundaries import tidy
from canon.tagging.finders.labels import check_labels, type_of
from canon.tagging.finders.layout import pieces

DEFAULT_MODEL = "en_core_web_sm"
PIECE_CHARACTERS = 20_000  # spaCy refuses a million, and needs about a gigabyte for each 100,000
UNUSED_COMPONENTS = ["tagger", "morphologizer", "lemmatizer", "attribute_ruler", "textcat"]
# These need none of the unused components. Any other might: a ruler's patterns can test a part of speech or a lemma.
SELF_SUFFICIENT_COMPONENTS = ["tok2vec", "transformer", "parser", "senter", "ner"]


def spacy_spans(texts: Sequence[str], model: str | None = None) -> Iterator[list[Span]]:
    nlp = _load(model := model or DEFAULT_MODEL)
    finders = [pipe for name, pipe in nlp.pipeline if {"doc.ents", "doc.spans"} & set(nlp.get_pipe_meta(name).assigns)]
    if not finders:
        raise InputError(
            f"The spaCy model {model!r} does not find entities. "
            "Choose one with an ner, entity_ruler, span_ruler or spancat component."
        )
    if all(hasattr(pipe, "labels") for pipe in finders):  # A user's own component need not list its labels.
        check_labels((label for pipe in finders for label in pipe.labels), model)
    parts = ((piece, (at, offset)) for at, text in enumerate(texts) for offset, piece in pieces(text, PIECE_CHARACTERS))
    try:
        for at, docs in groupby(nlp.pipe(parts, as_tuples=True, batch_size=8), key=lambda item: item[1][0]):
            yield tidy(texts[at], [span for doc, (_, offset) in docs for span in _spans(doc, offset)])
    except ValueError as error:
        raise InputError(
            f"The spaCy model {model!r} cannot run. Mend it, or choose another. spaCy said: {error}"
        ) from None


def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise MissingExtraError("The spaCy finder", "spacy") from None
    place, unused = Path(model).expanduser() if model.startswith("~") else model, []
    with suppress(OSError, ValueError, ImportError):  # Loading reports these.
        meta = spacy.util.get_model_meta(spacy.util.get_package_path(model) if spacy.util.is_package(model) else place)
        if set(meta.get("pipeline", [])) <= {*UNUSED_COMPONENTS, *SELF_SUFFICIENT_COMPONENTS}:
            unused = UNUSED_COMPONENTS
    try:
        return spacy.load(place, exclude=unused)
    except (OSError, ValueError, AttributeError, TypeError, ImportError) as error:
        raise InputError(
            f"spaCy cannot load the model {model!r}. Install it (python -m spacy download {DEFAULT_MODEL}), "
            f"or name its folder. spaCy said: {error}"
        ) from None


def _spans(doc: Any, offset: int) -> Iterator[Span]:
    """The document's entities and span groups. Of spans that overlap, the longest is kept, and then the likeliest.

    Only a span categorizer gives probabilities. A span without one, such as a ruler's, counts as certain.
    """
    scored: list[tuple[Any, float | None]] = []
    for group in doc.spans.values():
        scores = group.attrs.get("scores", [])
        has_scores = len(scores) == len(group)
        scored += [(span, round(float(scores[at]), 4) if has_scores else None) for at, span in enumerate(group)]
    scored += [(entity, None) for entity in doc.ents]
    taken: set[int] = set()
    for span, probability in sorted(scored, key=lambda item: (-len(item[0]), -(1 if item[1] is None else item[1]))):
        if (label := type_of(span.label_)) and taken.isdisjoint(tokens := range(span.start, span.end)):
            taken.update(tokens)
            yield Span(offset + span.start_char, offset + span.end_char, label, probability=probability)
