"""A run's input, checked, encoded and bound to a model."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, first_by
from canon.corpus.encoding import Corpus, encode
from canon.corpus.frames import as_arrow
from canon.errors import InputError
from canon.models.base import Model, Reading, Sample, Schedule
from canon.models.constraints import Bundles, Constraint, bundle_constraints
from canon.results.frames import as_inputs
from canon.results.rules import Decision, decisions_behind
from canon.roles.descriptions.mentions import are_descriptions
from canon.roles.findings import ReadDocuments, kinds_of
from canon.sampling.settings import Settings

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger


@dataclass(frozen=True)
class Problem:
    mentions: pd.DataFrame
    corpus: Corpus
    bundles: Bundles
    settings: Settings
    model: Model
    decisions: tuple[Decision, ...] = ()  # those that the constraints were made from
    documents: pd.DataFrame | None = None
    tagger: "Tagger | None" = None  # for Chinese documents, in place of the default one

    @classmethod
    def pose(
        cls,
        mentions: pd.DataFrame,
        seeds: pd.DataFrame | None,
        documents: pd.DataFrame | None,
        settings: Settings,
        constraints: Iterable[Constraint],
    ) -> "Problem":
        return cls.of(encode(mentions, seeds, documents), mentions, documents, settings, constraints)

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        mentions: pd.DataFrame,
        documents: pd.DataFrame | None,
        settings: Settings,
        constraints: Iterable[Constraint],
    ) -> "Problem":
        """`pose`, for mentions that are encoded already."""
        constraints = list(constraints)
        bundles = bundle_constraints(constraints, mentions["mention"].array, corpus.seeds.columns)
        wordless = corpus.wordless[corpus.spelling]
        rare = (np.bincount(corpus.spelling) < settings.min_count)[corpus.spelling] & (bundles.bundle < 0)
        describing = are_descriptions(corpus.spellings)[corpus.spelling] & (bundles.bundle < 0)
        if (unusable := np.flatnonzero(wordless & (bundles.bundle >= 0))).size:
            raise InputError(f"A decision names mention {m}, which holds no word. Undo it." for m in unusable)
        bundles = replace(bundles, excluded=bundles.excluded | wordless | rare | describing)
        if bundles.excluded.all():
            raise InputError("No mention is left: each holds no name, is too rare, or is marked as not an entity.")
        model = settings.model.build(corpus, bundles)
        return cls(
            mentions.copy(deep=False), corpus, bundles, settings, model, decisions_behind(constraints), documents
        )

    @property
    def reading(self) -> Reading | None:
        """The parsed names and the plan of the columns, if the model makes them."""
        return getattr(self.model, "reading", None)

    @cached_property
    def read_documents(self) -> ReadDocuments | None:
        """The documents, ready for the pass that finds descriptions and affiliations."""
        if self.documents is None:
            return None
        sex = self.reading.names.sex[self.corpus.spelling] if self.reading else None
        kinds = kinds_of(self.model.kind, self.model.group)
        return ReadDocuments.read(self.mentions, self.documents, kinds, sex, self.tagger)

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The mentions as a result keeps them."""
        return as_inputs(self.mentions)

    @cached_property
    def schedule(self) -> Schedule:
        return self.settings.model.schedule(self.settings.sweeps)

    @cached_property
    def weight(self) -> Ints:
        """The number of mentions in each group."""
        return np.bincount(self.model.group + 1)[1:]

    @cached_property
    def name_probability(self) -> Floats | None:
        """For each group, the finder's greatest probability that one of its mentions is a name, if it gave any."""
        if "name_probability" not in self.mentions:
            return None
        given = (
            pd.to_numeric(self.mentions["name_probability"], errors="coerce").astype(np.float64).fillna(1).clip(0, 1)
        )
        surest = np.zeros(len(self.weight) + 1)
        np.maximum.at(surest, self.model.group + 1, given.to_numpy())
        return surest[1:]

    @cached_property
    def bundle_group(self) -> Ints:
        """One group of each bundle."""
        named = np.flatnonzero(self.bundles.bundle >= 0)
        return first_by(self.bundles.bundle[named], self.bundles.size, self.model.group[named])

    @cached_property
    def values(self) -> list[str]:
        """The text of every cell value: the model's, then those that only users typed."""
        return [*self.model.values, *(value for *_, value in self.bundles.fixed)]

    def fix_cells(self, row: Ints, cells: Ints) -> None:
        for place, (bundle, column, value) in enumerate(self.bundles.fixed, len(self.model.values)):
            cells[row[self.bundle_group[bundle]], column] = place if value else -1

    def completed(self, sample: Sample) -> Sample:
        """The sample with all its columns, and with the cells that decisions fix."""
        sample = self.model.completed(sample)
        if not self.bundles.fixed:
            return sample
        cells = sample.cells.copy()
        self.fix_cells(sample.row, cells)
        return replace(sample, cells=cells)

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of everything that decides the samples."""
        corpus, bundles = self.corpus, self.bundles
        small = [self.settings.to_json(), corpus.seeds.columns, corpus.seeds.rows, bundles.fixed, corpus.types]
        total = zlib.crc32(json.dumps([*small, corpus.spellings]).encode())
        for array in corpus.spelling, corpus.document, corpus.position, bundles.bundle, bundles.apart, bundles.excluded:
            total = zlib.crc32(array.tobytes(), total)
        evidence = [as_arrow(corpus.table[own["column"]]) for own in self.model.info.get("columns", ()) if own["used"]]
        for texts in corpus.left, corpus.right, corpus.texts, *evidence:
            if texts is not None and (data := texts.buffers()[2]):
                ends = np.frombuffer(texts.buffers()[1], np.int64)[[texts.offset, texts.offset + len(texts)]]
                total = zlib.crc32(data[ends[0] : ends[1]], total)
        return f"{total:08x}"
