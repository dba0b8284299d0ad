"""Readings: the values that a name puts in each slot, and what they imply about a person."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, lookup, pair_keys
from canon.corpus.encoding import Corpus
from canon.models.document.parse_kernel import MAY_STRAY, STRAY
from canon.models.document.parses import Names, Parses
from canon.models.document.parsing import parse_names
from canon.models.document.schema import CORE_ROLES, HIDDEN, Role, Schema
from canon.names import lexicon
from canon.names.tokens import is_initials

FEMALE, MALE = 0, 1
ADDRESSES = ("mr", "sir", "lord", "miss", "mrs", "lady", "rank")
SURE_OF_SEX = 20
UNJOINED = str.maketrans("", "", " -'")


@dataclass(frozen=True)
class Readings:
    """
    Attributes:
        starts: Name `i` has the readings from `starts[i]` up to `starts[i + 1]`, its best first.
        value: (readings, slots) a value's number, or -1. Values are numbered slot by slot.
        weight: Log odds against the name's best reading.
        strays: The tokens that are no part of the name.
        sex, address: What a person's titles and given name imply, or -1.
        slot, words, shown, initials: For each value: its slot, its folded words, its text, and whether it is initials.
        ordinary: Whether a value is a word that the corpus also has in lower case, and no known name.
    """

    schema: Schema
    starts: Ints
    value: Ints
    weight: Floats
    strays: Ints
    sex: Ints
    address: Ints
    slot: Ints
    words: list[str]
    shown: list[str]
    initials: Flags
    ordinary: Flags

    @cached_property
    def core(self) -> Ints:
        """(readings, core slots) the values that can name an entity. Initials count only if there is nothing else."""
        values = self.value[:, self.schema.where(*CORE_ROLES)]
        spelt = np.where(np.append(self.initials, True)[values], -1, values)
        return np.where((spelt >= 0).any(axis=1, keepdims=True), spelt, values)

    @cached_property
    def fullness(self) -> Ints:
        return (self.core >= 0).sum(axis=1)

    @cached_property
    def full_name(self) -> Ints:
        """For each reading, a number for its core values together."""
        number = np.zeros(len(self.value), np.int64)
        for column in self.core.T:
            number = pd.factorize(pair_keys(number, column + 1))[0]
        return number

    @cached_property
    def given(self) -> Ints:
        return self.value[:, self.schema.where(Role.GIVEN)].max(axis=1, initial=-1)

    @cached_property
    def surname(self) -> Ints:
        return self.value[:, self.schema.where(Role.FAMILY)].max(axis=1, initial=-1)

    @cached_property
    def bare(self) -> Flags:
        """Whether the reading is a surname and nothing else."""
        return (self.surname >= 0) & ((self.value >= 0).sum(axis=1) == 1)

    @cached_property
    def layout(self) -> Ints:
        return np.array([slot.layout for slot in self.schema.slots])[(self.value >= 0).argmax(axis=1)]

    def take(self, names: Ints) -> "Readings":
        """The readings of some of the names. Values keep their numbers."""
        starts, own = Ragged(self.starts, np.arange(len(self.value))).take(names)
        by_reading = "value", "weight", "strays", "sex", "address"
        return replace(self, starts=starts, **{name: getattr(self, name)[own] for name in by_reading})

    @property
    def best(self) -> Ints:
        return self.starts[:-1]

    @property
    def name(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


def _names(corpus: Corpus, schema: Schema, witnesses: Ints) -> tuple[Names, Floats]:
    slots = schema.slots
    form_of = first_by(corpus.form_word, len(corpus.words))
    layout_slots = np.zeros(slots[-1].layout + 1, np.int64)
    np.add.at(layout_slots, [slot.layout for slot in slots], 1 << np.arange(len(slots)))
    layouts = np.append(schema.type_layout[corpus.spelling_type], np.zeros(len(witnesses), np.int32))
    lengths = np.append(corpus.tokens.lengths, np.full(len(witnesses), 2))

    seeded = np.zeros((len(corpus.words), len(slots)))
    by_column: dict[int, list[int]] = {}
    for s, slot in enumerate(slots):
        by_column.setdefault(slot.column, []).append(s)
    by_column.pop(HIDDEN, None)
    seed_layouts, seed_lengths, seed_words, seed_allowed = [], [], [], []
    for row in range(len(corpus.seeds.rows)):
        cells = [(corpus.seed_words.at(row * len(corpus.seeds.columns) + c), own) for c, own in by_column.items()]
        for words, own in cells:
            seeded[words[:, None], own] = 1
        layout = min((slots[own[0]].layout for words, own in cells if len(words)), default=0)
        tokens = [(word, own) for words, own in cells if slots[own[0]].layout == layout for word in words]
        seed_layouts.append(layout)
        seed_lengths.append(len(tokens))
        seed_words += [word for word, _ in tokens]
        seed_allowed += [sum(1 << s for s in own) for _, own in tokens]
    forms = np.concatenate([corpus.tokens.values, form_of[witnesses.ravel()], form_of[seed_words]])
    names = Names(
        Ragged.from_lengths(np.append(lengths, seed_lengths).astype(np.int64), forms),
        np.append(layouts, seed_layouts).astype(np.int32),
        np.append(np.repeat(layout_slots[layouts], lengths), np.array(seed_allowed, np.int64)),
    )
    # The one word after Mr. or Senator is no given name, however common it is as one.
    titled = np.array([word in lexicon.surname_titles() for word in corpus.words], np.bool_)
    titled &= [word not in lexicon.name_frequencies() for word in corpus.words]
    last = corpus.tokens.starts[1:][corpus.tokens.lengths > 1] - 1
    last = last[titled[corpus.form_word[forms[last - 1]]]]
    given = sum(1 << int(s) for s in schema.where(Role.GIVEN))
    names.allowed[last] &= ~given
    # Nor is Earl one in the Earl of Arden.
    ranks, of = (
        np.array([w in some for w in corpus.words], np.bool_)[corpus.form_word[forms]]
        for some in (lexicon.titles(), {"of"})
    )
    names.allowed[np.flatnonzero(ranks[:-1] & of[1:])] &= ~given
    # Any word may matter in a thing's name, as CBS does in CBS News, and in a seed.
    personal = (names.allowed & sum(1 << int(s) for s in schema.where(Role.FAMILY))) != 0
    article = np.array([word == "the" for word in corpus.words], np.bool_)[corpus.form_word[forms]]
    names.allowed[(personal & (np.arange(len(forms)) < lengths.sum())) | article] |= MAY_STRAY
    opening = names.forms.starts[:-1][names.forms.lengths > 1]
    names.allowed[opening[article[opening] & personal[opening]]] = MAY_STRAY
    names.allowed[np.flatnonzero(corpus.epithets & personal[: len(corpus.tokens.values)])] = MAY_STRAY
    return names, seeded


def _phrases(corpus: Corpus, parses: Parses) -> tuple[Ints, Ints, Ints, list[str], list[str]]:
    """For each run of tokens in one slot: its reading, slot and phrase. Then each phrase's words and text."""
    owner, word, slot = parses.words.owners, parses.words.values, parses.slot
    opens = np.flatnonzero(np.append(True, (owner[1:] != owner[:-1]) | (slot[1:] != slot[:-1])))
    ends = np.append(opens[1:], len(word))
    opens, ends = opens[slot[opens] != STRAY], ends[slot[opens] != STRAY]
    phrase, long = word[opens], np.flatnonzero(ends - opens > 1)
    index: dict[tuple[int, ...], int] = {}
    spans = zip(opens[long].tolist(), ends[long].tolist(), strict=True)
    phrase[long] = [index.setdefault(tuple(word[a:b].tolist()), len(corpus.words) + len(index)) for a, b in spans]
    words, shown = ([*texts, *(" ".join(texts[w] for w in p) for p in index)] for texts in (corpus.words, corpus.shown))
    return owner[opens], slot[opens], phrase, words, shown


