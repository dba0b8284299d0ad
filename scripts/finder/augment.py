"""Varied copies of labelled passages: other names, other case, scanning errors, wrapped lines and lists."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from canon.io.annotations.spans import AnnotatedText, Span

# A passage as its stretches of text, each with its label or with "".
Parts = list[tuple[str, str]]
MISREADINGS = {"m": "rn", "l": "1", "i": "l", "e": "c", "o": "0", "h": "b", "n": "u", "s": "f", "t": "l", "a": "o"}


def parts_of(example: AnnotatedText) -> Parts:
    parts, at = [], 0
    for span in example.spans:
        if span.start >= at:
            parts += [(example.text[at : span.start], ""), (example.text[span.start : span.end], span.label)]
            at = span.end
    return [*parts, (example.text[at:], "")]


def joined(parts: Parts) -> AnnotatedText:
    text, spans = "", []
    for stretch, label in parts:
        if label:
            spans.append(Span(len(text), len(text) + len(stretch), label))
        text += stretch
    return AnnotatedText(text, spans)


class Names:
    """Distinct names by label, from which others like a given one are drawn."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        self.all = sorted({(name, label) for name, label in names if label and len(name) > 1 and not name.islower()})
        self.alike: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for name, label in self.all:
            self.alike[self.kind(name, label)].append(name)

    @staticmethod
    def kind(name: str, label: str) -> tuple[str, bool]:
        return label, label == "PER" and bool(re.search("[ ·]", name))

    def like(self, name: str, label: str) -> str:
        return random.choice(self.alike[self.kind(name, label)])

    def invented(self, name: str, label: str) -> str:
        """The start of one name and the end of another, which no vocabulary is likely to hold."""
        other = self.like(name, label)
        return (
            name[: max(1, len(name) // 2)] + other[max(1, len(other) // 2) :]
            if name.isalpha() and other.isalpha()
            else other
        )


def misread(text: str) -> str:
    return "".join(MISREADINGS.get(c, c) if random.random() < 0.06 else c for c in text)


def wrapped(text: str) -> str:
    return re.sub(" ", lambda _: "\n" if random.random() < 0.1 else " ", text)


def headline(text: str) -> str:
    return re.sub(r"(?<![\w'’])(?!(?:of|the|and|in|to|a)\b)[a-z]", lambda letter: letter[0].upper(), text)


STYLES: dict[Callable[[str], str], float] = {
    str: 0.68, str.upper: 0.08, str.lower: 0.05, headline: 0.03, misread: 0.04, wrapped: 0.12
}  # fmt: skip


def vary_english(parts: Parts, names: Names) -> Parts:
    varied = []
    for text, label in parts:
        chance = random.random()
        if label and chance < 0.25:
            text = names.like(text, label) if chance < 0.17 else names.invented(text, label)
        varied.append((text.upper() if label and random.random() < 0.01 else text, label))
    (style,) = random.choices(list(STYLES), list(STYLES.values()))
    return [(style(text), label) for text, label in varied]


def vary_chinese(parts: Parts, names: Names, english: Names) -> Parts:
    varied: Parts = []
    for text, label in parts:
        chance = random.random() if label and len(text) > 1 else 1
        if chance < 0.04 or (chance < 0.3 and text.isascii()):
            varied.append((english.like(random.choice(["A", "A B"]), label), label))
        elif chance < 0.06:
            varied += [(text, label), ("（", ""), (english.like(text, label), label), ("）", "")]
        elif chance < 0.3:
            varied.append((names.like(text, label) if chance < 0.22 else names.invented(text, label), label))
        else:
            varied.append((text, label))
    return varied


def lists(names: Names, count: int, longest: int) -> Iterator[Parts]:
    """Names that stand alone or one to a line, some numbered, some in capitals and some with the surname first."""
    for _ in range(count):
        parts: Parts = []
        bullet, style = random.choice(["", "", "", "- ", "12. "]), random.choice([str, str, str, str.upper])
        for name, label in random.sample(names.all, random.choice([1, 1, longest])):
            if label == "PER" and name.count(" ") == 1 and not parts and random.random() < 0.15:
                name = ", ".join(reversed(name.split()))
            parts += [("\n" * bool(parts) + bullet, ""), (style(name), label)]
        yield parts


def headings(passages: list[Parts], count: int) -> Iterator[Parts]:
    """Short lines with capitals and no names, so that standing alone does not make a name."""
    for parts in random.sample(passages, count):
        words = [word for word in parts[-1][0].split() if word.isalpha() and word.islower()]
        if words:
            yield [(random.choice([headline, str.upper, str.capitalize])(" ".join(words[-random.randint(1, 4) :])), "")]
