"""A result's errors, each with its kind and what it costs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Floats, Ints, best_by, first_by, sum_by_pair
from canon.evaluation.clusters import Overlap
from canon.evaluation.matching import similarities
from canon.evaluation.tables import NO_COLUMN, TableComparison

COST = "Cost is in points out of 100: of the grouping score for mentions, and of the row scores for cells and rows."
KINDS = {
    "split": "One entity has several rows.",
    "merged": "One row holds several entities.",
    "wrong link": "Some mentions went to another entity's row, or to none.",
    "wrong cell": "A row is the right entity, but a cell differs from the reference.",
}
COLUMNS = {
    "kind": "str",
    "cost": "float64",
    "description": "str",
    "entity": "str",
    "other": "str",
    "column": "str",
    "reference_column": "str",
    "mention": "int64",
    "mentions": "int64",
    "piece": "int64",
}
ALIKE = 0.4
"""Without gold ids to say so, matched rows are taken for one entity from this similarity on."""


def find_mistakes(table: pd.DataFrame, tables: TableComparison | None, found: Overlap | None) -> pd.DataFrame:
    """The errors, the costliest first. See `Evaluation.errors`."""
    parts = [pd.DataFrame(columns=list(COLUMNS))]
    if found is not None:
        parts.append(_of_mentions(found, table))
    if tables is not None:
        parts.append(_of_cells(_same_entities(tables, found), table))
        if found is None:
            parts.append(_of_rows(tables, table))
    blank = {name: "" if kind == "str" else -1 for name, kind in COLUMNS.items()} | {"mentions": 0}
    errors = pd.concat([pd.DataFrame(blank | dict(part.items()), part.index).astype(COLUMNS) for part in parts])
    return errors.sort_values("cost", ascending=False, kind="stable", ignore_index=True)


def _names(table: pd.DataFrame, entities: pd.Series) -> pd.Series:
    """Each entity's quoted name and its id."""
    if not {"entity", "display_name"} <= set(table.columns):
        return "row " + entities
    names = table.drop_duplicates("entity").set_index("entity")["display_name"].reindex(entities, fill_value="")
    return "“" + pd.Series(names.array, entities.index) + "” (" + entities + ")"


def _loss(owner: Ints, size: Ints, total: Floats) -> Floats:
    """The mentions' worth of score lost between each piece and the larger pieces of its owner."""
    order = np.lexsort((-size, owner))
    larger = np.empty(len(size))
    larger[order] = pd.Series(size[order]).groupby(owner[order]).cumsum() - size[order]
    return 2 * size * larger / total


def _of_mentions(found: Overlap, table: pd.DataFrame) -> pd.DataFrame:
    """Each piece that is out of place. Their costs add up to all that B-cubed precision and recall lose, on average."""
    pieces, mentions = len(found.size), found.mentions
    loss = _loss(found.row, found.size, found.row_size) + _loss(found.gold, found.size, found.gold_size)
    wrong = np.flatnonzero(~found.right)
    spelling, spellings = mentions["mention"].factorize()
    use, uses = pd.factorize(found.piece << 32 | spelling)
    first_use, counts = first_by(use, len(uses)), np.bincount(use)
    example = first_use[best_by(uses >> 32, counts, pieces)]
    fullness = np.where(spellings.str.count(r"\S+") == 2, 10, 1)[uses & 0xFFFFFFFF]
    named = mentions.iloc[first_use[best_by(found.gold[uses >> 32], counts * fullness, found.gold.max() + 1)]]
    gold_names = (named["mention"] + " [" + named["gold"] + "]").array

    def shown(column: str, chosen: Ints) -> pd.Series:
        return pd.Series(mentions[column].array[example[chosen]])

    entity, home = shown("entity", wrong), shown("entity", found.main_of_gold[wrong])
    gold, owner = (pd.Series(gold_names[found.gold[chosen]]) for chosen in (wrong, found.main_of_row[wrong]))
    owns_row, is_main = found.main_of_row[wrong] == wrong, found.main_of_gold[wrong] == wrong
    kind = np.select([entity == "", owns_row, is_main], ["wrong link", "split", "merged"], "wrong link")
    count = pd.Series(found.size[wrong])
    some = count.map("{:,}".format).astype("str") + np.where(count == 1, " mention of ", " mentions of ")
    some += (
        gold
        + np.where(count == 1, ", “", ", such as “")
        + shown("mention", wrong)
        + np.where(count == 1, "”, is ", "”, are ")
    )
    here, rest = _names(table, entity), ("; its main row is " + _names(table, home) + ".").where(home != "", ".")
    description = (some + "in " + here + rest).case_when(
        [
            (entity == "", some + "in no row" + rest),
            (kind == "split", some + "in a spare row, " + here + rest),
            (
                kind == "merged",
                some + "in " + here + ", which is mostly " + owner + ".",
            ),
        ]
    )
    return pd.DataFrame(
        {
            "kind": kind,
            "cost": 100 * loss[wrong] / (2 * len(mentions)),
            "description": description,
            "entity": entity,
            "other": home.where(~is_main, ""),
            "mention": mentions.index[example[wrong]],
            "mentions": count,
            "piece": wrong,
        }
    )


