"""A name to look up, and what else is known about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from canon.corpus.frames import as_text, mention_problems
from canon.errors import InputError
from canon.io.headers import find_column
from canon.names.lexicon import column_hint
from canon.results.naming import words_of
from canon.review.link.catalogue import NAME_PARTS, compose


@dataclass(frozen=True)
class Query:
    """A name, and what else is known about it.

    Attributes:
        properties: Pairs of a column and the values that its cell may have.
        types: The types of mention that it may be, such as PER. Types that the table lacks say nothing.
        context: Text around the name.
    """

    name: str
    properties: tuple[tuple[str, tuple[str, ...]], ...] = ()
    types: tuple[str, ...] = ()
    context: str = ""


def name_part(column: str) -> str:
    """The part of a person's name that a heading stands for, or ""."""
    return hint if (hint := column_hint(str(column))) in NAME_PARTS else ""


def narrowing(headings: Iterable[str], columns: list[str]) -> dict[str, str]:
    """The headings that say something of a row, each with its column. A part of a name needs no column."""
    by_part = {name_part(column): column for column in reversed(columns)}
    found = {}
    for heading in headings:
        if own := find_column(columns, str(heading)):
            found[heading] = own
        elif part := name_part(heading):
            found[heading] = by_part.get(part, heading)
    return found


def read_queries(frame: pd.DataFrame, contexts: list[str] | None, columns: Mapping[str, str]) -> list[Query]:
    """A query for each line of a mention table. `columns` is what `narrowing` gives for its headings."""
    is_blank = list(frame.columns).count("mention") == 1 and not as_text(frame["mention"]).str.len().any()
    if not is_blank and (problems := mention_problems(frame)):
        raise InputError(problems)
    if contexts is not None and len(contexts) != len(frame):
        raise InputError(f"There are {len(frame):,} names and {len(contexts):,} contexts. Give one for each name.")

    def texts(column: str) -> list[str]:
        return as_text(frame[column]).tolist() if column in frame else [""] * len(frame)

    if contexts is None:
        sides = zip(*map(texts, ("context", "left", "mention", "right")), strict=True)
        contexts = [" ".join(parts) if parts[0] or parts[1] or parts[3] else "" for parts in sides]
    cells = [(own, texts(heading)) for heading, own in columns.items()]
    return [
        Query(name, tuple((own, (values[i],)) for own, values in cells if values[i]), (type_,), context or "")
        for i, (name, type_, context) in enumerate(zip(texts("mention"), texts("type"), contexts, strict=True))
    ]


def completed(query: Query, parts_by_column: Mapping[str, str]) -> Query:
    """Move the properties that are parts of the name into it: Voss, with first = Peggy, is Peggy Voss."""
    parts = {parts_by_column[c]: values[0] for c, values in query.properties if parts_by_column[c] and len(values) == 1}
    if not parts:
        return query
    name = query.name.strip()
    shown = {part for part, value in parts.items() if words_of(value) in words_of(name)}
    lacking = {"given", "family"} - parts.keys()
    if " " not in name and shown != parts.keys():
        if name and not shown and len(lacking) == 1:
            name = compose({lacking.pop(): name, **parts})
        elif not name or (shown and not lacking):
            name = compose(parts)
    rest = tuple(
        (column, values)
        for column, values in query.properties
        if not (parts_by_column[column] and len(values) == 1 and words_of(values[0]) in words_of(name))
    )
    return replace(query, name=name, properties=rest)