def _given_sex(word: str) -> int:
    female, male, _ = lexicon.name_frequencies().get(word, (0, 0, 0))
    return FEMALE if female > SURE_OF_SEX * male + 1 else MALE if male > SURE_OF_SEX * female + 1 else -1


def _title_sex(words: str) -> int:
    titles = words.split()
    return FEMALE if lexicon.FEMALE_TITLES.intersection(titles) else MALE if lexicon.MALE_TITLES & {*titles} else -1


def _address(words: str) -> int:
    for word in words.split():
        word = "rank" if word in lexicon.ranks() else lexicon.SAME_ADDRESS.get(word, word)
        if word in ADDRESSES:
            return ADDRESSES.index(word)
    return -1


def read_names(corpus: Corpus, schema: Schema, witnesses: Ints, common: Flags) -> Readings:
    """Read the corpus's spellings, then the `witnesses` (pairs of words), then the seeds."""
    names, seeded = _names(corpus, schema, witnesses)
    parses = parse_names(corpus, schema, names, common, seeded)
    reading, slot, phrase, phrase_words, phrase_shown = _phrases(corpus, parses)

    keys = [
        lexicon.SAME_SUFFIX.get(text, text) if text.isalnum() else text.translate(UNJOINED) for text in phrase_words
    ]
    same = pd.factorize(np.array(keys, object))[0]
    distinct, number = np.unique(pair_keys(slot, same[phrase]), return_inverse=True)
    value_phrase = phrase[first_by(number, len(distinct))].tolist()
    value_slot = (distinct >> 32).astype(np.int32)
    words, shown = [phrase_words[p] for p in value_phrase], [phrase_shown[p] for p in value_phrase]
    value = np.full((len(parses.name), len(schema.slots)), -1, np.int32)
    value[reading, slot] = number

    def implied(rule: Callable[[str], int], *roles: Role) -> Ints:
        slots = schema.where(*roles)
        by_value = np.full(len(words), -1, np.int8)
        own = np.flatnonzero(np.isin(value_slot, slots))
        by_value[own] = [rule(words[v]) for v in own.tolist()]
        return lookup(by_value, value[:, slots]).max(axis=1, initial=-1)

    titles = Role.SALUTATION, Role.OFFICE
    by_title, by_name, address = (
        implied(_title_sex, *titles),
        implied(_given_sex, Role.GIVEN),
        implied(_address, *titles),
    )
    # Mrs. John Dashwood bears her husband's given name.
    has_surname = (value[:, schema.where(Role.FAMILY)] >= 0).any(axis=1)
    wives = (address == ADDRESSES.index("mrs")) & (by_name == MALE) & has_surname
    value[np.ix_(wives, schema.where(Role.GIVEN, Role.MIDDLE))] = -1

    initials = np.zeros(len(words), np.bool_)
    personal = np.flatnonzero(np.isin(value_slot, schema.where(Role.GIVEN, Role.MIDDLE, Role.FAMILY)))
    initials[personal] = [is_initials(shown[v]) for v in personal.tolist()]
    ordinary = np.pad(common, (0, len(phrase_words) - len(common)))[value_phrase]
    ordinary[ordinary] = [words[v] not in lexicon.name_frequencies() for v in np.flatnonzero(ordinary).tolist()]
    return Readings(
        schema,
        starts=Ragged.from_lengths(np.bincount(parses.name), parses.name).starts,
        value=value,
        weight=parses.weight,
        strays=np.bincount(parses.words.owners[parses.slot == STRAY], minlength=len(value)),
        sex=np.where(by_title >= 0, by_title, by_name),
        address=address,
        slot=value_slot,
        words=words,
        shown=shown,
        initials=initials,
        ordinary=ordinary,
    )
