"""Reading CoNLL files: a word or a character on each line, tagged as BIO, BIOES, BMES or BILOU.

The columns of HIPE and of CoNLL-U are read too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from canon.errors import InputError
from canon.io.annotations.spans import AnnotatedText, Annotations, Span, split_label

TAG = re.compile(r"O|[BIMESLU][-_]\S+")
ESCAPE = re.compile(r"<U\+([0-9A-F]{4})>")  # how a character file holds white space
UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
DOCUMENT_START = "-DOCSTART-"
DOCUMENT_MARK = re.compile(r"-DOCSTART-|#begin document|# (?:newdoc|(?:\w+:)?document_id)(?:(?: id)? = (.+))?")
# Label Studio writes this one mark at the top of its export, and then a block for each task.
LABEL_STUDIO_START = re.compile(r"\A-DOCSTART- -X- O(?=\s+\S+ -X- _ )")
PHRASE_LABELS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
UNIVERSAL_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")
UNIVERSAL_TAG = re.compile(rf"(?i:ner?|name)=({TAG.pattern})")
SAMPLED_LINES = 200


class Line(NamedTuple):
    """A line of cells. A sentence break has none, and neither has a document break, which has a `doc_id`."""

    number: int
    cells: list[str]
    doc_id: str | None = None


class Token(NamedTuple):
    text: str
    tag: str
    spaced: bool | None = None  # whether a space follows, where the file tells
    entity: str | None = None


def _lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(re.split("\r\n?|\n", LABEL_STUDIO_START.sub("", text)), 1):
        cells = line.split("\t") if line.count("\t") == 9 else re.split("[ \t]+", line.strip(" \t"))
        if mark := DOCUMENT_MARK.match(line):
            yield Line(number, [], (mark[1] or "").strip())
        elif not line.strip():
            yield Line(number, [])
        elif len(cells) == 1 and line[0] in " \t" and TAG.fullmatch(cells[0]):
            yield Line(number, [" ", cells[0]])  # the token is itself a space
        elif not line.startswith("#") or (any(map(TAG.fullmatch, cells[1:4] + cells[-1:])) and "=" not in cells):
            yield Line(number, cells)


def _tag_columns(rows: Sequence[Line]) -> list[int]:
    """The columns that are nearly all tags, from left to right. They count from the right, as -1 for the last."""
    sample = [row.cells for row in rows[:SAMPLED_LINES]]
    return [
        column
        for column in range(1 - max(map(len, sample), default=0), 0)
        if sum(len(cells) > -column and bool(TAG.fullmatch(cells[column])) for cells in sample) >= 0.6 * len(sample)
    ]


def _entity_column(rows: Sequence[Line]) -> int:
    """The first column of tags that marks names. Phrase tags stand before it, and nested names after it."""
    columns = _tag_columns(rows) or [-1]
    for column in columns[:-1]:
        labels = {row.cells[column][2:] for row in rows if len(row.cells) > -column} - {""}
        if labels and labels.isdisjoint(PHRASE_LABELS):
            return column
    return columns[-1]


def _is_universal(rows: Sequence[Line]) -> bool:
    """Whether these are CoNLL-U's ten columns, with no column of entity tags."""
    fits = (len(row.cells) == 10 and UNIVERSAL_ID.fullmatch(row.cells[0]) for row in rows[:SAMPLED_LINES])
    return bool(rows) and all(fits) and not _tag_columns(rows)


def looks_like_conll(head: str) -> bool:
    rows = [line for line in _lines(head[:20_000]) if line.cells][: -1 if len(head) > 20_000 else None]
    return len(rows) > 1 and (_is_universal(rows) or bool(_tag_columns(rows)))


def read_conll(name: str, text: str) -> Annotations:
    """Read a document for each mark such as -DOCSTART- or, in a file without any, for each sentence."""
    lines = list(_lines(text))
    rows = [line for line in lines if line.cells]
    tokens = _universal_tokens(name, rows) if _is_universal(rows) else _tokens(name, rows)
    by_character = all(len(token.text) == 1 for token in tokens.values())
    if _has_positions([token.text for token in tokens.values()]):
        tokens = {at: token._replace(text=re.sub(r"(?<=.)\d+$", "", token.text)) for at, token in tokens.items()}
        by_character = True

    marked = any(line.doc_id is not None for line in lines)
    groups: list[tuple[str, list[list[Token]]]] = [("", [[]])]  # each document's id and sentences
    for number, cells, doc_id in lines:
        if number in tokens:
            groups[-1][1][-1].append(tokens[number])
        elif doc_id is not None or not (marked or cells):
            groups.append((doc_id or "", [[]]))
        elif not cells:
            groups[-1][1].append([])
    documents = Annotations(source=name, format="conll")
    for doc_id, sentences in groups:
        if any(sentences):
            documents.append(_document(filter(None, sentences), by_character, doc_id or str(len(documents) + 1)))
    return documents


