"""spaCy's DocBin files (.spacy), with the spacy extra."""

import zlib

from canon.errors import InputError, MissingExtraError
from canon.io.annotations.span_records import record_id
from canon.io.annotations.spans import AnnotatedText, Annotations, Span, in_order, split_label
from canon.io.files.archives import check_expansion
from canon.io.files.sources import Source, name_of, read_bytes


def read_docbin(source: Source) -> Annotations:
    """Read each document's entities or, if it has none, its labelled span groups."""
    name, data = name_of(source), read_bytes(source)
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise MissingExtraError(f"Reading {name}", "spacy") from None
    try:
        _check_size(name, data)
        docs = list(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))
    except (zlib.error, ValueError, TypeError, LookupError, AssertionError):
        raise InputError(f"{name} is damaged or not a DocBin. Write it again with DocBin.to_disk.") from None
    documents = Annotations(source=name, format="docbin")
    for position, doc in enumerate(docs, 1):
        doc_id = record_id({key: value for key, value in doc.user_data.items() if isinstance(key, str)}, position)
        # A coreference group lists all that refers to one thing, pronouns too. It gives ids, but no names.
        chains = {
            key: group
            for key, group in doc.spans.items()
            if "coref" in key.lower() or not any(span.label_ for span in group)
        }
        entities = {(span.start, span.end): f"{doc_id}:{key}" for key, group in chains.items() for span in group}
        found = doc.ents or [
            span for key, group in doc.spans.items() if key not in chains for span in group if len(span)
        ]
        spans = [
            Span(
                span.start_char,
                span.end_char,
                *split_label(span.label_),
                entity=span.kb_id_ or entities.get((span.start, span.end)),
            )
            for span in found
        ]
        documents.append(AnnotatedText(doc.text, in_order(dict.fromkeys(spans)), doc_id))
    return documents


def _check_size(name: str, data: bytes) -> None:
    inflater, size, step = zlib.decompressobj(), 0, 1 << 15
    for at in range(0, len(data), step):
        check_expansion(name, size := size + len(inflater.decompress(data[at : at + step])))
