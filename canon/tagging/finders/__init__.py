"""Finding mentions of people and organisations in raw documents."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import pandas as pd

from canon.batches import map_texts
from canon.corpus.frames import as_text, document_problems
from canon.errors import InputError
from canon.io.conversion import mention_frame
from canon.io.spans import AnnotatedText, Span

FINDERS = ("builtin", "spacy", "transformers")


def find_mentions(
    documents: pd.DataFrame | str | Sequence[str],
    *,
    finder: str = "builtin",
    model: str | Path | None = None,
    progress: Callable[[int, int], object] | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A mention table: `doc_id`, `start`, `end`, `mention`, `type` (PER or ORG), `left` and `right`.

    Args:
        documents: A frame of `doc_id` and `text`, or plain texts, which are numbered from 1.
        finder: One of `FINDERS`.
        model: The name or folder of a spaCy or Hugging Face model.
        progress: Called after each document with how many are done, and how many there are.
        executor: Where batches of documents are read; see `connect`. The result is the same.
    """
    if not isinstance(documents, pd.DataFrame):
        plain = [documents] if isinstance(documents, str) else list(documents)
        documents = pd.DataFrame({"doc_id": range(1, len(plain) + 1), "text": plain})
    if problems := document_problems(documents, documents):
        raise InputError(problems)
    ids, texts = as_text(documents["doc_id"]).tolist(), as_text(documents["text"]).tolist()
    found = _spans(texts, finder, None if model is None else str(model), executor)

    def annotated() -> Iterator[AnnotatedText]:
        for done, (spans, text, doc_id) in enumerate(zip(found, texts, ids, strict=True), 1):
            yield AnnotatedText(text, spans, doc_id)
            if progress:
                progress(done, len(texts))

    return mention_frame(annotated())


def _spans(texts: Sequence[str], finder: str, model: str | None, executor: Executor | None) -> Iterator[list[Span]]:
    match finder:
        case "builtin":
            from canon.tagging.finders.builtin import builtin_spans

            if model:
                raise InputError("The built-in finder takes no model. Choose the finder spacy or transformers.")
            return builtin_spans(texts, executor)
        case "spacy":
            from canon.tagging.finders.spacy_finder import spacy_spans

            return map_texts(partial(spacy_spans, model=model), texts, executor)
        case "transformers":
            from canon.tagging.finders.transformers_finder import transformers_spans

            return map_texts(partial(transformers_spans, model=model), texts, executor)
    raise InputError(f"There is no finder called {finder!r}. Choose from: {', '.join(FINDERS)}.")
