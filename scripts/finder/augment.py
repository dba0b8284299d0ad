"""Varied copies of labelled passages: other names, other case, scanning errors, wrapped lines and lists."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.finders.vocabulary import vocabulary

# A passage as its stretches of text, each with its label or with "".
Parts = list[tuple[str, str]]
MISREADINGS = {"m": "rn", "l": "1", "i": "l", "e": "c", "o": "0", "h": "b", "n": "u", "s": "f", "t": "l", "a": "o"}
SALUTATIONS = "Mr. Mr. Mr. Mrs. Mrs. Ms. Ms. Miss Dr. Dr. Sir Lady Lord Aunt Father"
OFFICES = """President Senator Sen. Rep. Gov. Governor Mayor Judge Justice Prof. Professor Gen. General Col. Capt.
Captain Lt. Sgt. Rev. Bishop Chancellor Minister Secretary Chairman Councillor Coach Sheriff Inspector Ambassador"""
TRADES = "科技 电子 实业 投资 贸易 食品 医药 能源 建设 传媒 物流 汽车 机械 地产 证券 银行 航空 化工"
LEGAL_FORMS = "公司 公司 集团 集团 有限公司 股份有限公司 控股"
# Text after which a title may stand: the start, a comma, the end of a sentence or a word in lower case.
_NO_TITLE = re.compile(r"(?:^|[,.”\"] |\b[a-z]+ )\Z")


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
        self.words = [name for name, _ in self.all if name.isalpha() and name.istitle() and len(name) > 3]
        people = [name.split() for name, label in self.all if label == "PER" and name.istitle()]
        self.given_names = [words[0] for words in people if len(words) == 2]
        # Surnames such as Lane and Church, which the network would else know only as parts of places.
        self.plain_surnames = sorted({words[1] for words in people if len(words) == 2 and not is_rare(words[1])})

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

    def nonsense(self) -> str:
        """A word that looks like a name of no type in particular, so that only its context tells the type."""
        first, second = random.sample(self.words, 2)
        return first[: random.randint(2, 4)] + second[-random.randint(3, min(5, len(second) - 1)) :]

    def with_plain_surname(self, name: str) -> str:
        return f"{random.choice(self.given_names)} " * (" " in name) + random.choice(self.plain_surnames)


def is_rare(word: str) -> bool:
    """Whether a word of a name is no common noun or adjective, as Bank and North are."""
    return word.isalpha() and word.istitle() and len(word) > 3 and word.lower() not in vocabulary().pieces


def misread(text: str) -> str:
    return "".join(MISREADINGS.get(c, c) if random.random() < 0.06 else c for c in text)


def wrapped(text: str) -> str:
    return re.sub(" ", lambda _: "\n" if random.random() < 0.1 else " ", text)


def headline(text: str) -> str:
    return re.sub(r"(?<![\w'’])(?!(?:of|the|and|in|to|a)\b)[a-z]", lambda letter: letter[0].upper(), text)


STYLES: dict[Callable[[str], str], float] = {
    str: 0.72, str.upper: 0.07, str.lower: 0.05, headline: 0.03, misread: 0.03, wrapped: 0.10
}  # fmt: skip


def another_name(name: str, label: str, names: Names) -> str:
    chance = random.random()
    if chance < 0.5:
        return names.like(name, label)
    if chance < 0.65:
        return names.invented(name, label)
    if chance < 0.8 and label == "PER":
        return names.with_plain_surname(name)
    return " ".join(names.nonsense() if is_rare(word) else word for word in name.split(" "))


def vary_english(parts: Parts, names: Names, swapped: float) -> Parts:
    """`swapped` is the share of names that are replaced."""
    varied: Parts = []
    for text, label in parts:
        if label and random.random() < swapped:
            text = another_name(text, label, names)
        # Few of the sources put titles before names.
        if label == "PER" and random.random() < 0.06 and _NO_TITLE.search(varied[-1][0][-20:]):
            title = random.choice((SALUTATIONS if random.random() < 0.5 else OFFICES).split())
            varied.append((f"{title if random.random() < 0.7 else title.rstrip('.')} ", ""))
            if random.random() < 0.5:
                text = random.choice([text.rpartition(" ")[2], names.nonsense(), *names.like("A", "LOC").split()[:1]])
        varied.append((text.upper() if label and random.random() < 0.01 else text, label))
    (style,) = random.choices(list(STYLES), list(STYLES.values()))
    return [(style(text), label) for text, label in varied]


def chinese_firm(brands: list[str]) -> str:
    """A firm's short name, perhaps with a trade and a legal form."""
    trade, form = random.choice(TRADES.split()), random.choice(LEGAL_FORMS.split())
    brand = random.choice(brands)
    return brand + trade * (len(brand) < 4 and random.random() < 0.5) + form * (random.random() < 0.4)


def vary_chinese(parts: Parts, names: Names, english: Names, brands: list[str], firms: float) -> Parts:
    """`firms` is the share of organisations that are replaced by firms, of which the sources have few."""
    varied: Parts = []
    for text, label in parts:
        chance = random.random() if label and len(text) > 1 else 1
        if label == "ORG" and random.random() < firms:
            varied.append((chinese_firm(brands), label))
        elif chance < 0.04 or (chance < 0.3 and text.isascii()):
            varied.append((english.like(random.choice(["A", "A B"]), label), label))
        elif chance < 0.06:
            varied += [(text, label), ("（", ""), (english.like(text, label), label), ("）", "")]
        elif chance < 0.42:
            varied.append((names.like(text, label) if chance < 0.36 else names.invented(text, label), label))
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
