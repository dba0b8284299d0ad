"""Working out what the user's columns are for.

A name is read into slots. The slots of one kind of entity form its layout, and each slot feeds one column or is
hidden: the model tells Jr. from III whether or not the table has a column for them.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from canon.arrays import Floats, Ints, Ragged
from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.names import lexicon
from canon.names.tokens import is_han, is_initials

HIDDEN = -1
FEWEST_TEAMS = 0.02
"""The share of the mentions that must look like teams for the corpus to be taken to name any."""
_COMMONEST = frozenset("王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何高林罗羅")
"""Chinese surnames that are seldom given names."""


class Role(IntEnum):
    """In the order of a person's name."""

    OFFICE = 0  # Sen., President: may change over time
    SALUTATION = 1
    GIVEN = 2
    ALIAS = 3  # a nickname quoted inside a name
    MIDDLE = 4
    FAMILY = 5
    SUFFIX = 6
    TAG = 7  # any other column of people, known only by its seeds' words
    NAME = 8  # a part that identifies a thing
    LEGAL = 9


PERSON_ROLES = tuple(Role)[: Role.TAG]
CORE_ROLES = (Role.GIVEN, Role.FAMILY, Role.NAME)
"""The parts by which an entity can be named on their own."""


class Slot(NamedTuple):
    layout: int
    role: Role
    column: int


@dataclass(frozen=True)
class Schema:
    slots: tuple[Slot, ...]  # each layout's slots stand together, in the order of a name
    type_layout: Ints  # (types,) layout 0 fills the table
    linked_layout: int  # the layout of the linked columns, or -1

    def where(self, *roles: Role) -> Ints:
        return np.array([s for s, slot in enumerate(self.slots) if slot.role in roles], np.int64)

    def columns_of(self, layout: int) -> list[int]:
        return sorted({slot.column for slot in self.slots if slot.layout == layout} - {HIDDEN})


class _Column(NamedTuple):
    """What a column's heading and seed words say about it."""

    index_: int
    hint: str
    words: list[str]
    types: Floats  # (types,) spellings that hold one of its words
    place: float  # where its words stand in longer names, from 0 to 1; NaN if they never do
    whole_names: bool
    initials: bool

    def mostly(self, known: frozenset[str]) -> bool:
        return 2 * sum(word in known for word in self.words) > len(self.words)


def _usual_place(words: list[str]) -> float:
    """Where words that no mention shows would stand, if they are known as given names or as surnames."""
    known = lexicon.name_frequencies()
    places: list[float] = [known[w].surname * 4 > known[w].female + known[w].male for w in words if w in known]
    places += [(0.75 + 0.25 * (w in _COMMONEST)) * (w in lexicon.chinese_surnames()) for w in words if is_han(w)]
    return float(np.mean(places)) if places else np.nan


def _describe(corpus: Corpus) -> list[_Column]:
    width = len(corpus.seeds.columns)
    token_word, owner = corpus.form_word[corpus.tokens.values], corpus.tokens.owners
    titles = lexicon.titles()
    names = corpus.tokens.keep(np.array([word not in titles for word in corpus.words], np.bool_)[token_word])
    name_word, name_owner = corpus.form_word[names.values], names.owners
    length = names.lengths[name_owner]
    place = (np.arange(len(name_word)) - names.starts[name_owner]) / np.maximum(length - 1, 1)
    columns = []
    for c, heading in enumerate(corpus.seeds.columns):
        cells = corpus.seed_words.take(np.arange(c, corpus.seed_words.size, width))
        seeded = np.bincount(cells.values, minlength=len(corpus.words)) > 0
        types = np.bincount(corpus.spelling_type[owner[seeded[token_word]]], minlength=len(corpus.types))
        places = place[seeded[name_word] & (length > 1)]
        words = cells.values.tolist()
        columns.append(
            _Column(
                c,
                lexicon.column_hint(heading),
                [corpus.words[w] for w in words],
                types.astype(np.float64),
                float(places.mean()) if len(places) else _usual_place([corpus.words[w] for w in words]),
                2 * (cells.lengths > 1).sum() > (cells.lengths > 0).sum(),
                2 * sum(is_initials(corpus.shown[w]) for w in words) > len(words),
            )
        )
    return columns


