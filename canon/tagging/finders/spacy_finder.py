"""Finding mentions with a spaCy pipeline, with the spacy extra."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from canon.errors import InputError, MissingExtraError
from canon.io.spans import Span
from canon.tagging.finders.boundaries import pieces, tidy

DEFAULT_MODEL = "en_core_web_sm"
PIECE_CHARACTERS = 20_000  # spaCy refuses a million, and needs about a gigabyte for each 100,000
UNUSED_COMPONENTS = ["tagger", "morphologizer", "lemmatizer", "attribute_ruler", "textcat"]


def spacy_spans(texts: Sequence[str], model: str | None = None) -> Iterator[list[Span]]:
    try:
        import spacy
    except ImportError:
        raise MissingExtraError("The spaCy finder", "spacy") from None
    model = model or DEFAULT_MODEL
    try:
        nlp = spacy.load(Path(model).expanduser() if model.startswith("~") else model, exclude=UNUSED_COMPONENTS)
    except (OSError, ValueError, AttributeError, TypeError, ImportError) as error:
        raise InputError(
            f"spaCy cannot load the model {model!r}. Install it (python -m spacy download {DEFAULT_MODEL}), "
            f"or name its folder. spaCy said: {error}"
        ) from None
    if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise InputError(f"The spaCy model {model!r} does not find entities. Choose one with an ner component.")
    parts = ((piece, (at, offset)) for at, text in enumerate(texts) for offset, piece in pieces(text, PIECE_CHARACTERS))
    for at, docs in groupby(nlp.pipe(parts, as_tuples=True, batch_size=8), key=lambda item: item[1][0]):
        spans = [
            Span(offset + entity.start_char, offset + entity.end_char, entity.label_)
            for doc, (_, offset) in docs
            for entity in doc.ents
        ]
        yield tidy(texts[at], spans)
