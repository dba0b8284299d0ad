"""The document model, bound to a corpus."""

from collections.abc import Sequence

import numpy as np

from canon.arrays import Floats, Ints, Ragged, best_by, first_by, lookup, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.models.base import Parts, Sample, Schedule, State, given_kinds, name_letters
from canon.models.constraints import Bundles
from canon.models.document import kernels
from canon.models.document.background import Background, read_background, reads_nearby_words
from canon.models.document.estimates import Estimates
from canon.models.document.groups import Groups, make_groups
from canon.models.document.index import build_index, units_of
from canon.models.document.links import Neighbours, draw_links
from canon.models.document.readings import Readings, read_names
from canon.models.document.records import Seating
from canon.models.document.schema import HIDDEN, Role, infer_schema, refuse_untyped_teams
from canon.models.document.settings import DocumentSettings
from canon.models.document.terms import build_terms
from canon.models.document.topics import LEVELS, find_topics
from canon.models.document.variants import find_variants
from canon.names.words import fold
from canon.threads import meanwhile

ALWAYS_VISITED = 1_500
"""A sweep visits about this many of the groups that are in no doubt, and at least `LEAST_VISIT_RATE` of them."""
LEAST_VISIT_RATE = 1 / 256
FEWEST_VISITS, MOST_PASSES = 1_000, 5
"""A sweep goes over a small corpus several times, which costs little and makes seed numbers agree."""
LINK_DRAWS = 16
STRONGEST_EVIDENCE = 50.0


def read_corpus(corpus: Corpus, background: Background) -> tuple[Readings, Ints, Ints]:
    """The readings of all names, and each witness's document and name."""
    schema = infer_schema(corpus)
    witnesses = background.witnesses[: None if schema.slots[0].role == Role.OFFICE else 0]
    pairs, witness = np.unique(witnesses[:, 1:], axis=0, return_inverse=True)
    return read_names(corpus, schema, pairs, background.common), witnesses[:, 0], len(corpus.spellings) + witness


def name_bag(readings: Readings, groups: Groups) -> tuple[Ints, Ints]:
    named = np.flatnonzero(groups.document >= 0)
    document, name, _ = sum_by_pair(groups.document[named], readings.full_name[readings.best[groups.name[named]]])
    several = np.bincount(document)[document] > 1  # a name says nothing of its own context
    return document[several], name[several]


def _study(corpus: Corpus, bundles: Bundles, settings: DocumentSettings) -> tuple[Estimates, Ints]:
    """The estimates and the variants. These need the whole corpus, so a run in blocks gathers them in stages."""
    refuse_untyped_teams(corpus)
    background = read_background(corpus, reads_nearby_words(corpus, len(corpus.spelling)))
    readings, witness_document, witness_name = read_corpus(corpus, background)
    seed_names = np.arange(len(readings.best) - len(corpus.seeds.rows), len(readings.best))
    groups = make_groups(corpus, bundles, witness_document, witness_name, seed_names)

    bags = [name_bag(readings, groups), *background.bags] if settings.context else []
    passages = Ragged.from_lengths(np.bincount(groups.passage), readings.best[groups.name])
    variants = meanwhile(find_variants, readings, passages)
    topics = find_topics(bags, int(corpus.document.max()) + 1 if corpus.texts is None else len(corpus.texts))
    groups = groups.in_order_of(topics)
    group_topics = np.column_stack([lookup(level, groups.document) for level in topics.T])

    return Estimates(readings, groups, group_topics), variants.result()