def _same_entities(tables: TableComparison, found: Overlap | None) -> TableComparison:
    """The comparison with only those rows paired that are one entity. A matching may pair two for a shared title."""
    rows = tables.rows
    ours, theirs = rows.response[rows.similarity >= ALIKE], rows.reference[rows.similarity >= ALIKE]
    if found is not None:
        homes = found.mentions.iloc[first_by(found.piece, len(found.size))[found.right]]
        by_gold = tables.ours.places(homes["entity"]), tables.theirs.places(homes["gold"])
        if (known := np.minimum(*by_gold) >= 0).any():
            ours, theirs = by_gold[0][known], by_gold[1][known]
    similarity = similarities(tables.ours.words.by_row(), tables.theirs.words.by_row(), ours, theirs)
    return replace(tables, rows=replace(rows, response=ours, reference=theirs, similarity=similarity))


def _of_cells(tables: TableComparison, table: pd.DataFrame) -> pd.DataFrame:
    """Each cell with a word that is not right. A word costs its share of the pair's Jaccard similarity."""
    words = tables.words.assign(share=lambda frame: 1 / frame.groupby("pair")["mark"].transform("size"))
    words = words[words["mark"] != "right"]
    ours, theirs = tables.ours.cells, tables.theirs.cells
    to_theirs = {name: theirs.columns[i] for name, i in zip(ours.columns, tables.counterpart, strict=True) if i >= 0}
    to_ours = {other: name for name, other in to_theirs.items()}
    lacking = words["reference_column"].map(lambda name: to_ours.get(name, name)).astype("str")
    words = words.assign(cell=words["column"].where(words["column"] != NO_COLUMN, lacking))
    cells = words.groupby(["pair", "cell"], as_index=False).agg(
        share=("share", "sum"), mark=("mark", "first"), word=("word", "first"), there=("reference_column", "first")
    )
    entity = pd.Series(tables.pairs["entity"].array[cells["pair"].to_numpy()])
    texts = [{name: frame[name].tolist() for name in frame} for frame in (ours, theirs)]

    def value(side: int, column: str | None, row: int) -> str:
        text = texts[side][column][row] if column in texts[side] else ""
        return f"“{text}”" if text else "nothing"

    descriptions = [
        f"{name} has “{word}” in {column}, but the reference has it in {there}."
        if mark == "misplaced"
        else f"{name} has {value(0, column, tables.rows.response[pair])} in {column}, but the reference has "
        f"{value(1, to_theirs.get(column, column), tables.rows.reference[pair])}."
        for name, (pair, column, _, mark, word, there) in zip(_names(table, entity), cells.to_numpy(), strict=True)
    ]
    return pd.DataFrame(
        {
            "kind": "wrong cell",
            "cost": 100 * cells["share"] / tables.rows.reference_count,
            "description": pd.array(descriptions, dtype="str"),
            "entity": entity,
            "column": cells["cell"].where(cells["cell"].isin(ours.columns), ""),
            "reference_column": cells["there"],
        }
    )


def _of_rows(tables: TableComparison, table: pd.DataFrame) -> pd.DataFrame:
    """Without gold ids: an unmatched row whose words all stand in a matched row of the other table."""
    rows, records = tables.rows, []
    views = (
        (
            "split",
            tables.ours,
            rows.response,
            tables.theirs,
            rows.reference,
            rows.res / max(rows.response_count - 1, 1),
        ),
        ("merged", tables.theirs, rows.reference, tables.ours, rows.response, 1 / rows.reference_count),
    )
    names = _names(table, tables.ours.ids).tolist()
    for kind, side, matched, other_side, partners, cost in views:
        spare = side.unmatched(matched)
        inside, pair = _contained(side.words.by_row()[spare], other_side.words.by_row()[partners])
        texts = tables.theirs.names(rows.reference[pair] if kind == "split" else spare[inside])
        for row, holder, text in zip(spare[inside], rows.response[pair], texts, strict=True):
            holder_id = tables.ours.ids.iat[holder]
            if kind == "split":
                description = f"{names[row]} may be a spare row for “{text}”, which is matched to {names[holder]}."
                records.append((kind, 100 * cost, description, tables.ours.ids.iat[row], holder_id))
            else:
                description = f"{names[holder]} also holds every word of “{text}”, which has no row of its own."
                records.append((kind, 100 * cost, description, holder_id, ""))
    return pd.DataFrame(records, columns=["kind", "cost", "description", "entity", "other"])


def _contained(small: sparse.csr_array, large: sparse.csr_array) -> tuple[Ints, Ints]:
    """The small sets that lie inside a large one, found through a word of theirs that only that one has."""
    by_word = large.tocsc()
    words = small.tocoo()
    telling = np.diff(by_word.indptr)[words.col] == 1
    row, holder, _ = sum_by_pair(words.row[telling], by_word.indices[by_word.indptr[words.col[telling]]])
    inside = small[row].multiply(large[holder]).sum(axis=1) == np.diff(small.indptr)[row]
    return row[inside], holder[inside]
