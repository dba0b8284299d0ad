"""Making decisions from a result. Each function returns a `Decision`, and changes nothing."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from canon.arrays import Ints
from canon.corpus.frames import as_text
from canon.errors import InputError
from canon.results.described import DESCRIBE
from canon.results.naming import merged_name
from canon.results.result import Result
from canon.results.rules import NAME
from canon.results.rules import Decision as Decision
from canon.results.rules import constraints_of as constraints_of
from canon.results.state import count_by

Positions = Sequence[int] | Ints

SURE = 0.9
"""A mention anchors its row if its probability is at least this share of the row's highest."""
OWNED = 0.8
"""A spelling is a row's own if the row holds this share of its uses."""


def on_one_line(spellings: pd.Series) -> pd.Series:
    """Spellings with single spaces. A name that a PDF wraps is the same spelling as one that it does not."""
    return spellings.str.replace(r"\s+", " ", regex=True)


def mentions_of(result: Result, entity: str, spellings: Iterable[str] | None = None) -> Ints:
    """The positions of a row's mentions, or of those with one of these spellings."""
    held = np.flatnonzero(result.state.mask(result.state.ids.get_indexer([entity]))[result.state.row])
    if spellings is None:
        return held
    wanted = on_one_line(pd.Series(list(spellings), dtype="str"))
    return held[on_one_line(result.mentions["mention"].iloc[held]).isin(wanted)]


def group_of(result: Result, mention: int) -> Ints:
    """The mention and all that the model moves with it: as a rule, its spelling's uses in its document."""
    (group,) = result.group[_checked(result, [mention])]
    return np.flatnonzero(result.group == group) if group >= 0 else np.array([mention])


def anchors(result: Result, held: Ints) -> tuple[int, ...]:
    """The mentions that stand for these in later runs: whole groups that are sure and have the row's own spellings.

    Naming one mention would let a sampler satisfy a decision by moving it alone. Naming all would freeze guesses.
    """
    if not len(held):
        return ()
    everything = result.mentions["mention"]
    codes, spellings = everything.iloc[held].factorize()
    uses = everything[everything.isin(spellings) & (result.state.row >= 0)].value_counts().reindex(spellings).to_numpy()
    here = np.bincount(codes)
    probability = np.nan_to_num(result.mentions["probability"].to_numpy(np.float64)[held])
    chosen = probability >= SURE * probability.max()
    owned = chosen & (here >= OWNED * uses)[codes]
    if 2 * owned.sum() >= chosen.sum():
        chosen = owned
    held, codes = held[chosen], codes[chosen]
    return tuple(held[np.lexsort((codes, -here[codes]))].tolist())


def fresh_entity(result: Result) -> str:
    """An id that no row of this result or of an earlier run has had."""
    return f"e{result.state.next_entity}"


def merge_rows(result: Result, entities: Iterable[str]) -> Decision:
    """These rows are one entity. It keeps the id of a seed among them, or else of the most mentioned."""
    rows = [_row(result, entity) for entity in dict.fromkeys(entities)]
    if len(rows) < 2:
        raise InputError("Choose two or more rows to merge.")
    seeded = set(result.seeds["entity"])
    rows.sort(key=lambda row: (row["entity"] not in seeded, -row["mention_count"]))
    sides = tuple(side for row in rows if (side := anchors(result, mentions_of(result, row["entity"]))))
    if not sides:
        raise InputError("None of these rows has a mention. Remove the spare ones from the seeds instead.")
    description = f"Merged {' and '.join(map(_name, rows[1:]))} into {_name(rows[0])}"
    ids, name = tuple(row["entity"] for row in rows), merged_name([row["display_name"] for row in rows])
    return Decision("merge", description, sides, ids, _seed_cells(result, rows[0]), name=name)


def keep_apart(result: Result, entity: str, other: str, mentions: Positions | None = None) -> Decision:
    """Two rows are different entities. With `mentions`, only these of the first row's are known not to be `other`."""
    if entity == other:
        raise InputError("A row cannot differ from itself. Choose two rows, or split this one.")
    first, second = _mentioned_row(result, entity), _mentioned_row(result, other)
    held = mentions_of(result, entity) if mentions is None else _checked(result, mentions)
    one = _name(first) if mentions is None else _phrase(result, held)
    description = f"Kept {one} apart from {_name(second)}"
    sides = anchors(result, held), anchors(result, mentions_of(result, other))
    return Decision("different", description, sides, (entity, other))


def split_row(result: Result, mentions: Positions, *, alone: bool = True) -> Decision:
    """These mentions of one row are another entity. They become a new row, which later runs join to no other.

    With `alone=False` they are only known not to belong where they were, and a later run may find their row.
    """
    chosen = _checked(result, mentions)
    entity, *others = result.mentions["entity"].iloc[chosen].unique()
    if others:
        raise InputError("These mentions are in several rows. Split one row at a time.")
    new, picked = fresh_entity(result), tuple(chosen.tolist())
    if not entity:
        return Decision("split", f"Made a row for {_phrase(result, chosen)}", (picked,), (new,), alone=alone)
    rest = np.setdiff1d(mentions_of(result, entity), chosen, assume_unique=True)
    if not len(rest):
        raise InputError("That is every mention of the row. Leave at least one, or move them to another row.")
    description = f"Split {_phrase(result, chosen)} from {_rest(result, entity, chosen, rest)}"
    return Decision("split", description, (picked, anchors(result, rest)), (new, entity), alone=alone)


