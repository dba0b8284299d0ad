"""Rewriting every frame of a result after mentions change rows."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, lookup
from canon.names.words import fold
from canon.results.result import Result, fill

Cell = tuple[str, str]  # entity, column
_WORD_BREAKS = re.compile(r"[\s,]+|['’]s\b")


@dataclass
class Assignment:
    """The row of each mention, open to change. Rows are places in `ids`, and -1 is no row."""

    ids: list[str]
    before: Ints  # (mentions,) the rows in the result
    placed: Ints  # (mentions,) the rows after moves, before merges
    merged: Ints  # (rows,) the row that each became
    certain: Flags  # (mentions,) placed by the user
    retired: set[str] = field(default_factory=set)  # rows to drop if they have no mentions, even seeds

    @classmethod
    def of(cls, result: Result) -> "Assignment":
        ids = result.table["entity"]
        before = places_in(ids, result.mentions["entity"])
        return cls(ids.tolist(), before, before.copy(), np.arange(len(ids)), np.zeros(len(before), np.bool_))

    def current(self) -> Ints:
        return lookup(self.merged, self.placed)

    def of_mentions(self, mentions: Ints) -> Ints:
        return lookup(self.merged, self.placed[mentions])

    def of_side(self, mentions: Ints) -> int:
        """The row that holds most of these mentions."""
        rows = self.of_mentions(mentions)
        rows = rows[rows >= 0]
        return int(np.bincount(rows).argmax()) if len(rows) else -1

    def id_of(self, mentions: Ints) -> str:
        row = self.of_side(mentions)
        return self.ids[row] if row >= 0 else ""

    def find(self, entity: str) -> int:
        return int(self.merged[self.ids.index(entity)]) if entity in self.ids else -1

    def add(self, entity: str) -> int:
        self.merged = np.append(self.merged, len(self.ids))
        self.ids.append(entity)
        return len(self.ids) - 1

    def place(self, mentions: Ints, row: int) -> None:
        self.placed[mentions] = row

    def merge(self, row: int, into: int) -> None:
        self.merged[self.merged == self.merged[row]] = into


def places_in(ids: pd.Series, entities: pd.Series) -> Ints:
    """Where each entity stands among the ids, or -1."""
    codes, distinct = entities.factorize()
    return pd.Index(ids).get_indexer(distinct)[codes]


def reassign(result: Result, rows: Assignment) -> Result:
    """The result with its mentions in these rows."""
    ids = pd.array([*rows.ids, ""], dtype="str")
    after = rows.current()
    moved = after != lookup(rows.merged, rows.before)
    doubted = rows.certain & (after >= 0) & (result.mentions["probability"].to_numpy() < 1)
    absorbed = np.flatnonzero(rows.merged != np.arange(len(rows.ids)))
    merges = {rows.ids[row]: rows.ids[rows.merged[row]] for row in absorbed}
    counts = np.bincount(after[after >= 0], minlength=len(rows.ids))
    seeded = set(result.seeds["entity"]) - rows.retired - set(merges)
    gone = [entity for row in np.flatnonzero(counts == 0) if (entity := rows.ids[row]) not in seeded]
    if not (gone or moved.any() or doubted.any()):
        return result

    group, options, probability = _options(result, merges, gone, np.flatnonzero(moved | doubted), after, ids)
    mentions = result.mentions.assign(entity=ids.take(after), probability=probability)
    flows = pd.DataFrame(
        {
            "source": ids.take(rows.before[moved]),
            "target": ids.take(after[moved]),
            "spelling": result.mentions["mention"].array[moved],
        }
    ).value_counts()
    touched = {*merges, *merges.values(), *(merges.get(e, e) for flow in flows.index for e in flow[:2])} - {""}
    variants, cells = _words(result, merges, flows, touched)
    cells, variants = cells[~cells["entity"].isin(gone)], variants[~variants["entity"].isin(gone)]

    new = [entity for entity in rows.ids[len(result.table) :] if entity not in gone]
    table = result.table.reset_index(drop=True).reindex(range(len(rows.ids)))
    table = table.assign(entity=ids[:-1], mention_count=counts.astype(result.table["mention_count"].dtype))
    changed = table["entity"].isin(touched)
    table[changed] = fill(table[changed], cells, result.info["threshold"])
    table.loc[changed, "display_name"] = pd.array(_names(result, rows, after, np.flatnonzero(changed)), dtype="str")
    table = table[~table["entity"].isin(gone)].sort_values("mention_count", ascending=False, kind="stable")

    def pairs(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.assign(entity=_renamed(frame["entity"], merges), other=_renamed(frame["other"], merges))
        return frame[(frame["entity"] != frame["other"]) & ~frame["entity"].isin(gone) & ~frame["other"].isin(gone)]

    links = result.links[~result.links["entity"].isin(_links_replaced(result.links, merges))]
    agreed = pd.DataFrame({"entity": new, "agreement": 1.0}).astype(result.agreement.dtypes)
    numbers = [int(entity[1:]) + 1 for entity in rows.ids[len(result.table) :] if re.fullmatch(r"e\d+", entity)]
    return replace(
        result,
        table=table.reset_index(drop=True),
        mentions=mentions,
        cells=cells.reset_index(drop=True),
        variants=variants.reset_index(drop=True),
        group=group,
        options=options,
        near_duplicates=pairs(result.near_duplicates).drop_duplicates(["entity", "other"], ignore_index=True),
        links=pairs(links).groupby(["entity", "other"], sort=False, as_index=False)["probability"].sum(),
        agreement=pd.concat([result.agreement[~result.agreement["entity"].isin(gone)], agreed], ignore_index=True),
        seeds=result.seeds[~result.seeds["entity"].isin(gone)].reset_index(drop=True),
        info={**result.info, "next_entity": max([result.info["next_entity"], *numbers])},
    )


def _renamed(entities: pd.Series, merges: dict[str, str]) -> pd.Series:
    hit = entities.isin(list(merges))
    return entities.mask(hit, entities[hit].map(merges)) if hit.any() else entities


def _links_replaced(links: pd.DataFrame, merges: dict[str, str]) -> list[str]:
    """A merged row keeps one distribution over links: its own, or else the first that it absorbed."""
    linked = set(links.loc[links["entity"].isin([*merges, *merges.values()]), "entity"])
    donors = {into: entity for entity, into in reversed(merges.items()) if entity in linked and into not in linked}
    return [entity for entity in merges if entity not in donors.values()]


def _options(
    result: Result,
    merges: dict[str, str],
    gone: list[str],
    pinned: Ints,
    after: Ints,
    ids: pd.api.extensions.ExtensionArray,
) -> tuple[Ints, pd.DataFrame, np.ndarray]:
    """Groups, their options and the mentions' probabilities. Pinned mentions get new groups, sure of their rows."""
    options = result.options.assign(entity=_renamed(result.options["entity"], merges))
    group, owner = result.group.copy(), options["group"].to_numpy()
    size = int(max(group.max(), owner.max(initial=-1))) + 1
    chance, kept = options["probability"].to_numpy().copy(), ~options["entity"].isin(gone).to_numpy()

    joined = np.flatnonzero(options["entity"].isin(list(merges.values())))
    by_row = options.iloc[joined].groupby(["group", "entity"], sort=False)
    gain = np.zeros(size + 1)
    chance[joined] = np.minimum(by_row["probability"].transform("sum"), 1)
    kept[joined[by_row.cumcount() > 0]] = False
    own = joined[np.searchsorted(owner, owner[joined]) == joined]
    gain[owner[own]] = chance[own] - options["probability"].to_numpy()[own]
    probability = np.minimum(result.mentions["probability"].to_numpy() + gain[group], 1)
    options = options.assign(probability=chance)[kept]

    dropped, pinned = pinned[after[pinned] < 0], pinned[after[pinned] >= 0]
    made, number = np.unique(np.column_stack([group[pinned], after[pinned]]), axis=0, return_inverse=True)
    group[pinned], group[dropped] = size + number, -1
    probability[pinned], probability[dropped] = 1, np.nan
    homes = pd.DataFrame({"group": made[:, 0], "entity": ids.take(made[:, 1]), "new": size + np.arange(len(made))})
    earlier = options[np.isin(options["group"], made[:, 0])]
    first = homes.merge(earlier, how="left").fillna(dict.fromkeys(result.terms, 0.0)).assign(probability=1.0)
    others = homes[["group", "new"]].merge(earlier).assign(probability=0.0)
    added = pd.concat([first, others]).drop_duplicates(["new", "entity"]).sort_values("new", kind="stable")
    added = added.assign(group=added["new"])[options.columns].astype(options.dtypes)
    in_use = np.bincount(group[group >= 0], minlength=size) > 0
    options = pd.concat([options[in_use[options["group"]]], added], ignore_index=True)
    return group, options, probability.astype(result.mentions["probability"].dtype)


