"""The learned finder: a network for each language, and a second pass over the whole corpus."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from canon.io.annotations.spans import AnnotatedText, Span
from canon.parallel import MOST_THREADS, map_texts
from canon.tagging.engine.crf import best_spans
from canon.tagging.engine.explanation import Explanation
from canon.tagging.engine.network import Network
from canon.tagging.finders import second_pass
from canon.tagging.finders.boundaries import tidy
from canon.tagging.finders.languages import UNSPACED_LANGUAGES, check_languages, languages_of
from canon.tagging.finders.layout import fills_line, passages, unquoted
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
        languages = languages or languages_of(texts)
        candidates = self.candidates(texts, languages, executor, progress)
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
        """The first pass, in which the networks read each text by itself: on the executor, or else on all cores."""
        if executor is None and sum(map(len, texts)) > 2 * CHUNK_CHARACTERS:
            for spaced in {language not in UNSPACED_LANGUAGES for language in languages}:
                vectors_for(spaced)  # Else each thread would load them.
            threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
            try:
                with threadpool_limits(1):
                    return self.candidates(texts, languages, threads, progress)
            finally:
                threads.shutdown(cancel_futures=True)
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
        places = list(zip(*(column.tolist() for column in candidates[:3]), strict=True))
        names = [texts[text][start:end] for text, start, end in places]
        is_line = np.array([fills_line(texts[text], start, end) for text, start, end in places], bool)
        return second_pass.evidence(candidates.text, names, candidates.probabilities, is_line)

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
        from canon.tagging.finders.explaining import explain

        return explain(self, text, offset, languages_of([text], language)[0])

    def tag_documents(
        self, documents: Sequence[AnnotatedText], executor: Executor | None = None
    ) -> list[AnnotatedText]:
        """Copies of the documents, with the finder's names in place of their own. Unknown languages are refused."""
        texts = [document.text for document in documents]
        languages = languages_of(texts)
        check_languages(texts, [document.doc_id for document in documents], languages, self.networks)
        found = self.find(texts, languages, executor)
        return [replace(document, spans=spans) for document, spans in zip(documents, found, strict=True)]

    def suggest(self, texts: Sequence[str]) -> list[list[Span]]:
        """`find` for a person to correct. A text in an unknown language gets the guesses of another's network."""
        return self.find(texts, self._nearest_languages(texts))

    def doubt(self, texts: Sequence[str]) -> NDArray:
        """For each text, the chance that the network's least certain suggestion in it is wrong."""
        candidates, doubts = self.candidates(texts, self._nearest_languages(texts)), np.zeros(len(texts))
        chances = candidates.probabilities
        np.maximum.at(doubts, candidates.text, 1 - np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1)))
        return doubts

    def summary(self) -> str:
        """One line on what the finder knows and how it was trained."""
        known = f"Finds {', '.join(self.labels)} in the languages {', '.join(self.networks)}"
        if "names" not in self.about:
            return known
        return f"{known}. Retrained on {sum(self.about['names'].values()):,} names in {self.about['texts']:,} texts"

    def _nearest_languages(self, texts: Sequence[str]) -> list[str]:
        """A text that is too short to identify, or in an unknown language, takes that of the last training."""
        usual = self.about.get("language", "en")
        return [language if language in self.networks else usual for language in languages_of(texts, usual=usual)]