def move_mentions(result: Result, mentions: Positions, entity: str) -> Decision:
    """These mentions belong to this row. If they are in it already, that confirms them."""
    chosen, row, held = _checked(result, mentions), _row(result, entity), mentions_of(result, entity)
    rest = np.setdiff1d(held, chosen, assume_unique=True)
    there = len(held) - len(rest) == len(chosen)
    sides = tuple(side for side in (tuple(chosen.tolist()), anchors(result, rest)) if side)
    target = _rest(result, entity, chosen, rest) if there and len(rest) else _name(row)
    description = ("Confirmed {} as {}" if there else "Moved {} to {}").format(_phrase(result, chosen), target)
    return Decision("confirm" if there else "move", description, sides, (entity,), _seed_cells(result, row))


def fix_cell(result: Result, entity: str, column: str, value: str) -> Decision:
    """This cell has this value. An empty value keeps it empty."""
    row, value = _mentioned_row(result, entity), value.strip()
    if column not in result.columns:
        raise InputError(f"The table has no column “{column}”. Choose one of: {', '.join(result.columns)}.")
    description = f"Set {column} of {_name(row)} to “{value}”" if value else f"Cleared {column} of {_name(row)}"
    return Decision("cell", description, (anchors(result, mentions_of(result, entity)),), (entity,), ((column, value),))


def rename_row(result: Result, entity: str, name: str) -> Decision:
    """This row is shown and exported under this name."""
    row, name = _mentioned_row(result, entity), " ".join(name.split())
    if not name:
        raise InputError("Type a name for the row.")
    sides = (anchors(result, mentions_of(result, entity)),)
    return Decision("cell", f"Renamed {_name(row)} to “{name}”", sides, (entity,), ((NAME, name),))


def mark_junk(result: Result, mentions: Positions) -> Decision:
    """These mentions name nothing. They get no row, nor do later uses of a spelling that is left in no row."""
    chosen, state, texts = _checked(result, mentions), result.state, result.mentions["mention"]
    remains = state.row >= 0
    remains[chosen] = False
    picked = texts.iloc[chosen].unique()
    still_used = set(texts[texts.isin(picked) & remains].unique())
    spellings = tuple(str(spelling) for spelling in picked if spelling not in still_used)
    emptied = count_by(state.row[chosen], len(state.rows)) == np.maximum(state.row_size, 1)
    seeds = tuple(state.ids[emptied & state.rows["seed"].to_numpy()])
    description = f"Marked {_phrase(result, chosen)} as junk"
    return Decision("junk", description, (tuple(chosen.tolist()),), seeds, spellings=spellings)


def correct_description(result: Result, doc_id: str, start: int, end: int, entity: str) -> Decision:
    """The description at this span of a document stands for this row or, if `entity` is "", for nobody named."""
    if (line := result.described.phrase_at(doc_id, start, end)) < 0:
        raise InputError(f"The document “{doc_id}” has no description from {start} to {end}. See `descriptions`.")
    phrase = result.described.phrases.iloc[line]
    span, quoted = (doc_id, int(phrase["start"]), int(phrase["end"])), f"“{phrase['text']}” in {doc_id}"
    if not entity:
        return Decision(DESCRIBE, f"Took {quoted} to mean nobody who is named", (), span=span)
    row, held = _mentioned_row(result, entity), mentions_of(result, entity)
    # If the row is split later, the description stays with the part that its own document names.
    here = held[(as_text(result.inputs["doc_id"].iloc[held]).str.strip() == doc_id).to_numpy()]
    sides = (anchors(result, here if len(here) else held),)
    return Decision(DESCRIBE, f"Took {quoted} to mean {_name(row)}", sides, (entity,), span=span)


def _checked(result: Result, mentions: Positions) -> Ints:
    chosen = np.unique(np.asarray(mentions, np.int64))
    if not len(chosen):
        raise InputError("Choose at least one mention.")
    for mention in chosen[0], chosen[-1]:
        if not 0 <= mention < len(result.mentions):
            raise InputError(f"There is no mention {mention}. They run from 0 to {len(result.mentions) - 1}.")
    return chosen


def _row(result: Result, entity: str) -> pd.Series:
    rows = result.table[result.table["entity"] == entity]
    if rows.empty:
        raise InputError(f"The table has no row “{entity}”. It may have been merged into another.")
    return rows.iloc[0]


def _mentioned_row(result: Result, entity: str) -> pd.Series:
    row = _row(result, entity)
    if not row["mention_count"]:
        raise InputError(f"{_name(row)} is a seed with no mentions. Change it in the seeds.")
    return row


def _seed_cells(result: Result, row: pd.Series) -> tuple[tuple[str, str], ...]:
    """A seed with no mentions has no anchors, so its cells stand for it."""
    return () if row["mention_count"] else tuple((column, row[column]) for column in result.columns if row[column])


def _name(row: pd.Series) -> str:
    return f"“{row['display_name'] or row['entity']}”"


def _rest(result: Result, entity: str, chosen: Ints, rest: Ints) -> str:
    """How to call a row without its chosen mentions, so that the two sides can be told apart."""
    texts, row = result.mentions["mention"], _row(result, entity)
    picked = set(texts.iloc[chosen].unique())
    commonest = texts.iloc[rest].value_counts().index[0]
    if commonest in picked:
        return f"the other {_phrase(result, rest)}" if len(rest) > 1 else f"the other mention of “{commonest}”"
    return f"“{commonest}”" if row["display_name"] in picked else _name(row)


def _phrase(result: Result, mentions: Ints) -> str:
    spellings = result.mentions["mention"].iloc[mentions].value_counts().index
    named = " and ".join(f"“{spelling}”" for spelling in spellings[:2])
    if len(spellings) > 2:
        named = f"“{spellings[0]}” and {len(spellings) - 1:,} other spellings"
    return f"{len(mentions):,} mention{'s' * (len(mentions) > 1)} of {named}"
