"""Whole corpora of invented names, with their gold entities."""

from collections.abc import Callable, Iterator

import pandas as pd
from fitting.invented.known import Known
from fitting.invented.people import People
from fitting.invented.stock import (
    ALIAS_WORDS,
    BODIES,
    LEGAL_FORMS,
    LIST_WORDS,
    MISREADINGS,
    OFFICES,
    OPENERS,
    SALUTATIONS,
    TRADES,
    Family,
)
from fitting.invented.things import Things


class Inventor(People, Things, Known):
    """Makes families of every kind from one random sequence."""


KINDS: dict[str, list[Callable[[Inventor], Family]]] = {
    "PER": [
        *[Inventor.relatives] * 7,
        *[Inventor.household] * 4,
        *[Inventor.initials, Inventor.two_short_surnames, Inventor.two_short_given_names, Inventor.siblings] * 2,
        *[Inventor.known_people, Inventor.public_figure, Inventor.other_sex] * 4,
        *[Inventor.two_real_names, Inventor.transliterated, Inventor.generations, Inventor.two_surnames] * 2,
        *[Inventor.two_surnames, Inventor.syllabic, Inventor.syllabic, Inventor.household],
        *[Inventor.two_real_surnames, Inventor.two_real_names, Inventor.two_careers] * 2,
        *[Inventor.syllabic, Inventor.syllabic, Inventor.chinese_people, Inventor.misread] * 2,
        *[Inventor.feminine_surname, Inventor.numbered_people, Inventor.toned],
    ],
    "ORG": [
        *[Inventor.firms, Inventor.bodies, Inventor.two_trades] * 3,
        *[Inventor.chinese_bodies, Inventor.neighbours] * 3,
        Inventor.numbered_bodies,
        Inventor.acronyms,
        *[Inventor.known_bodies] * 7,
    ],
    "LOC": [
        Inventor.places,
        Inventor.places,
        Inventor.countries,
        Inventor.countries,
        Inventor.towns,
        Inventor.neighbours,
        *[Inventor.known_places] * 6,
    ],
}


