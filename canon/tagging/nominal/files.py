"""The tagger's inputs, as canon.io reads them: texts with or without labels, and semantic dictionaries."""

from canon import io
from canon.errors import InputError
from canon.io.annotations.conll import looks_like_conll
from canon.io.annotations.formats import SPAN_SUFFIXES, paired_format, with_partner
from canon.io.annotations.spans import AnnotatedText, Annotations
from canon.io.files.archives import Sources
from canon.io.files.containers import container_of
from canon.io.files.sources import name_of, suffix_of
from canon.io.headers import find_column

MOST_CATEGORIES = 10_000


def read_texts(sources: Sources, *, encoding: str | None = None, lines: bool = False) -> Annotations:
    """Texts to tag: any annotated format, text files or a table of text. `lines` makes each plain line a text."""
    files = with_partner(sources)
    annotated = paired_format(files) or any(suffix_of(file) in SPAN_SUFFIXES for file in files.values())
    if annotated or (files and {container_of(file) for file in files.values()} == {"json"}):
        return io.read_annotations(sources, encoding=encoding)
    frame = io.read_documents(sources, encoding=encoding)
    if len(frame) and all(looks_like_conll(text[:10_000]) for text in frame["text"]):
        return io.read_annotations(sources, encoding=encoding)
    texts = list(zip(frame["doc_id"], frame["text"], strict=True))
    if lines:
        texts = [(f"{id_}-{number}", line) for id_, text in texts for number, line in enumerate(text.splitlines(), 1)]
    details = {key: frame.attrs[key] for key in ("source", "encoding", "notes")}
    return Annotations((AnnotatedText(text, [], doc_id) for doc_id, text in texts), format="text", **details)


def read_dictionary(source: io.Source, *, encoding: str | None = None) -> dict[str, str]:
    """A table with the columns `word` and `category`. A word that is listed twice keeps its first category."""
    table, name = io.read_table(source, encoding=encoding, expected=["word"]), name_of(source)
    word, category = find_column(table.columns, "word"), find_column(table.columns, "category")
    if word is None or category is None:
        raise InputError(f"{name} needs a header with the columns word and category, and a row such as 仓库,building.")
    dictionary: dict[str, str] = {}
    problems = []
    for row, entry, meaning in zip(table.index, table[word].str.strip(), table[category].str.strip(), strict=True):
        if entry and meaning:
            dictionary.setdefault(entry, meaning.casefold())
        elif entry or meaning:
            problems.append(
                f"{name}, row {row}: {entry or meaning!r} has no {'category' if entry else 'word'}. Add it."
            )
    if not 0 < len(set(dictionary.values())) <= MOST_CATEGORIES:
        problems.append(f"{name} must have from 1 to {MOST_CATEGORIES:,} different categories.")
    if problems:
        raise InputError(problems)
    return dictionary
