"""Finding mentions of people, organisations and places in raw documents."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from canon.corpus.frames import as_text, document_problems
from canon.errors import InputError
from canon.io.annotations.conversion import mention_frame
from canon.io.annotations.spans import AnnotatedText, Span
from canon.parallel import map_texts

if TYPE_CHECKING:
    from canon.tagging.finders.finder import Finder

FINDERS = ("builtin", "spacy", "transformers")


def find_mentions(
    documents: pd.DataFrame | str | Sequence[str],
    *,
    finder: str = "builtin",
    model: "str | Path | Finder | None" = None,
    language: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A mention table: `doc_id`, `start`, `end`, `mention`, `type`, `left`, `right` and `name_probability`.

    The type is PER, ORG, LOC or one that a retrained finder has learned. `attrs["notes"]` tells of skipped documents.

    Args:
        documents: A frame of `doc_id` and `text`, or plain texts, which are numbered from 1.
        finder: One of `FINDERS`.
        model: For the built-in finder, one from `train_finder` or its folder. For the others, the name or folder of a
            spaCy or Hugging Face model.
        language: For the built-in finder, the documents' ISO 639 code, in place of the one that is detected.
        progress: Called after each document with how many are done, and how many there are.
        executor: Where batches of documents are read; see `connect`. The result is the same.
    """
    if finder not in FINDERS:
        raise InputError(f"There is no finder called {finder!r}. Choose from: {', '.join(FINDERS)}.")
    if not isinstance(documents, pd.DataFrame):
        plain = [documents] if isinstance(documents, str) else list(documents)
        documents = pd.DataFrame({"doc_id": range(1, len(plain) + 1), "text": plain})
    if problems := document_problems(documents, documents):
        raise InputError(problems)
    ids, texts = as_text(documents["doc_id"]).tolist(), as_text(documents["text"]).tolist()
    if finder == "builtin":
        from canon.tagging.finders.finder import Finder
        from canon.tagging.finders.languages import check_languages, languages_of
        from canon.tagging.finders.store import load_finder

        learned = model if isinstance(model, Finder) else load_finder(model or None)
        languages = languages_of(texts, language)
        notes = check_languages(texts, ids, languages, learned.networks)
        found = learned.find(texts, languages, executor, progress)
    else:
        if language or not (model is None or isinstance(model, str | Path)):
            raise InputError(f"The {finder} finder takes no language, and its model is a name or a folder.")
        found, notes = [], []
        for spans in map_texts(
            partial(_spans_of(finder), model=None if model is None else str(model)), texts, executor
        ):
            found.append(spans)
            if progress:
                progress(len(found), len(texts))
    mentions = mention_frame(map(AnnotatedText, texts, found, ids))
    chances = [1.0 if span.probability is None else span.probability for spans in found for span in spans]
    mentions["name_probability"] = pd.array(chances, dtype="float64")
    mentions.attrs["notes"] = notes
    return mentions


def _spans_of(finder: str) -> Callable[..., Iterable[list[Span]]]:
    if finder == "spacy":
        from canon.tagging.finders.spacy_finder import spacy_spans

        return spacy_spans
    from canon.tagging.finders.transformers_finder import transformers_spans

    return transformers_spans
