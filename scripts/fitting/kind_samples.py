"""Labelled names for scripts/fit_kinds.py, in portions of the size of a small corpus."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints
from canon.io.annotations.spans import AnnotatedText
from canon.names import conventions
from canon.names.kinds.usage import Mentions
from canon.names.kinds.weights import KINDS
from canon.names.parsed import Kind
from canon.names.reading import Batch, read_batch
from canon.names.words import is_han, strings

MENTIONS_IN_A_SAMPLE = 600
CONTEXT = 40
SHARE_LISTED, SHARE_TITLED = 0.7, 0.6
SHARE_OF_FIRMS = (0.08, 0.4, 0.04)
"""How often a name of each kind is made into that of a firm. Many firms are named after a person or a place."""


class Sample(NamedTuple):
    texts: list[str]
    kind: Ints  # (texts,) the commonest label of each
    batch: Batch
    mentions: Mentions | None

    @classmethod
    def of(cls, texts: list[str], kind: Ints, mentions: Mentions | None = None) -> "Sample":
        return cls(texts, kind, read_batch(texts, np.full(len(texts), -1, np.int8)), mentions)

    @property
    def prior(self) -> Floats:
        """(texts, KINDS) the log of each kind's share. A run estimates it, so the weights must not hold it."""
        return np.tile(np.log(np.bincount(self.kind, minlength=len(KINDS)) + 1), (len(self.kind), 1))


def samples_of(documents: list[AnnotatedText]) -> Iterator[Sample]:
    labels, lines = {kind.name: kind.value for kind in KINDS}, []
    for number, document in enumerate(documents):
        for start, end, label in ((span.start, span.end, span.label) for span in document.spans):
            if label in labels and document.text[start:end].strip():
                left, right = document.text[max(start - CONTEXT, 0) : start], document.text[end : end + CONTEXT]
                lines.append((number, document.text[start:end], labels[label], left, right))
    table = pd.DataFrame(lines, columns=["document", "text", "kind", "left", "right"])
    document = table["document"].to_numpy()
    for _, part in table.groupby(np.searchsorted(document, document) // MENTIONS_IN_A_SAMPLE):
        spelling, texts = pd.factorize(part["text"])
        kind = pd.crosstab(spelling, part["kind"].to_numpy()).idxmax(axis=1).to_numpy()
        mentions = Mentions(spelling, part["document"].to_numpy(), strings(part["left"]), strings(part["right"]))
        yield Sample.of(texts.tolist(), kind, mentions)


def _listed_word(rng: random.Random, *lists: str) -> str:
    """A word of one of these lists, mostly from the English file."""
    section, name = rng.choice(lists).split(".")
    english = conventions.language("en")[section][name].split()
    entry = rng.choice(rng.choice([english, conventions.written(f"{section}.{name}")]))
    word = entry.partition("=")[0].replace("_", " ")
    return word if word.isascii() else _listed_word(rng, *lists)


def _person_as_listed(text: str, rng: random.Random) -> str:
    *given, last = text.split()
    first, initials = " ".join(given), "".join(word[0] for word in given)
    title, office = (_listed_word(rng, *lists).title() for lists in (conventions.SALUTATIONS, conventions.OFFICES))
    inverted = f"{last}, {first}", f"{last.upper()}, {first}", f"{last} {initials}", f"{last} {first}"
    titled = f"{title} {last}", f"{title} {text}", f"{office} {last}", f"{office} {text}"
    return rng.choice([*inverted, *titled, f"{initials[0]}. {last}"])


def _with_legal_form(text: str, rng: random.Random) -> str:
    form = _listed_word(rng, "organisation.legal_forms")
    form = rng.choice([form.upper(), ".".join(form.upper()) + "."]) if len(form) == 2 else form.title()
    return rng.choice([f"{text} {form}", f"{text} {form}", f"{text}, {form}"])


def _with_chinese_title(text: str, employers: list[str], rng: random.Random) -> str:
    chinese = conventions.language("zh")
    office = rng.choice(chinese["office"]["any"].split()).partition("=")[0]
    salutation = rng.choice(" ".join(chinese["salutation"].values()).split()).partition("=")[0]
    return rng.choice([text + office, text[0] + office, text[0] + salutation, rng.choice(employers) + office + text])


def _rewritten(text: str, kind: int, employers: list[str], rng: random.Random) -> tuple[str, int]:
    """The name in one of the forms that registers and formal prose have, and the labelled texts mostly lack."""
    if kind == Kind.PER and is_han(text) and len(text) <= 3 and rng.random() < SHARE_TITLED:
        return _with_chinese_title(text, employers, rng), kind
    if not text.isascii():
        return text, kind
    if rng.random() < SHARE_OF_FIRMS[kind]:
        text, kind = _with_legal_form(text, rng), Kind.ORG
    elif kind != Kind.ORG and rng.random() < SHARE_OF_FIRMS[kind]:
        text, kind = f"{text} {_listed_word(rng, 'organisation.heads').title()}", Kind.ORG
    elif kind == Kind.PER and len(text.split()) in (2, 3) and text.istitle():
        text = _person_as_listed(text, rng)
    return rng.choice([text, text, text, text.upper(), text.lower()]), kind


def as_listed(sample: Sample, rng: random.Random) -> Sample:
    """Some of the sample's names, as a list might write them."""
    chosen = [place for place in range(len(sample.texts)) if rng.random() < SHARE_LISTED] or [0]
    employers = ["", *(text for text, kind in zip(sample.texts, sample.kind, strict=True) if kind != Kind.PER)]
    written = [_rewritten(sample.texts[place], sample.kind[place], employers, rng) for place in chosen]
    return Sample.of([text for text, _ in written], np.array([kind for _, kind in written]))