class DocumentModel:
    terms: Sequence[str] = ("name", "document", "popularity", "context")

    def __init__(
        self, corpus: Corpus, bundles: Bundles, settings: DocumentSettings, study: tuple[Estimates, Ints] | None = None
    ) -> None:
        estimates, variants = study or _study(corpus, bundles, settings)
        self.readings = readings = estimates.readings
        self.groups = groups = estimates.groups
        self.schema = schema = readings.schema
        seeds = len(corpus.seeds.rows)
        seed_names = np.arange(len(readings.best) - seeds, len(readings.best))
        unit = units_of(groups, bundles, seeds)
        self.seeded = first_by(groups.name, len(readings.best))[seed_names].astype(np.int32)
        index = meanwhile(build_index, readings, variants, groups, unit, estimates.kin, bundles)
        self.density, texts = build_terms(estimates, variants, unit, self.seeded, settings.namesakes)
        self.index = index.result()
        self.least_rate = min(1.0, max(LEAST_VISIT_RATE, ALWAYS_VISITED / estimates.total("groups", groups.size)))
        self._set_block_rates()

        mentioned = np.bincount(groups.of_mention + 1, minlength=groups.size + 1)[1:] > 0
        self.shown = np.flatnonzero(mentioned).astype(np.int32)
        self.group = lookup((np.cumsum(mentioned) - 1).astype(np.int32), groups.of_mention)
        self.info: dict[str, object] = {}
        self.kind = given_kinds(corpus, self.group)
        self.anchor = name_letters(corpus, self.group)
        self.columns: Sequence[str] = corpus.seeds.columns
        cells = np.array(corpus.seeds.rows, object).reshape(seeds, len(corpus.seeds.columns))
        self.values: Sequence[str] = [*texts, *cells.ravel()]
        self.seed_cells = np.where(cells != "", len(texts) + np.arange(cells.size).reshape(cells.shape), -1)

        self.linked_columns = schema.columns_of(schema.linked_layout)
        if self.linked_columns:
            layout = readings.layout[estimates.reading]
            kinds = layout == 0, layout == schema.linked_layout
            self.neighbours = Neighbours.find(groups.of_mention, corpus.position, groups.passage, *kinds)

    def _set_block_rates(self) -> None:
        """A move of many groups costs as much as they are many, so the groups of a common name share their attempts."""
        sources, groups = Ragged(self.index.source_starts, self.index.sources), self.density.groups
        reach = np.bincount(sources.owners, np.diff(self.index.list_starts)[sources.values], sources.size)
        groups["anchor_rate"] = self.least_rate / np.maximum(reach[self.groups.name], 2)
        kin = np.append(np.diff(self.index.kin_starts), 0)[groups["kin"]]
        groups["kin_rate"] = np.where((groups["unit"] < 0) & (kin > 1), self.least_rate / np.maximum(kin, 1), 0)

    @staticmethod
    def _seating(state: State) -> Seating:
        return Seating(*(state[name] for name in Seating._fields))

    def start(self, rng: np.random.Generator) -> State:
        """Seat the seeds and bundles, then the full names, then the rest: from a random place, either way round."""
        seating = Seating.empty(self.density, LEVELS)
        seating.totals["random"] = rng.integers(1 << 63)
        order = np.roll(np.arange(self.groups.size, dtype=np.int32), rng.integers(self.groups.size))
        order = order[:: rng.choice([1, -1])]
        groups = self.density.groups
        turn = np.where(groups["unit"] >= 0, 1 - groups["seed"], 2 + (groups["fullness"] < 2)).astype(np.int8)
        order = order[np.argsort(turn[order], kind="stable")]
        kernels.sweep(self.density, self.index, seating, order, self.least_rate, kernels.SEATING)
        kernels.sweep(self.density, self.index, seating, order, self.least_rate, kernels.TIDYING)
        state = seating._asdict()
        if self.linked_columns:
            state["links"] = self._draw_links(seating, rng)
            state["sweep"] = np.zeros(1, np.int64)
        return state

    def sweep(self, state: State, rng: np.random.Generator, number: int, schedule: Schedule) -> tuple[float, int]:
        seating = self._seating(state)
        order = np.arange(self.groups.size, dtype=np.int32)
        phase = kernels.BURNING_IN if number <= schedule.burn_in else kernels.SAMPLING
        for _ in range(np.clip(FEWEST_VISITS // len(order), 1, MOST_PASSES)):
            kernels.sweep(self.density, self.index, seating, order, self.least_rate, phase)
        if self.linked_columns:
            state["sweep"][0] = since = max(number - schedule.burn_in - 1, 0) % LINK_DRAWS
            if since == 0:
                state["links"] = self._draw_links(seating, rng)
        return float(seating.totals["log"][0]), int(seating.totals["rows"][0])

    def _draw_links(self, seating: Seating, rng: np.random.Generator) -> Ints:
        """(LINK_DRAWS, shown groups) a group of the linked row, which stays valid while rows are renumbered."""
        every = np.arange(self.groups.size, dtype=np.int32)
        row, cells = kernels.read_cells(self.density, seating, self.seeded, every, self.seed_cells.shape[1])
        found = self.neighbours.distribution(row, self._seeded_links(cells))
        links = draw_links(*found, len(cells), rng.random((LINK_DRAWS, len(cells))))
        return lookup(first_by(row[self.shown], len(cells)).astype(np.int32), links)[:, row[self.shown]]

    def _seeded_links(self, cells: Ints) -> tuple[Ints, Ints]:
        """Pairs of a seed's row and a linked row that shows one of the seed's linked cells."""
        holders: dict[tuple[int, str], list[int]] = {}
        for column in self.linked_columns:
            for row in np.flatnonzero(cells[:, column] >= 0).tolist():
                holders.setdefault((column, fold(self.values[cells[row, column]])), []).append(row)
        pairs = [
            (seed, row)
            for seed, own in enumerate(self.seed_cells.tolist())
            for column in [c for c in self.linked_columns if own[c] >= 0][-1:]
            for row in holders.get((column, fold(self.values[own[column]])), ())
        ]
        both = np.array(pairs, np.int32).reshape(-1, 2)
        return both[:, 0], both[:, 1]

    def sample(self, state: State) -> Sample:
        row, cells = kernels.read_cells(
            self.density, self._seating(state), self.seeded, self.shown, self.seed_cells.shape[1]
        )
        link = None
        if self.linked_columns:
            drawn = lookup(state["links"][state["sweep"][0]], first_by(row, len(cells)))
            link = lookup(row, drawn)
            own = np.flatnonzero(link >= 0)
            cells[own[:, None], self.linked_columns] = cells[link[own, None], self.linked_columns]
        np.copyto(cells[: len(self.seed_cells)], self.seed_cells, where=self.seed_cells >= 0)
        return Sample(row, cells, link)

    def _readings_in(self, table: Sample) -> Ints:
        """For each shown group, the reading whose values the first readings in its row have most."""
        readings, name = self.readings, self.groups.name[self.shown]
        chosen = readings.best[name]
        open_ = np.flatnonzero(np.diff(readings.starts)[name] > 1)
        if not len(open_):
            return chosen
        whole = (readings.fullness[chosen] > 1) & (np.bincount(table.row[open_], minlength=len(table.cells)) > 0)[
            table.row
        ]
        group, slot = np.nonzero(readings.value[chosen[whole]] >= 0)
        held = np.unique(table.row[whole][group].astype(np.int64) << 32 | readings.value[chosen[whole][group], slot])
        options = Ragged(readings.starts, np.arange(len(readings.value))).take(name[open_])
        values = readings.value[options.values]
        keys = table.row[open_][options.owners].astype(np.int64)[:, None] << 32 | values
        missing = ((values >= 0) & ~np.isin(keys, held)).sum(axis=1) + readings.strays[options.values] / 2
        chosen[open_] = options.values[best_by(options.owners, -missing, len(open_))]
        return chosen

    def evidence(self, table: Sample, groups: Ints, rows: Ints) -> Floats:
        seating = Seating.empty(self.density, LEVELS)
        seating.seats["reading"][self.shown] = self._readings_in(table)
        row = np.full(self.groups.size, -1, np.int32)
        row[self.shown], row[self.seeded] = table.row, np.arange(len(self.seeded))
        # A witness sits with the first mention in its passage that shares a word with it.
        hidden = np.flatnonzero(row < 0)
        for g in hidden.tolist():
            first, end = self.density.groups[["passage_first", "passage_end"]][g].item()
            core = self.readings.core[seating.seats["reading"][first:end]]
            fits = ((core == core[g - first]) | (core < 0)).all(axis=1) & (row[first:end] >= 0)
            row[g] = row[first + fits.argmax()] if fits.any() else -1
        starts, order = Ragged.from_pairs(self.shown[groups], np.arange(len(groups)), self.groups.size)
        terms = np.empty((len(groups), 4))
        terms[order] = kernels.weigh(self.density, seating, row, starts, rows[order])
        return np.clip(terms, -STRONGEST_EVIDENCE, STRONGEST_EVIDENCE, out=terms)

    def fitted(self, table: Sample) -> State:
        return {}

    def calibration(self, table: Sample, share: Floats) -> None:
        return None

    def parts(self, table: Sample) -> Parts:
        slots = self.schema.slots
        columns = np.array([slots[s - (slot.role == Role.ALIAS)].column for s, slot in enumerate(slots)])
        own = np.flatnonzero(columns != HIDDEN)
        values = self.readings.value[:, own][self._readings_in(table)]
        group, slot = np.nonzero(values >= 0)
        return Parts(group, columns[own][slot], values[group, slot])