@lru_cache(maxsize=50_000)
def _key(text: str) -> str:
    """Folded words between spaces, so that `in` finds whole words. Each Chinese character is a word."""
    spaced = re.sub(r"([\u3400-\u9fff])", r" \1 ", text)
    return f" {' '.join(filter(None, map(fold, _WORD_BREAKS.split(spaced))))} "


def shown_by(spelling: str, variants: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those of a row's variants, as column and value, that a spelling shows. Each of its words counts once."""
    rest, shown = _key(spelling), []
    for column, value in sorted(variants, key=lambda variant: -len(variant[1])):
        if _key(value) in rest:
            rest = rest.replace(_key(value), " ", 1)
            shown.append((column, value))
    return shown


def _words(
    result: Result, merges: dict[str, str], flows: pd.Series, touched: set[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Variants and cells. A row loses the values that none of its mentions shows any more, and fills its gaps."""
    stale_variants, stale_cells = (frame["entity"].isin(list(touched)) for frame in (result.variants, result.cells))
    shown: dict[Cell, Counter[str]] = defaultdict(Counter)
    known: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for entity, column, value, count in result.variants[stale_variants].itertuples(index=False):
        shown[merges.get(entity, entity), column][value] += count
        known[entity].append((column, value))
    before = {cell: set(values) for cell, values in shown.items()}
    for (source, target, spelling), count in flows.items():
        for column, value in shown_by(spelling, known[source or target]):
            shown[merges.get(source, source), column][value] -= count
            shown[target, column][value] += count
    shown = {cell: +values for cell, values in shown.items() if cell[0]}

    given: dict[Cell, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for entity, column, value, probability in result.cells[stale_cells].itertuples(index=False):
        given[merges.get(entity, entity), column][entity][value] = probability
    seeds = result.seeds.set_index("entity").reindex(columns=result.columns, fill_value="")
    cells = []
    for cell in sorted({*given, *shown}):
        now, then = shown.get(cell, Counter()), before.get(cell, set())
        lost = set() if cell[0] in seeds.index and seeds.at[cell] else then - set(now)
        choices = [given[cell].pop(cell[0], {}), *given[cell].values()]
        choices = [{value: p for value, p in choice.items() if value not in lost} for choice in choices]
        if set(now) != then:
            choices.append({value: count / now.total() for value, count in now.most_common()})
        filled = (choice for choice in choices if choice and max(choice.values()) >= result.info["threshold"])
        cells += [(*cell, *entry) for entry in next(filled, next(filter(None, choices), {})).items()]
    variants = [(*cell, *entry) for cell, values in shown.items() for entry in values.most_common()]

    def swapped(frame: pd.DataFrame, stale: pd.Series, fresh: list[tuple]) -> pd.DataFrame:
        return pd.concat([frame[~stale], pd.DataFrame(fresh, columns=frame.columns).astype(frame.dtypes)])

    return swapped(result.variants, stale_variants, variants), swapped(result.cells, stale_cells, cells)


def _names(result: Result, rows: Assignment, after: Ints, changed: Ints) -> list[str]:
    """A row keeps its name, or takes a fuller one that it absorbed, unless it lost the mentions that showed it."""
    involved = np.flatnonzero(np.isin(after, changed) | np.isin(rows.before, changed))
    text = result.mentions["mention"].array[involved]
    counts = pd.DataFrame({"old": rows.before[involved], "new": after[involved], "text": text}).value_counts()
    then: dict[int, set[str]] = defaultdict(set)
    now: dict[int, Counter[str]] = defaultdict(Counter)
    for (old, new, spelling), count in counts.items():
        then[old].update(_key(spelling).split())
        now[new][spelling] += count
    current, names = result.table["display_name"].array, []
    seeded = set(result.seeds["entity"])
    for row in changed.tolist():
        name = current[row] if row < len(current) else ""
        words = set(_key(name).split())
        still = {word for spelling in now[row] for word in _key(spelling).split()}
        if now[row] and rows.ids[row] not in seeded and (not name or words & then[row] - still):
            name = max(now[row], key=lambda spelling: (len(_key(spelling).split()), now[row][spelling]))
        for other in np.flatnonzero(rows.merged[: len(current)] == row):
            if set(_key(name).split()) < set(_key(current[other]).split()) <= still:
                name = current[other]
        names.append(name)
    return names
