"""The learned finder: a network for each language, and a second pass over the whole corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.errors import InputError
from canon.io.annotations.spans import Span
from canon.parallel import map_texts
from canon.tagging.engine.crf import best_spans, tag_marginals
from canon.tagging.engine.explanation import NO_ENTITY, Evidence, Explanation
from canon.tagging.engine.network import Network, convolutions
from canon.tagging.finders import second_pass
from canon.tagging.finders.boundaries import tidy
from canon.tagging.finders.languages import UNSPACED_LANGUAGES, languages_of
from canon.tagging.finders.layout import passages, unquoted
from canon.tagging.finders.reading import BATCH_CHARACTERS, batches, read, vectors_for

# A candidate is kept if it is at least this likely to be a name of some type.
THRESHOLD = 0.5
CHUNK_CHARACTERS = 8 * BATCH_CHARACTERS
Progress = Callable[[int, int], object]


class Candidates(NamedTuple):
    """The possible names of a corpus, in order: each one's text, its offsets, and its probability for each label."""

    text: NDArray
    start: NDArray
    end: NDArray
    probabilities: NDArray


def reader_of(language: str, spaced: bool) -> str:
    """The language whose network reads a passage. A passage in the other kind of script is English or Chinese."""
    if spaced == (language not in UNSPACED_LANGUAGES):
        return language
    return "en" if spaced else "zh"