def _in_sentences(inventor: Inventor, mentions: pd.DataFrame, stated: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One document. Some neighbours are joined by words that say whether they are one entity."""
    text, starts, entities = "", [], mentions["gold_entity"].tolist()
    for i, name in enumerate(mentions["mention"]):
        same = i > 0 and entities[i] == entities[i - 1]
        if name in stated or (same and inventor.random() < 0.1):
            text += inventor.choice([*ALIAS_WORDS, " ("] if name not in stated else ALIAS_WORDS)
        elif i and not same and inventor.random() < 0.4:
            text += inventor.choice(LIST_WORDS)
        else:
            text += " said so. " * inventor.randrange(1, 30)
        starts.append(len(text))
        text += name
    return mentions.assign(doc_id="d", start=starts), pd.DataFrame({"doc_id": ["d"], "text": [text]})


def invented_corpora(count: int, seed: int = 0) -> Iterator[tuple[pd.DataFrame, pd.DataFrame | None]]:
    """Mentions with `gold_entity`, and documents: bare lists, one document, a few, or one for each name."""
    inventor = Inventor(seed)
    for number in range(count):
        layout = ("list", "document", "text", "list", "document", "apart", "mixed")[number % 7]
        kinds = inventor.choice([["PER"], ["PER"], ["ORG"], ["PER", "PER", "ORG", "LOC"], ["PER", "ORG", "LOC"]])
        lines, stated = [], []
        for _ in range(inventor.choice([2, 8, 30, 70])):
            kind = inventor.choice(kinds)
            has_pen_name = layout == "text" and kind == "PER" and inventor.random() < 0.3
            family = inventor.pen_names() if has_pen_name else inventor.choice(KINDS[kind])(inventor)
            stated += family[0][1:] * has_pen_name
            for names in family:
                entity = f"e{len(lines)}"
                again = inventor.choice([1, 1, 2, 5, 15] if layout == "document" else [1]) * (inventor.random() < 0.2)
                lines += [(name, kind, entity) for name in names + [inventor.choice(names)] * again]
        mentions = pd.DataFrame(lines, columns=["mention", "type", "gold_entity"])
        mentions = mentions[mentions.groupby("mention")["gold_entity"].transform("first") == mentions["gold_entity"]]
        mentions = mentions.drop(columns=["type"] * ("LOC" not in kinds and inventor.random() < 0.5))
        if layout == "text":
            yield _in_sentences(inventor, mentions, stated)
        else:
            documents = {
                "document": "d",
                "apart": mentions.index.astype(str),
                "mixed": inventor.choices("abcde", k=len(mentions)),
            }
            yield (mentions if layout == "list" else mentions.assign(doc_id=documents[layout])), None


def invented_scans(documents: int, seed: int) -> pd.DataFrame:
    """Badly scanned news. A misreading may change any letter, and may happen to spell another name."""
    inventor, lines = Inventor(seed), []
    rate = inventor.uniform(0.15, 0.45)

    def scanned(word: str) -> str:
        if len(word) < 4 or inventor.random() > rate:
            return word
        word, at = (
            inventor.changed(word, MISREADINGS, inventor.choice([0, 1, 1, 2])),
            inventor.randrange(1, len(word) - 1),
        )
        return word[:at] + inventor.choice([word[at], *inventor.choices("abcehilnorstu", k=2)]) + word[at + 1 :]

    places = [inventor.known_places()[0][0] for _ in range(40)]
    for document in range(documents):
        named = [(place, "LOC", place) for place in dict.fromkeys(inventor.common(places) for _ in range(4))]
        for _ in range(inventor.randrange(1, 5)):
            given, family, sex = inventor.person()
            forms = [f"{given} {family}", family, family, f"{inventor.choice(SALUTATIONS[sex])} {family}"]
            named += [(name, "PER", forms[0]) for name in inventor.choices(forms, k=inventor.choice([1, 1, 2, 5]))]
        for name, kind, entity in named:
            before = "the go¬ vernment" if inventor.random() < rate / 2 else "the government"
            lines.append((str(document), " ".join(map(scanned, name.split())), kind, before, entity))
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type", "left", "gold_entity"])


def invented_archive(documents: int, seed: int) -> pd.DataFrame:
    """Years of news, in which many people share a surname or a given name.

    A document names a person in full, and then briefly. A few are so famous that they need no introduction, and
    their surname means them even beside a relative's full name. Public figures are named in each paper's style.
    """
    inventor = Inventor(seed)
    surnames = [inventor.word() for _ in range(max(documents // 2, 60))]
    givens = [inventor.person()[::2] if inventor.random() < 0.5 else (inventor.word(), "male") for _ in range(300)]
    givens = givens[: inventor.choice([15, 300])]
    people = [(*inventor.common(givens), inventor.common(surnames)) for _ in range(max(2 * documents, 30))]
    beats = [inventor.sample(people, 30) for _ in range(len(people) // 30)]
    famous = [inventor.person() for _ in range(3)]
    relatives = [[f"{inventor.person()[0]} {family}" for _ in range(2)] for _, family, _ in famous]
    figures = [sorted(inventor.public_figure()[0], key=len) for _ in range(24)]
    lines = []
    for document in range(documents):
        beat = inventor.common(beats)
        named = []
        for given, sex, family in dict.fromkeys([*(inventor.common(beat) for _ in range(5)), inventor.choice(people)]):
            full, titled = f"{given} {family}", f"{SALUTATIONS[sex][0]} {family}"
            later = inventor.some([family, family, titled, f"{inventor.choice(OFFICES)} {family}"], 0.3)
            named += [(name, full) for name in inventor.choices([full, titled, family], [20, 1, 1]) + later]
        for (given, family, sex), own in zip(famous, relatives, strict=True):
            if inventor.random() < 0.15:
                full, titled = f"{given} {family}", f"{SALUTATIONS[sex][0]} {family}"
                names = inventor.some([full, f"President {full}", f"President {family}", titled], 0.3) + [
                    family
                ] * inventor.randrange(1, 6)
                named += [(name, full) for name in names] + [(name, name) for name in inventor.some(own, 0.12)]
        for forms in (inventor.common(figures) for _ in range(2) if inventor.random() < 300 / documents):
            named.append((inventor.common(forms), forms[0]))
        lines += [(str(document), name, "PER", entity) for name, entity in named]
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type", "gold_entity"])


def invented_institutions(documents: int, seed: int) -> pd.DataFrame:
    """News of well-known bodies, whose short names also occur inside the rare names of other things."""
    inventor = Inventor(seed)
    short = [
        inventor.choice([inventor.word(), inventor.word()[:3].upper(), inventor.choice(BODIES)]) for _ in range(40)
    ]
    short = list(dict.fromkeys(short))
    formal = {name: f"{name} {inventor.choice(inventor.choice(LEGAL_FORMS))}" for name in short[1::3]}
    for place in range(0, len(short), 4):
        long_form, short[place] = inventor.acronyms()[0]
        formal[short[place]] = long_form
    lines = []
    for document in range(documents):
        for name in dict.fromkeys(inventor.common(short) for _ in range(4)):
            longer = [f"{name} {inventor.choice(TRADES)} {inventor.choice(BODIES)}", f"{inventor.word()} {name}"]
            longer += [f"{name} {inventor.common(short)}", f"{name} and {inventor.common(short)}"]
            longer.append(f"{inventor.choice(OPENERS)} {name}{inventor.choice(['ian', 'ional'])} Committee")
            named = [(name, name), *((own, own) for own in inventor.some(longer, 0.015))]
            named += [(own, name) for own in inventor.some([formal[name]] if name in formal else [], 0.1)]
            lines += [(str(document), mention, "ORG", entity) for mention, entity in named]
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type", "gold_entity"])