def _in_order(columns: list[_Column]) -> list[_Column]:
    """Sort the columns that the corpus places. The others keep their places in the table."""
    placed = iter(sorted((c for c in columns if not np.isnan(c.place)), key=lambda c: c.place))
    return [c if np.isnan(c.place) else next(placed) for c in columns]


def _is_title(column: _Column) -> bool:
    return column.hint not in ("given", "family", "middle") and column.mostly(lexicon.titles())


def _person_slots(layout: int, columns: list[_Column]) -> list[Slot]:
    by_role: dict[Role, int] = {}

    def claim(role: Role, fitting: list[_Column]) -> None:
        if role not in by_role and (free := [c for c in fitting if c.index_ not in by_role.values()]):
            by_role[role] = free[0].index_

    for role in Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.SUFFIX:
        claim(role, [c for c in columns if c.hint == role.name.lower()])
    claim(Role.SUFFIX, [c for c in columns if c.mostly(lexicon.generations())])
    claim(Role.SALUTATION, [c for c in columns if c.mostly(lexicon.salutations())])
    claim(Role.OFFICE, [c for c in columns if c.hint == "office"])
    claim(Role.SALUTATION, [c for c in columns if c.hint == "salutation"])
    claim(Role.OFFICE, [c for c in columns if _is_title(c)])
    rest = _in_order([c for c in columns if c.index_ not in by_role.values()])
    named = [c for c in rest if (c.types.any() or not np.isnan(c.place)) and not c.initials]
    named = named or [c for c in rest if not c.initials]
    if named and {Role.GIVEN, Role.FAMILY}.isdisjoint(by_role):
        whole = [c for c in named if c.whole_names or (len(named) == 1 and not c.words)]
        by_role |= dict.fromkeys((Role.GIVEN, Role.MIDDLE, Role.FAMILY), whole[0].index_) if whole else {}
    if len(named) == 1 and named[0].place < 0.5:
        claim(Role.GIVEN, named)
    claim(Role.FAMILY, named[::-1])
    claim(Role.GIVEN, named)
    claim(Role.MIDDLE, [c for c in rest if c.initials or (c.types.any() and 0 < c.place < 1)])
    titled = [by_role[role] for role in (Role.SALUTATION, Role.OFFICE) if role in by_role]
    if titled and next(c for c in columns if c.index_ == titled[0]).hint != "office":
        by_role = dict.fromkeys((Role.SALUTATION, Role.OFFICE), titled[0]) | by_role
    tags = [Slot(layout, Role.TAG, c.index_) for c in columns if c.index_ not in by_role.values()]
    return [Slot(layout, role, by_role.get(role, HIDDEN)) for role in PERSON_ROLES] + tags


def _thing_slots(layout: int, columns: list[_Column]) -> list[Slot]:
    legal = next((c.index_ for c in columns if c.hint == "legal" or c.mostly(lexicon.legal_forms())), HIDDEN)
    names = [c.index_ for c in _in_order(columns) if c.index_ != legal] or [HIDDEN]
    return [*(Slot(layout, Role.NAME, column) for column in names), Slot(layout, Role.LEGAL, legal)]


def _are_people(columns: list[_Column], main_type: str) -> bool:
    if main_type:
        return main_type == "PER"
    if any(c.hint == "legal" or c.mostly(lexicon.legal_forms()) for c in columns):
        return False
    given = frozenset(name for name, count in lexicon.name_frequencies().items() if count.female or count.male)
    lists = given, lexicon.titles(), lexicon.chinese_surnames()
    if any(c.hint in ("given", "family") or any(map(c.mostly, lists)) for c in columns):
        return True
    return (
        any(c.whole_names and not (given | lexicon.chinese_surnames()).isdisjoint(c.words) for c in columns)
        and sum(not _is_title(c) for c in columns) == 1
    )


