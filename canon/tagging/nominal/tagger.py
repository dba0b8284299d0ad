"""A trained tagger: finding nominal mentions in texts, and explaining each decision."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from canon.io.annotations.spans import AnnotatedText, Span
from canon.parallel import map_texts
from canon.tagging.engine.explanation import Evidence, Explanation
from canon.tagging.engine.hashing import KeyTable
from canon.tagging.engine.network import Network, softmax
from canon.tagging.nominal.features import Features
from canon.tagging.nominal.heads import HeadList
from canon.tagging.nominal.lexicon import Lexicon
from canon.tagging.nominal.network import read_inputs
from canon.tagging.nominal.reading import Places, read_candidates
from canon.tagging.nominal.settings import CLASSES, LABELS, NO_ENTITY, TaggerSettings
from canon.tagging.nominal.text import sentence_bounds

Scored = tuple[Places, NDArray]
NETWORK_SHARE = 0.6


def choose_spans(scored: Iterable[Scored], threshold: float | None, count: int) -> list[list[Span]]:
    """For each of `count` texts, the candidates that pass and that no likelier one overlaps.

    A candidate passes if its likeliest entity class reaches the threshold or, without one, beats "no entity".
    """
    found: list[list[Span]] = [[] for _ in range(count)]
    for places, probabilities in scored:
        labels, best = probabilities[:, :-1].argmax(axis=1), probabilities[:, :-1].max(axis=1)
        rows = np.flatnonzero(best > probabilities[:, -1] if threshold is None else best >= threshold)
        rows = rows[np.argsort(-best[rows], kind="stable")]
        taken: set[tuple[int, int]] = set()
        columns = (column[rows].tolist() for column in (*places, labels, best))
        for text, start, end, extent_start, extent_end, label, probability in zip(*columns, strict=True):
            characters = [(text, offset) for offset in range(start, end)]
            if taken.isdisjoint(characters):
                taken.update(characters)
                extent = extent_start, extent_end
                found[text].append(Span(start, end, LABELS[label], "NOM", round(probability, 4), extent))
    for spans in found:
        spans.sort(key=lambda span: span.start)
    return found


@dataclass(frozen=True, eq=False)
class Tagger:
    """A six-way maximum-entropy classifier of candidate heads. Get one from `load_tagger` or `train_tagger`.

    `weights` has a row for each feature key in `keys`. With a `network`, scores are a weighted mean of the two.
    `about` records how the model was trained.
    Tagging changes nothing in a tagger, so threads can share one and executors can map `tag_texts` over batches.
    """

    settings: TaggerSettings
    lexicon: Lexicon = field(repr=False)
    heads: HeadList = field(repr=False)
    keys: NDArray = field(repr=False)
    weights: NDArray = field(repr=False)
    bias: NDArray = field(repr=False)
    network: Network | None = field(default=None, repr=False)
    threshold: float | None = None
    about: dict[str, Any] = field(default_factory=dict)

    def tag(self, text: str) -> list[Span]:
        """The heads of the nominal mentions in a text, in order, each with its probability and extent."""
        return self.tag_texts([text])[0]

    def tag_texts(self, texts: Sequence[str]) -> list[list[Span]]:
        """`tag` for many texts, which is far quicker than one at a time. A text's result depends on it alone."""
        if isinstance(texts, str):
            raise TypeError("tag_texts takes a list of texts. Use tag for one text.")
        return choose_spans(self.score(texts), self.threshold, len(texts))

    def tag_documents(
        self, documents: Sequence[AnnotatedText], executor: Executor | None = None
    ) -> list[AnnotatedText]:
        """Copies of the documents, with the tagger's spans in place of their own. See `connect` for `executor`."""
        found = map_texts(self.tag_texts, [document.text for document in documents], executor)
        return [replace(document, spans=spans) for document, spans in zip(documents, found, strict=True)]

    def score(self, texts: Sequence[str]) -> Iterator[Scored]:
        """Every candidate with its probability for each of CLASSES, in batches."""
        for places, features in read_candidates(texts, self.settings, self.lexicon, self.heads):
            yield places, self._probabilities(features.keys(), self._opinion(features))

    def doubt(self, texts: Sequence[str]) -> NDArray:
        """For each text, the chance that the tagger's least certain decision in it is wrong."""
        doubts = np.zeros(len(texts))
        for places, probabilities in self.score(texts):
            np.maximum.at(doubts, places.text, 1 - probabilities.max(axis=1))
        return doubts

    def explain(self, text: str, offset: int) -> Explanation | None:
        """Explain the head at a character or, where there is none, the candidate that came closest, if any."""
        base, stop = next((bounds for bounds in sentence_bounds(text) if bounds[0] <= offset < bounds[1]), (0, 0))
        for places, features in read_candidates([text[base:stop]], self.settings, self.lexicon, self.heads):
            keys, opinion = features.keys(), self._opinion(features)
            probabilities = self._probabilities(keys, opinion)
            here = (places.start <= offset - base) & (offset - base < places.end)
            label = NO_ENTITY
            for span in choose_spans([(places, probabilities)], self.threshold, 1)[0]:
                if span.start <= offset - base < span.end:
                    here, label = (places.start == span.start) & (places.end == span.end), span.label
            if here.any():
                chosen = int(np.where(here, probabilities[:, -1], 2).argmin())
                described = zip(features.describe(chosen), self._table.find(keys[:, chosen]), strict=True)
                evidence = [
                    Evidence(*feature, _by_class(self._share * self._padded_weights[row]))
                    for feature, row in described
                    if row >= 0
                ]
                if self.network:
                    reading = {"the network's reading": features.surroundings(chosen)}
                    evidence.append(Evidence("network", reading, _by_class(opinion[chosen] - opinion[chosen].mean())))
                start, end = base + int(places.start[chosen]), base + int(places.end[chosen])
                return Explanation(start, end, label, _by_class(probabilities[chosen]), evidence)
        return None

    def classifier_scores(self, keys: NDArray) -> NDArray:
        """The classifier's score for each candidate and class, from `Features.keys`."""
        scores = np.tile(self.bias.astype(np.float32), (keys.shape[1], 1))
        for template_keys in keys:
            scores += self._padded_weights.take(self._table.find(template_keys), axis=0)
        return scores

    def summary(self) -> str:
        """One line on how the model was trained."""
        settings = self.settings
        parts = [
            f"{sum(self.about['heads'].values()):,} heads in {self.about['texts']:,} texts",
            f"{len(self.keys):,} features ({', '.join(settings.groups)})",
            f"cut-off {settings.cutoff}" if settings.variance is None else f"variance {settings.variance:g}",
            "no threshold" if self.threshold is None else f"threshold {self.threshold:g}",
        ]
        return ", ".join(parts + ["continued from an earlier model"] * self.about.get("continued", False))

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(self.keys)

    @cached_property
    def _padded_weights(self) -> NDArray:
        """Row -1, which unseen features get, is zero."""
        padded = np.vstack([self.weights, np.zeros(len(CLASSES))])
        return np.ascontiguousarray(padded, np.float32)

    @property
    def _share(self) -> float:
        """The classifier's share of each score."""
        return 1 - NETWORK_SHARE if self.network else 1

    def _opinion(self, features: Features) -> NDArray:
        """The network's part of each candidate's scores."""
        if self.network is None:
            return np.zeros((len(features.start), len(CLASSES)), np.float32)
        return NETWORK_SHARE * self.network.scores(read_inputs(features), self.lexicon.scaled_vectors)

    def _probabilities(self, keys: NDArray, opinion: NDArray) -> NDArray:
        return softmax(opinion + self._share * self.classifier_scores(keys))[0]


def _by_class(values: NDArray) -> dict[str, float]:
    return dict(zip(CLASSES, values.tolist(), strict=True))