@dataclass(frozen=True, eq=False)
class Finder:
    """A tagger of names. Get one from `load_finder` or `train_finder`.

    `networks` has a network for each language code, which knows the first so many of `labels`.
    `weights` are those of the second pass, and `about` records how the finder was trained.
    """

    labels: tuple[str, ...]
    networks: dict[str, Network] = field(repr=False)
    weights: dict[str, float] = field(repr=False)
    about: dict[str, Any] = field(default_factory=dict)

    def find(
        self,
        texts: Sequence[str],
        languages: Sequence[str] | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> list[list[Span]]:
        """The names in each text, with their probabilities. A text in a language without a network gets none."""
        found: list[list[Span]] = [[] for _ in texts]
        candidates = self.candidates(texts, languages or languages_of(texts), executor, progress)
        if len(candidates.text):
            probabilities = second_pass.weigh(self.evidence(texts, candidates), self.weights)
            kept = probabilities[:, -1] <= 1 - THRESHOLD
            labels, best = probabilities[:, :-1].argmax(axis=1), probabilities[:, :-1].max(axis=1).round(4)
            columns = (column[kept].tolist() for column in (*candidates[:3], labels, best))
            for text, start, end, label, probability in zip(*columns, strict=True):
                found[text].append(Span(start, end, self.labels[label], probability=probability))
        return [tidy(unquoted(text), spans, self.labels) for text, spans in zip(texts, found, strict=True)]

    def candidates(
        self,
        texts: Sequence[str],
        languages: Sequence[str],
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Candidates:
        """The first pass, in which the networks read each text by itself."""
        tables: list[NDArray] = [np.zeros((0, 2 + len(self.labels)))] * len(texts)
        known = [language for language in dict.fromkeys(languages) if language in self.networks]
        groups = [[at for at, own in enumerate(languages) if own == language] for language in known]
        results = (
            map_texts(partial(self._first_pass, language), [texts[at] for at in group], executor)
            for language, group in zip(known, groups, strict=True)
        )
        skipped = len(texts) - sum(map(len, groups))
        for done, (at, table) in enumerate(zip(chain(*groups), chain.from_iterable(results), strict=True), 1):
            tables[at] = table
            if progress:
                progress(skipped + done, len(texts))
        whole = np.vstack([np.zeros((0, 2 + len(self.labels))), *tables])
        text = np.repeat(np.arange(len(texts)), np.array([len(table) for table in tables], int))
        return Candidates(text, whole[:, 0].astype(int), whole[:, 1].astype(int), whole[:, 2:])

    def evidence(self, texts: Sequence[str], candidates: Candidates) -> NDArray:
        """The features of the second pass."""
        places = zip(*(column.tolist() for column in candidates[:3]), strict=True)
        names = [texts[text][start:end] for text, start, end in places]
        return second_pass.evidence(candidates.text, names, candidates.probabilities)

    def _first_pass(self, language: str, texts: Sequence[str]) -> Iterator[NDArray]:
        """For each text, a row for each candidate: its start, its end and its probabilities."""
        for chunk in batches(map(len, texts), CHUNK_CHARACTERS):
            plain = [unquoted(text) for text in texts[chunk]]
            places = [(at, *passage) for at, text in enumerate(plain) for passage in passages(text)]
            parts = [np.zeros((0, 3 + len(self.labels)))]
            for spaced in (True, False):
                chosen = [place[:3] for place in places if place[3] == spaced]
                for batch in batches(end - start for _, start, end in chosen):
                    parts.append(self._read_batch(plain, chosen[batch], language, spaced))
            table = np.vstack(parts)
            table = table[np.lexsort((table[:, 1], table[:, 0]))]
            yield from np.split(table[:, 1:], np.searchsorted(table[:, 0], np.arange(1, len(plain))))

    def _read_batch(
        self, texts: Sequence[str], places: Sequence[tuple[int, int, int]], language: str, spaced: bool
    ) -> NDArray:
        reading = read([texts[at][start:end] for at, start, end in places], spaced)
        scores = self.networks[reader_of(language, spaced)].scores(reading.inputs, vectors_for(spaced))
        first, last, probabilities = best_spans(scores, reading.closes)
        text, base, _ = np.array(places)[reading.passage[first]].T
        probabilities = np.pad(probabilities, ((0, 0), (0, len(self.labels) - probabilities.shape[1])))
        return np.column_stack([text, base + reading.start[first], base + reading.end[last], probabilities])

    def explain(self, text: str, offset: int, language: str | None = None) -> Explanation | None:
        """Explain the name at a character or, where there is none, the candidate there, if any.

        Each piece of evidence is a token near the name, or a feature of the second pass. A token's weights are how far
        the log probabilities fall when it is hidden from the network.
        """
        language = language or languages_of([text])[0]
        if language not in self.networks:
            raise InputError(f"The finder does not know the language {language}. It reads {', '.join(self.networks)}.")
        candidates = self.candidates([text], [language])
        here = np.flatnonzero((candidates.start <= offset) & (offset < candidates.end))
        if not len(here):
            return None
        classes, features = (*self.labels, NO_ENTITY), self.evidence([text], candidates)[here]
        probabilities = second_pass.weigh(features, self.weights)[0]
        start, end = int(candidates.start[here[0]]), int(candidates.end[here[0]])
        pulls = [("network", {"token": token}, pull) for token, pull in self._token_pulls(text, start, end, language)]
        for name, values in list(zip(second_pass.FEATURES, features[0].T, strict=True))[2:]:
            if values.any():
                pulls.append(("second pass", {name: f"{values.max():.2f}"}, self.weights[name] * values))
        evidence = [
            Evidence(group, seen, dict(zip(classes, pull.tolist(), strict=True))) for group, seen, pull in pulls
        ]
        label = self.labels[probabilities[:-1].argmax()] if probabilities[-1] <= 1 - THRESHOLD else NO_ENTITY
        return Explanation(start, end, label, dict(zip(classes, probabilities.tolist(), strict=True)), evidence)

    def _token_pulls(self, text: str, start: int, end: int, language: str) -> Iterable[tuple[str, NDArray]]:
        text = unquoted(text)
        base, stop, spaced = next(passage for passage in passages(text) if passage.start <= start < passage.end)
        reading, network = read([text[base:stop]], spaced), self.networks[reader_of(language, spaced)]
        inside = np.flatnonzero((base + reading.start >= start) & (base + reading.end <= end))

        def log_probabilities(hidden: int | None) -> NDArray:
            keys, rows = reading.inputs.token_keys.copy(), reading.inputs.token_vectors.copy()
            if hidden is not None:
                keys[reading.inputs.edges[hidden]], rows[reading.inputs.edges[hidden]] = 0, 0
            scores = network.scores(reading.inputs._replace(token_keys=keys, token_vectors=rows), vectors_for(spaced))
            tags = tag_marginals(scores, reading.closes)[inside].mean(axis=0)
            by_label = np.pad(tags[1:].reshape(-1, 4).sum(axis=1), (0, len(self.labels) - len(tags) // 4))
            return self.weights["network"] * np.log(np.append(by_label, tags[0]) + 1e-12)

        whole, reach = log_probabilities(None), sum(reach for _, reach in convolutions(network.arrays))
        for token in range(max(inside[0] - reach, 0), min(inside[-1] + reach + 1, len(reading.start))):
            yield text[base + reading.start[token] : base + reading.end[token]], whole - log_probabilities(token)
