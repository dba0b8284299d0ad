"""Corpora gathered by searching for one name, made by giving that name to one or many people of real texts.

This is known as name conflation. The commoner the name, the more people are given it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from fitting.invented.stock import Chooser, stock

MOST_DOCUMENTS = 120
CONTEXT_WORDS = 12
COMMON_RANKS = 300
"""A name whose two ranks by frequency multiply to this number is as likely to stand for many people as for one."""


class Article(NamedTuple):
    """A text about a person. Each span is a start, an end, a type, and whether it names that person."""

    text: str
    spans: list[tuple[int, int, str, bool]]


def articles_by_person(mentions: pd.DataFrame, documents: pd.DataFrame) -> list[list[Article]]:
    """For each labelled person, the texts that name them."""
    texts, people = documents.set_index("doc_id")["text"], {}
    for doc_id, own in mentions.astype({"start": int, "end": int}).sort_values("start").groupby("doc_id"):
        lines = list(zip(own["start"], own["end"], own["type"], own["gold_entity"], strict=True))
        for person in dict.fromkeys(entity for *_, kind, entity in lines if entity and kind == "PER"):
            spans = [(start, end, kind, entity == person) for start, end, kind, entity in lines]
            people.setdefault(person, []).append(Article(texts[doc_id], spans))
    return list(people.values())


def in_parts(article: Article, count: int) -> list[Article]:
    """Overlapping extracts, which stand for a few reports of one event. Each begins by naming the person."""
    length, parts = 2 * len(article.text) // (count + 1), []
    for first in range(0, count * length // 2, max(length // 2, 1))[:count]:
        inside = [
            (a - first + 2, b - first + 2, *rest) for a, b, *rest in article.spans if first <= a < b <= first + length
        ]
        parts.append(Article(f"X {article.text[first : first + length]}", [(0, 1, "PER", True), *inside]))
    return parts


def _renamed(article: Article, name: str, entity: str, marks_others: bool) -> tuple[str, list[tuple]]:
    """The text with the person renamed, and its mentions. Those of others have no label."""
    text, done, marked = "", 0, []
    for start, end, kind, is_person in article.spans:
        if start >= done:
            text += article.text[done:start]
            written, done = name if is_person else article.text[start:end], end
            if is_person or marks_others:
                marked.append((len(text), written, kind, entity * is_person))
            text += written
    text += article.text[done:]
    lines = []
    for start, written, kind, gold in marked:
        before, after = re.split(r"\s+", text[max(start - 150, 0) : start]), text[start + len(written) :][:150].split()
        context = " ".join(before[-CONTEXT_WORDS:]), " ".join(after[:CONTEXT_WORDS])
        lines.append((start, written, kind, *context, gold))
    return text, lines


def conflated_corpora(sources: list[list[list[Article]]], count: int) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each source is the result of `articles_by_person` for texts on one subject, or on no one subject."""
    chooser = Chooser(0)
    prominent = [sorted(people, key=len)[-40:] for people in sources if max(map(len, people)) > 9]
    obscure = [person for people in sources if max(map(len, people)) <= 9 for person in people]
    for _ in range(count):
        ranks = [int(np.exp(chooser.uniform(0, np.log(most)))) for most in (300, 3000)]
        name = f"{stock().male[ranks[0] - 1]} {stock().any_family[ranks[1] - 1]}"
        people = [chooser.choice(own) for own in chooser.sample(prominent, len(prominent))]
        if chooser.random() < COMMON_RANKS / (COMMON_RANKS + ranks[0] * ranks[1]):
            people = [own[: chooser.randrange(2, 40)] for own in people]
            for own in chooser.sample(obscure, chooser.randrange(8, 50)):
                people.append(in_parts(own[0], chooser.randint(2, 5)) if chooser.random() < 0.35 else own)
        else:
            people = people[:1]
        articles = [(f"e{number}", article) for number, own in enumerate(people) for article in own[:MOST_DOCUMENTS]]
        chooser.shuffle(articles)
        marks_others, texts, lines = chooser.random() < 0.35, [], []
        for entity, article in articles:
            text, own = _renamed(article, name, entity, marks_others)
            lines += [(str(len(texts)), *line) for line in own]
            texts.append((str(len(texts)), text))
        columns = ["doc_id", "start", "mention", "type", "left", "right", "gold_entity"]
        yield pd.DataFrame(lines, columns=columns), pd.DataFrame(texts, columns=["doc_id", "text"])
