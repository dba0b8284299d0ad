"""What the Tag, Annotate and Train pages can work on: names, or the heads of Chinese descriptions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from canon.io.annotations.spans import AnnotatedText, Span
from canon.io.files.sources import Source
from canon.tagging.engine.scoring import Scores
from canon.tagging.engine.store import ModelFormat
from canon.tagging.finders import corpus as name_corpus
from canon.tagging.finders import store as finder_store
from canon.tagging.finders.boundaries import LONGEST_NAME
from canon.tagging.finders.finder import Finder
from canon.tagging.finders.training import score_names
from canon.tagging.nominal import store as tagger_store
from canon.tagging.nominal.batch import LONGEST_WORD
from canon.tagging.nominal.corpus import checked_corpus
from canon.tagging.nominal.scoring import score_spans
from canon.tagging.nominal.settings import LABEL_NAMES
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.text import split_sentences

AnyTagger = Tagger | Finder
NAME_TYPES = {"PER": "Person", "ORG": "Organisation", "LOC": "Place"}


class Task(ABC):
    """A kind of span, with the way that its text is checked, cut, tagged and scored."""

    key: str  # begins the keys of its data in a project
    sentence_noun: str
    span_noun: str
    kind: str | None  # of its spans
    label_names: Mapping[str, str]  # the labels that every model knows
    longest: int  # the most characters in a span that a model can learn
    if_too_long: str
    format: ModelFormat
    default_folder: Path

    @abstractmethod
    def load(self, source: Source | None = None) -> AnyTagger:
        """The model in a folder or a zip file, or else the shipped one."""

    @abstractmethod
    def checked(self, documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
        """The documents with only this task's spans, or an InputError that lists those that are wrong."""

    @abstractmethod
    def sentences(self, document: AnnotatedText) -> Iterator[AnnotatedText]: ...

    @abstractmethod
    def suggest(self, tagger: Any, texts: Sequence[str]) -> list[list[Span]]: ...

    @abstractmethod
    def score(self, documents: Sequence[AnnotatedText], found: Sequence[list[Span]]) -> Scores: ...

    def too_long(self, spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if span.end - span.start > self.longest]


class Nominals(Task):
    key, sentence_noun, span_noun, kind = "nominal", "Chinese sentence", "head", "NOM"
    label_names = LABEL_NAMES
    longest, if_too_long = LONGEST_WORD, "Mark only the head word, such as 港口 in 集装箱港口."
    format, default_folder = tagger_store.FORMAT, tagger_store.DEFAULT_MODEL

    def load(self, source: Source | None = None) -> Tagger:
        return tagger_store.load_tagger(source)

    def checked(self, documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
        return checked_corpus(documents, None)

    def sentences(self, document: AnnotatedText) -> Iterator[AnnotatedText]:
        return split_sentences(document)

    def suggest(self, tagger: Tagger, texts: Sequence[str]) -> list[list[Span]]:
        return tagger.tag_texts(texts)

    def score(self, documents: Sequence[AnnotatedText], found: Sequence[list[Span]]) -> Scores:
        return score_spans(documents, found)


class Names(Task):
    key, sentence_noun, span_noun, kind = "names", "sentence", "name", None
    label_names = NAME_TYPES
    longest, if_too_long = LONGEST_NAME, "Mark only the name."
    format, default_folder = finder_store.FORMAT, finder_store.DEFAULT_MODEL

    def load(self, source: Source | None = None) -> Finder:
        return finder_store.load_finder(source)

    def checked(self, documents: Sequence[AnnotatedText]) -> list[AnnotatedText]:
        return name_corpus.checked_names(documents, to_learn=False)

    def sentences(self, document: AnnotatedText) -> Iterator[AnnotatedText]:
        return name_corpus.split_sentences(document)

    def suggest(self, tagger: Finder, texts: Sequence[str]) -> list[list[Span]]:
        return tagger.suggest(texts)

    def score(self, documents: Sequence[AnnotatedText], found: Sequence[list[Span]]) -> Scores:
        return score_names(documents, found, name_corpus.labels_of(documents))


NOMINALS, NAMES = Nominals(), Names()
