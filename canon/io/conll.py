"""CoNLL files: a word or a character on each line, tagged as BIO, BIOES, BMES or BILOU."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from canon.errors import InputError
from canon.io.spans import AnnotatedText, Annotations, Span, in_order, joined_label, split_label

TAG = re.compile(r"O|[BIMESLU][-_]\S+")
ESCAPE = re.compile(r"<U\+([0-9A-F]{4})>")  # how a character file holds white space
UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
DOCUMENT_MARKS = ("-DOCSTART-", "# newdoc", "#begin document")


class Line(NamedTuple):
    number: int
    cells: list[str]


def _lines(text: str) -> Iterator[Line]:
    """A sentence break has no cells, and a document break has one."""
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        cells = re.split("[ \t]+", line.strip(" \t"))
        if line.startswith(DOCUMENT_MARKS):
            yield Line(number, [DOCUMENT_MARKS[0]])
        elif not line.strip():
            yield Line(number, [])
        elif len(cells) == 1 and line[0] in " \t" and TAG.fullmatch(cells[0]):
            yield Line(number, [" ", cells[0]])  # the token is itself a space
        elif not line.startswith("#") or (len(cells) > 1 and TAG.fullmatch(cells[-1]) and "=" not in cells):
            yield Line(number, cells)


def _tag_column(rows: Sequence[list[str]]) -> int | None:
    """Counted from the right: the last column that is nearly all tags."""
    for column in range(-1, -max(map(len, rows), default=0), -1):
        tags = sum(len(cells) > -column and TAG.fullmatch(cells[column]) is not None for cells in rows)
        if tags >= 0.6 * len(rows):
            return column
    return None


def looks_like_conll(head: str) -> bool:
    rows = [line.cells for line in _lines(head[:20_000]) if line.cells and line.cells[0] != DOCUMENT_MARKS[0]]
    return len(rows) > 1 and _tag_column(rows[:200]) is not None


def read_conll(name: str, text: str) -> Annotations:
    """Read a document for each -DOCSTART- line or, in a file without any, for each sentence."""
    lines = list(_lines(text))
    rows = [line for line in lines if line.cells and line.cells != [DOCUMENT_MARKS[0]]]
    tag_at = _tag_column([row.cells for row in rows[:200]]) or -1
    if problems := [
        f"{name}, line {number}: {' '.join(cells)[:60]!r} is not a token followed by a tag such as B-PER, I-PER or O."
        for number, cells in rows
        if len(cells) <= -tag_at or not TAG.fullmatch(cells[tag_at])
    ]:
        raise InputError(problems)
    numbered = all(len(cells) + tag_at > 1 and cells[0].isdigit() for _, cells in rows)
    tokens = {number: _unescaped(cells[numbered]) for number, cells in rows}
    # Some character files put each character's position in its word after it.
    if all(token[1:].isdigit() for token in tokens.values()) and any(map(UNSPACED.match, tokens.values())):
        tokens = {number: token[0] for number, token in tokens.items()}
    by_character = all(len(token) == 1 for token in tokens.values())

    marked = any(line.cells == [DOCUMENT_MARKS[0]] for line in lines)
    groups: list[list[list[tuple[str, str]]]] = [[[]]]  # documents of sentences of (token, tag)
    for number, cells in lines:
        if number in tokens:
            groups[-1][-1].append((tokens[number], cells[tag_at]))
        elif cells or not marked:
            groups.append([[]])
        else:
            groups[-1].append([])
    documents = [_document(filter(None, group), by_character) for group in groups if any(group)]
    for position, document in enumerate(documents, 1):
        document.doc_id = str(position)
    return Annotations(documents, source=name, format="conll")


def _unescaped(token: str) -> str:
    match = ESCAPE.fullmatch(token)
    return chr(int(match[1], 16)) if match and chr(int(match[1], 16)).isspace() else token


def _document(sentences: Iterable[list[tuple[str, str]]], by_character: bool) -> AnnotatedText:
    pieces: list[str] = []
    found: list[tuple[int, int, str]] = []
    at = 0
    for sentence in sentences:
        open_label = None
        for position, (token, tag) in enumerate(sentence):
            if position:
                gap = "" if by_character or UNSPACED.match(token) or UNSPACED.match(pieces[-1][-1]) else " "
            else:
                gap = "\n" if pieces else ""
            pieces.append(gap + token)
            start, at = at + len(gap), at + len(pieces[-1])
            role, label = tag[0], tag[2:]
            if role in "IMEL" and label == open_label:
                found[-1] = (found[-1][0], at, label)
            elif role != "O":  # an inside tag that continues nothing begins a span
                found.append((start, at, label))
            open_label = label if role in "BIM" else None
    return AnnotatedText("".join(pieces), [Span(start, end, *split_label(label)) for start, end, label in found])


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
            lines += [f"{DOCUMENT_MARKS[0]}\tO", ""]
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
