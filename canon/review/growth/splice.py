"""Writing the answer for the new mentions into the frames of the earlier result."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Ints, best_by, lookup, sum_by_pair
from canon.corpus.frames import as_text
from canon.results.reassign import places_in, shown_by
from canon.results.result import Result, fill
from canon.results.summary import DECIMALS, with_entities
from canon.review.growth.excerpt import Excerpt, text_of


def stacked(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """One frame after the other. A column that one lacks, or that has two types, becomes text."""
    columns = [*earlier.columns, *later.columns.difference(earlier.columns, sort=False)]
    mixed = [c for c in columns if c not in earlier or c not in later or earlier[c].dtype != later[c].dtype]
    frames = [frame.reindex(columns=columns) for frame in (earlier, later)]
    for frame in frames:
        for column in mixed:
            frame[column] = as_text(frame[column])
    both = pd.concat(frames, ignore_index=True)
    both.attrs = {}
    return both


def _among(entities: pd.Series, ids: pd.Series) -> np.ndarray:
    return places_in(ids, entities) >= 0


def _lines(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.tolist() for _, column in frame.items()), strict=True)


def _best_links(links: pd.DataFrame, ids: pd.Series) -> np.ndarray:
    best = links.sort_values("probability", ascending=False, kind="stable").drop_duplicates("entity")
    return best.set_index("entity")["other"].reindex(ids, fill_value="").to_numpy()


class Splice:
    """`answer` is the result for the excerpt's mentions followed by the `new` ones."""

    def __init__(self, earlier: Result, excerpt: Excerpt, new: pd.DataFrame, answer: Result) -> None:
        self.earlier, self.new, self.answer, self.cut = earlier, new, answer, len(excerpt.row)
        size, old_ids = len(answer.table), earlier.table["entity"]
        row = places_in(answer.table["entity"], answer.mentions["entity"])
        self.row = row[self.cut :]
        self.twin = np.where(self.row >= 0, excerpt.twin, -1)
        gained = np.bincount(self.row + 1, minlength=size + 1)[1:]

        # A row of the answer stands for the earlier row whose mentions it holds, or else for its seed.
        holder, old, shared = sum_by_pair(row[: self.cut], excerpt.row)
        origin = lookup(old, best_by(holder, shared, size))
        seeded = places_in(answer.table["entity"], answer.seeds["entity"])
        origin[seeded] = np.where(origin[seeded] >= 0, origin[seeded], places_in(old_ids, answer.seeds["entity"]))
        fresh = np.flatnonzero(origin < 0)
        self.next_entity = earlier.info["next_entity"] + len(fresh)
        origin[fresh] = len(old_ids) + np.arange(len(fresh))
        fresh_ids = [f"e{number}" for number in range(earlier.info["next_entity"], self.next_entity)]
        self.ids = pd.concat([old_ids, pd.Series([*fresh_ids, ""], dtype="str")], ignore_index=True).array
        self.origin, self.fresh = origin, fresh

        before = np.append(earlier.table["mention_count"].to_numpy(), np.zeros(len(fresh), np.int64))
        self.counts = before + np.bincount(origin, gained, len(before)).astype(np.int64)
        # One row of the answer speaks for each row that grew, unless it holds other earlier rows as well.
        speaker = best_by(origin, gained, len(before))
        self.speaks = (speaker[origin] == np.arange(size)) & (gained > 0) & (np.bincount(holder, minlength=size) < 2)
        self.saw_most = self.speaks & (2 * answer.table["mention_count"].to_numpy() >= self.counts[origin])

    def _rows(self, entities: pd.Series) -> Ints:
        return places_in(self.answer.table["entity"], entities)

    def _renamed(self, frame: pd.DataFrame, wanted: np.ndarray | None = None) -> pd.DataFrame:
        """A frame of the answer under the lasting ids, cut down to the lines of the wanted rows."""
        if wanted is not None:
            frame = frame[wanted[self._rows(frame["entity"])]]
        columns = frame.columns.intersection(["entity", "other"])
        return frame.assign(**{c: self.ids.take(lookup(self.origin, self._rows(frame[c]))) for c in columns})

    def _options(self) -> tuple[Ints, pd.DataFrame, np.ndarray]:
        """The new mentions' groups, their options, and each mention's probability."""
        group, options = np.where(self.twin >= 0, -1, self.answer.group[self.cut :]), self.answer.options
        used = np.unique(group[group >= 0])
        options = self._renamed(options[np.isin(options["group"], used)])
        total = options.groupby(["group", "entity"], sort=False)["probability"].transform("sum")
        options = options.assign(probability=total.clip(upper=1).round(DECIMALS)).drop_duplicates(["group", "entity"])
        own = np.where(group >= 0, np.searchsorted(used, group), -1)
        probability = np.append(options.drop_duplicates("group")["probability"].to_numpy(), np.nan)[own]
        first = int(max(self.earlier.group.max(), self.earlier.options["group"].to_numpy().max(initial=-1))) + 1
        options["group"] = (first + np.searchsorted(used, options["group"])).astype(options["group"].dtype)
        probability = np.where(self.twin >= 0, self.earlier.mentions["probability"].to_numpy()[self.twin], probability)
        group = np.where(own >= 0, first + own, lookup(self.earlier.group, self.twin))
        return group.astype(self.earlier.group.dtype), options, probability

    def _variants(self) -> pd.DataFrame:
        """The earlier variants, with the counts of those that the new mentions show."""
        old = self.earlier.variants
        entities = pd.Series(self.ids.take(lookup(self.origin, self.row)))
        stale = _among(old["entity"], entities.drop_duplicates())
        found = self._renamed(self.answer.variants[self.answer.variants["column"].isin(self.earlier.columns)])
        found = found[_among(found["entity"], entities.drop_duplicates())].assign(mention_count=0)
        counts: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        for entity, column, value, count in _lines(pd.concat([old[stale], found])):
            counts[entity].setdefault((column, value), count)
        uses = Counter(zip(entities.tolist(), text_of(self.new, "mention").tolist(), strict=True))
        for (entity, spelling), count in uses.items():
            for variant in shown_by(spelling, list(counts[entity])):
                counts[entity][variant] += count
        lines = [(entity, *variant, n) for entity, own in counts.items() for variant, n in own.items() if n]
        grown = pd.DataFrame(sorted(lines, key=lambda line: -line[3]), columns=old.columns).astype(old.dtypes)
        return pd.concat([old[~stale], grown], ignore_index=True)

    def _revised(self, variants: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
        """`entity` and `column` of the cells whose distributions the answer replaces.

        It may fill a blank, spell out an initial or follow a new link. It changes another value only to one that is
        used as often, and never one that a user typed.
        """
        old, columns, revised = self.earlier, self.earlier.columns, []
        rows = np.flatnonzero(self.speaks)
        now = self._renamed(self.answer.table.iloc[rows]).reindex(columns=["entity", *columns], fill_value="")
        ids = now["entity"]
        then, seeds = (
            frame.set_index("entity").reindex(columns=columns, fill_value="").reindex(ids, fill_value="")
            for frame in (old.table, old.seeds)
        )
        uses: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for entity, column, value, count in _lines(variants[_among(variants["entity"], ids)]):
            uses[entity, column][value] = count
        relinked = _best_links(old.links, ids) != _best_links(links, ids)
        facts = ids.tolist(), self.saw_most[rows].tolist(), relinked.tolist()
        for entity, saw_most, moved, *cells in zip(
            *facts, _lines(then), _lines(now[columns]), _lines(seeds), strict=True
        ):
            held = set(" ".join(cells[0]).split())
            for column, was, is_, seeded in zip(columns, *cells, strict=True):
                seen = uses.get((entity, column))
                if was == is_ or (moved and not seen):
                    takes = saw_most or not was
                elif not is_ or held.issuperset(is_.split()):  # the same words, read into other columns
                    takes = False
                elif not was or not seen:
                    takes = not was
                else:
                    spelt_out = was.endswith(".") and is_.startswith(was[:-1])
                    shown = was in seen or all(word in seen for word in was.split())
                    takes = shown and (spelt_out or (saw_most and seen[is_] >= seen[was]))
                if takes and not seeded:
                    revised.append((entity, column))
        return pd.DataFrame(revised, columns=["entity", "column"], dtype="str")

    def _cells(self, revised: pd.DataFrame) -> pd.DataFrame:
        def are_revised(cells: pd.DataFrame) -> np.ndarray:
            hit = np.zeros(len(cells), np.bool_)
            for column, own in revised.groupby("column")["entity"]:
                hit |= (cells["column"] == column).to_numpy() & _among(cells["entity"], own)
            return hit

        old, new = self.earlier.cells, self._renamed(self.answer.cells, self.speaks)
        return pd.concat([old[~are_revised(old)], new[are_revised(new)]], ignore_index=True)

    def _table(self, cells: pd.DataFrame) -> pd.DataFrame:
        old, size = self.earlier.table.reset_index(drop=True), len(self.counts)
        table = pd.concat(
            [old, self._renamed(self.answer.table.iloc[self.fresh]).reindex(columns=old.columns, fill_value="")],
            ignore_index=True,
        )
        table["mention_count"] = self.counts
        rows = np.flatnonzero(self.speaks)
        grown = table.iloc[self.origin[rows]]
        filled = fill(grown, cells[_among(cells["entity"], grown["entity"])], self.earlier.info["threshold"])
        # A row is renamed only if its cells changed, and are now those that the answer's name goes with.
        columns, answer = self.earlier.columns, self.answer.table.iloc[rows].set_axis(grown.index)
        answer = answer.reindex(columns=old.columns, fill_value="")
        renamed = (filled[columns] != grown[columns]).any(axis=1) & (filled[columns] == answer[columns]).all(axis=1)
        renamed |= np.append(old["mention_count"].to_numpy(), np.ones(size - len(old)))[grown.index] == 0
        filled["display_name"] = filled["display_name"].mask(renamed, answer["display_name"])
        table = pd.concat([table.drop(grown.index), filled]).sort_index()
        return table.sort_values("mention_count", ascending=False, kind="stable", ignore_index=True)

    def _links(self) -> pd.DataFrame:
        old = self.earlier.links
        had_none = ~_among(pd.Series(self.ids.take(self.origin)), old["entity"].drop_duplicates())
        new = self._renamed(self.answer.links, self.saw_most | (self.speaks & had_none))
        new = new.groupby(["entity", "other"], sort=False, as_index=False)["probability"].sum()
        return pd.concat([old[~_among(old["entity"], new["entity"].drop_duplicates())], new], ignore_index=True)

    def _near_duplicates(self) -> pd.DataFrame:
        pairs, is_fresh = self.answer.near_duplicates, self.origin >= len(self.earlier.table)
        pairs = self._renamed(pairs[is_fresh[self._rows(pairs["entity"])] | is_fresh[self._rows(pairs["other"])]])
        both = pd.concat([self.earlier.near_duplicates, pairs.drop_duplicates(["entity", "other"])])
        return both.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def result(self) -> Result:
        earlier, answer = self.earlier, self.answer
        group, options, probability = self._options()
        variants, links = self._variants(), self._links()
        cells = self._cells(self._revised(variants, links))
        table = self._table(cells)
        agreement = pd.concat([earlier.agreement, self._renamed(answer.agreement.iloc[self.fresh])], ignore_index=True)
        new = with_entities(self.new, self.ids.take(lookup(self.origin, self.row)), probability)
        mentions = stacked(earlier.mentions, new)
        inputs = f"{earlier.info['input']} {answer.info['input']}"
        return replace(
            earlier,
            table=table,
            mentions=mentions[[*mentions.columns.drop(["entity", "probability"]), "entity", "probability"]],
            cells=cells,
            variants=variants,
            group=np.append(earlier.group, group),
            options=pd.concat([earlier.options, options], ignore_index=True),
            near_duplicates=self._near_duplicates(),
            links=links,
            trace=answer.trace,
            agreement=agreement.iloc[places_in(agreement["entity"], table["entity"])].reset_index(drop=True),
            info={
                **answer.info,
                "finished": earlier.info["finished"] and answer.info["finished"],
                **{name: earlier.info[name] for name in ("settings", "threshold")},
                "input": f"{zlib.crc32(inputs.encode()):08x}",
                "next_entity": self.next_entity,
                "extended_from": len(earlier.mentions),
                "earlier_mentions_read": self.cut,
            },
        )