def _main_type(corpus: Corpus, columns: list[_Column]) -> int:
    """The type of the mentions that the table's rows are about, or -1 if there are none."""
    evidenced = [int(c.types.argmax()) for c in columns if c.types.any() and not _is_title(c)]
    hints = {c.hint for c in columns}
    wanted = "PER" if hints & {"given", "family"} else "ORG" if "legal" in hints else None
    if "PER" in corpus.types and (wanted == "PER" or corpus.types.index("PER") in evidenced):
        return corpus.types.index("PER")
    if evidenced:
        return evidenced[0]
    if wanted:
        return next((corpus.types.index(name) for name in (wanted, "") if name in corpus.types), -1)
    return int(np.bincount(corpus.spelling_type).argmax())


def refuse_untyped_teams(corpus: Corpus) -> None:
    """With no types, a table of players would read the teams' names as people's."""
    hints = [lexicon.column_hint(column) for column in corpus.seeds.columns]
    if corpus.types != [""] or "team" not in hints or {"given", "family"}.isdisjoint(hints):
        return
    team, cells = hints.index("team"), corpus.seed_words
    tokens = Ragged(corpus.tokens.starts, corpus.form_word[corpus.tokens.values])
    seeded = np.isin(tokens.values, cells.take(np.arange(team, cells.size, len(hints))).values)
    theirs = np.isin(tokens.values, cells.values[np.isin(np.take(hints, cells.owners % len(hints)), ["team", "city"])])
    named = (np.bincount(tokens.owners, seeded, tokens.size) > 0) & (
        np.bincount(tokens.owners, ~theirs, tokens.size) == 0
    )
    after_article = pc.match_substring_regex(corpus.left, r"\b[Tt]he\s*$").to_numpy(zero_copy_only=False)
    if (teams := named[corpus.spelling] | after_article).mean() > FEWEST_TEAMS:
        example = corpus.spellings[np.bincount(corpus.spelling, teams).argmax()]
        raise InputError(
            f"Some mentions, such as “{example}”, seem to name teams, but none has a type, so they would be read as "
            "people. Give the mentions a type column (PER or ORG), or remove the seeds' column "
            f"“{corpus.seeds.columns[team]}”."
        )


def infer_schema(corpus: Corpus) -> Schema:
    columns = _describe(corpus)
    main = _main_type(corpus, columns)
    others = [t for t, name in enumerate(corpus.types) if t != main and name]
    linked = [
        c
        for c in columns
        if not _is_title(c) and (c.types.argmax() in others if c.types.any() else c.hint in ("team", "city"))
    ]
    linked_type = -1
    if others and linked:
        linked_type = max(others, key=lambda t: (sum(c.types[t] for c in linked), corpus.types[t] == "ORG"))
        own = [c for c in columns if all(c is not other for other in linked)]
    else:
        own = columns

    people = _are_people(own, corpus.types[main] if main >= 0 else "")
    slots = _person_slots(0, own) if people else _thing_slots(0, own)
    type_layout = np.zeros(len(corpus.types), np.int32)
    spare: dict[str, int] = {}  # types with no columns share three layouts, so that any number of them fits
    for t in others:
        kind = "linked" if t == linked_type else corpus.types[t] if corpus.types[t] in ("PER", "ORG") else "other"
        if kind not in spare:
            spare[kind] = layout = len(spare) + 1
            slots += _person_slots(layout, []) if kind == "PER" else _thing_slots(layout, linked * (kind == "linked"))
        type_layout[t] = spare[kind]
    return Schema(tuple(slots), type_layout, spare.get("linked", -1))
