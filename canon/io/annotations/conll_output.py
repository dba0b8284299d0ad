"""Writing CoNLL files, tagged as BIO or BMES."""

import re
from collections.abc import Sequence
from itertools import pairwise

from canon.errors import InputError
from canon.io.annotations.conll import DOCUMENT_START, UNSPACED
from canon.io.annotations.spans import AnnotatedText, Span, in_order, joined_label


def conll_bytes(documents: Sequence[AnnotatedText], *, bmes: bool = False) -> bytes:
    """Write characters if the text is Chinese, and otherwise words."""
    sample = "".join(document.text[:2000] for document in documents[:2000])
    by_character = 20 * len(UNSPACED.findall(sample)) > len(sample)
    lines, problems = [], []
    for position, document in enumerate(documents, 1):
        text, spans = document.text, in_order(document.spans)
        problems += [
            f"Text {document.doc_id or position}: {text[one.start : one.end]!r} and {text[other.start : other.end]!r} "
            "overlap, which CoNLL cannot hold. Remove one, or export as JSON Lines or brat."
            for one, other in pairwise(spans)
            if other.start < one.end
        ]
        if not by_character:
            lines += [f"{DOCUMENT_START}\tO", ""]
        pattern, at = r"[\s\S]" if by_character else r"\w+(?:[-'’]\w+)*|\S|\n", 0
        for span in [*spans, Span(len(text), len(text), "")]:
            for token in re.findall(pattern, text[at : span.start]):
                lines.append("" if token == "\n" and not by_character else f"{_escaped(token)}\tO")
            inside = list(text[span.start : span.end]) if by_character else text[span.start : span.end].split()
            label = "_".join(joined_label(span).split())
            roles = _roles(len(inside), bmes)
            lines += [f"{_escaped(token)}\t{role}-{label}" for token, role in zip(inside, roles, strict=False)]
            at = span.end
        lines.append("")
    if problems:
        raise InputError(problems)
    return re.sub("\n{3,}", "\n\n", "\n".join([*lines, ""])).encode()


def _escaped(token: str) -> str:
    return f"<U+{ord(token):04X}>" if token.isspace() else token


def _roles(count: int, bmes: bool) -> str:
    if not bmes:
        return "B" + "I" * (count - 1)
    return "S" if count == 1 else "B" + "M" * (count - 2) + "E"