def _tokens(name: str, rows: Sequence[Line]) -> dict[int, Token]:
    """The tokens by their line numbers."""
    header = rows[0].cells if rows and rows[0].cells[0].upper() in ("TOKEN", "WORD") else []
    header = [] if any(map(TAG.fullmatch, header)) else header
    rows = rows[bool(header) :]
    tag_at = _entity_column(rows)
    if problems := [
        f"{name}, line {number}: {' '.join(cells)[:60]!r} is not a token followed by a tag such as B-PER, I-PER or O."
        for number, cells, _ in rows
        if len(cells) <= -tag_at or not TAG.fullmatch(cells[tag_at])
    ]:
        raise InputError(problems)
    numbered = all(len(row.cells) + tag_at > 1 and row.cells[0].isdigit() for row in rows)
    tokens = {}
    for number, cells, _ in rows:
        named = dict(zip(header, cells, strict=False))  # HIPE names its columns
        spaced = "NoSpaceAfter" not in named["MISC"] if "MISC" in named else None
        entity = None if named.get("NEL-LIT") in ("_", "-", "NIL") else named.get("NEL-LIT")
        tokens[number] = Token(_unescaped(cells[numbered]) or " ", cells[tag_at], spaced, entity)
    return tokens


def _universal_tokens(name: str, rows: Sequence[Line]) -> dict[int, Token]:
    """CoNLL-U has the tag among the remarks of its last column. A range such as 3-4 spells its words as one."""
    tokens: dict[int, Token] = {}
    covering, covered = 0, range(0)  # the line of the latest range, and the ids of its words
    for number, cells, _ in rows:
        if len(cells) != 10 or not cells[1] or not UNIVERSAL_ID.fullmatch(cells[0]):
            raise InputError(f"{name}, line {number}: this is not a CoNLL-U line of ten columns. Mend or remove it.")
        tag = next((found[1] for found in map(UNIVERSAL_TAG.fullmatch, cells[9].split("|")) if found), "O")
        first, _, last = cells[0].partition("-")
        if "." in first:  # a word that the text leaves unsaid
            continue
        if last or int(first) not in covered:
            tokens[number] = Token(cells[1], tag, "SpaceAfter=No" not in cells[9])
            covering, covered = number, range(int(first), int(last or 0) + 1)
            continue
        covered = range(int(first) + 1, covered.stop)
        whole = tokens[covering]
        if tag != "O" and whole.tag == "O" and whole.text.startswith(cells[1]) and whole.text != cells[1]:
            # The name of "Kell's" ends before the ending, which takes this line's place.
            tokens[covering], tokens[number] = (
                Token(cells[1], tag, False),
                whole._replace(text=whole.text[len(cells[1]) :]),
            )
        elif whole.tag == "O":
            tokens[covering] = whole._replace(tag=tag)
        elif number - 1 in tokens and number - 1 != covering:
            tokens[number - 1] = tokens[number - 1]._replace(tag=tag)
    return tokens


def _has_positions(tokens: Sequence[str]) -> bool:
    """Whether each character is followed by its position in its word, as in the Weibo files. A few may be damaged."""
    positioned = [token for token in tokens if token[1:].isdigit()]
    return 2 * len(positioned) > len(tokens) and any(map(UNSPACED.match, positioned))


def _unescaped(token: str) -> str:
    match = ESCAPE.fullmatch(token)
    return chr(int(match[1], 16)) if match and chr(int(match[1], 16)).isspace() else token


def _has_space(sentence: Sequence[Token], at: int, in_name: bool) -> bool:
    """Whether a space stood before this token. Within a name, hyphens and apostrophes bind on both sides."""
    before, token = sentence[at - 1].text, sentence[at].text
    if (spaced := sentence[at - 1].spaced) is not None:
        return spaced
    if UNSPACED.match(token) or UNSPACED.match(before[-1]):
        return False
    if re.fullmatch(r"[,.;:!?)\]%]|['’]s|n['’]t", token) or before in ("(", "["):
        return False
    if in_name and before in ("'", "’"):
        return at > 1 and sentence[at - 2].text.endswith("s") and token != "s"  # Workers' Party, but O'Neil
    return not (in_name and (token in ("-", "'", "’") or re.fullmatch(r"-|\w['’]", before)))


def _document(sentences: Iterable[list[Token]], by_character: bool, doc_id: str) -> AnnotatedText:
    pieces: list[str] = []
    spans: list[Span] = []
    end = 0
    for sentence in sentences:
        open_label = None
        for at, token in enumerate(sentence):
            role, label = token.tag[0], token.tag[2:]
            continues = role in "IMEL" and label == open_label
            gap = " " * (not by_character and _has_space(sentence, at, continues)) if at else "\n" * bool(pieces)
            pieces.append(gap + token.text)
            start, end = end + len(gap), end + len(pieces[-1])
            if continues:
                spans[-1] = replace(spans[-1], end=end)
            elif role != "O":  # an inside tag that continues nothing begins a span
                spans.append(Span(start, end, *split_label(label), entity=token.entity))
            open_label = label if role in "BIM" else None
    return AnnotatedText("".join(pieces), spans, doc_id)
