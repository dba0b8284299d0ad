"""The values that each name offers to the cells of its row."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, pair_keys
from canon.models.document.layouts import Layout, Plan
from canon.names.describing import LEANS
from canon.names.han import UNSPACED_CHARACTER
from canon.names.lexicon import word_facts
from canon.names.parsed import NAME_ROLES, TITLE_ROLES, Kind, Names, Role
from canon.names.words import flags, strings, writing_quality

# How much one mention of a value counts, beside a mention of a plain one-word value.
_INITIAL = 1e-6
_ACRONYM = 0.1
_NICKNAME = 1e-3
_SEVERAL_WORDS = {Role.FAMILY: 8.0, Role.WORD: 8.0, Role.MIDDLE: 3.0, Role.OFFICE: 3.0}
_LONGER_PLACE = 1.5  # in place of that, for a longer name of a place that is used only once
_SECOND_SURNAME = 0.05
_REPEATED = 3.0  # for an organisation's second word, and again for its third, if that name is used more than once
_LONGER = 1e-3  # for each letter; it breaks ties
HIDDEN_OFFER = 1e-9
"""The strength of an offer that its name does not show: the W. of W. Tobias Wren, as a middle initial."""

# A value in these roles may be a slip or a relative's, so this share of its row's full names must show it.
_LEAST_SHARE = {Role.SUFFIX: 0.08, Role.NUMBER: 0.4}
_SHORT_NAME = 0.05  # what a name that lacks a given name or a surname counts there

_THING_WORDS = (Role.WORD, Role.GENERIC, Role.QUALIFIER, Role.NUMBER)
_NOTHING = pa.scalar("", pa.large_string())


class Offers(NamedTuple):
    """An option is a value in a column. Name `i` makes the offers from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    option: Ints  # (offers,)
    other: Ints  # (offers,) for a lone word, the option that it is in its less likely column; otherwise -1
    strength: Floats  # (offers,)
    column: Ints  # (options,)
    value: Ints  # (options,) a place in the texts of the values
    yields: Flags  # (options,) whether it is a middle name, which never repeats the given name or the surname
    least_share: Floats  # (options,) of its row's summed `votes`, which its strength must reach
    votes: Floats  # (names,) what one mention counts towards a `least_share`: less if the name is not a full one


class _Phrases(NamedTuple):
    """Runs of tokens that fill one cell."""

    name: Ints
    column: Ints
    role: Ints
    text: pa.Array
    key: pa.Array
    words: Ints  # how many there are, without particles and initials


def _with_particles(names: Names) -> Ints:
    """Each token's role, where a particle takes that of the word that it belongs with, if there is one."""
    owner, role = names.tokens.owners, names.role
    particle = role == Role.PARTICLE
    places = np.arange(len(role))
    following = np.minimum.accumulate(np.where(particle, len(role) - 1, places)[::-1])[::-1]
    taken = np.where(owner[following] == owner, role[following], Role.PARTICLE).astype(np.int8)
    first = places == names.tokens.starts[owner]
    article, of = (flags(pc.equal(strings(names.words), word))[names.tokens.values] for word in ("the", "of"))
    taken[particle & article & first] = Role.PARTICLE
    taken[particle & first & np.isin(taken, (Role.SALUTATION, Role.OFFICE))] = Role.PARTICLE
    ends_title = particle & of & ~first & np.isin(np.roll(role, 1), (Role.SALUTATION, Role.OFFICE))  # Earl of
    taken[ends_title] = np.roll(role, 1)[ends_title]
    return taken


def _word_columns(names: Names, chosen: Flags, columns: tuple[int, ...], plan: Plan) -> Ints:
    """For each word, its column, where several columns share a thing's name, as city and team do.

    A word that mostly ends names goes to the last column, and the others go by how far into a name they are found.
    """
    tokens, size = names.tokens.keep(chosen), len(names.words)
    position = np.arange(len(tokens.values)) - tokens.starts[tokens.owners]
    length = tokens.lengths[tokens.owners]
    inner = np.bincount(tokens.values[position < length - 1], minlength=size)
    final = np.bincount(tokens.values[(position == length - 1) & (length > 1)], minlength=size)
    leading = np.bincount(tokens.values[(position == 0) & (length > 1)], minlength=size)
    # Angeles only follows Los, but Trail Blazers also stands without Portland.
    step = np.where(leading > 0, leading < inner, min(1, len(columns) - 2))
    column = np.array(columns)[np.where((inner > 0) & (inner >= final / 2), step, -1)]
    seeded = {w: c for c in columns if c < len(plan.seed_words) for cell in plan.seed_words[c] for w in cell}
    return np.array([seeded.get(word, own) for word, own in zip(names.words, column.tolist(), strict=True)], np.int32)


def _role_columns(kind: Kind, layout: Layout) -> Ints:
    column = np.full(len(Role), -1, np.int32)
    column[list(layout.by_role)] = list(layout.by_role.values())
    if kind == Kind.PER:
        column[Role.NUMBER] = column[Role.SUFFIX]
        column[Role.LONE] = max(column[Role.GIVEN], column[Role.FAMILY])
        if column[Role.NICKNAME] < 0 and column[Role.GIVEN] != column[Role.FAMILY]:
            column[Role.NICKNAME] = column[Role.GIVEN]
    elif layout.name_columns:
        column[list(_THING_WORDS)] = layout.name_columns[-1]
    return column


def _token_columns(names: Names, role: Ints, plan: Plan) -> Ints:
    kind = names.kind[names.tokens.owners]
    column = np.full(len(role), -1, np.int32)
    for own, layout in plan.layouts.items():
        mine = kind == own
        column[mine] = _role_columns(own, layout)[role[mine]]
        if len(layout.name_columns) > 1:
            chosen = mine & np.isin(role, _THING_WORDS)
            column[chosen] = _word_columns(names, chosen, layout.name_columns, plan)[names.tokens.values[chosen]]
        for describing in layout.describing:
            seeded = {word for cell in plan.seed_words[describing] for word in cell}
            is_seeded = flags(pc.is_in(strings(names.words), strings(seeded)))[names.tokens.values]
            column[mine & is_seeded & (names.role == Role.ASIDE)] = describing
    year = flags(pc.match_substring_regex(strings(names.words), "^[0-9]{4}$"))[names.tokens.values]
    # One number may tell namesakes apart. Several are a date, a time or a score.
    numbers = np.bincount(names.tokens.owners[names.role == Role.NUMBER], minlength=names.size)
    is_figure = (names.role == Role.NUMBER) & (numbers > 1)[names.tokens.owners]
    column[(year | is_figure) & (kind == Kind.PER)] = -1
    return column


def _joined(texts: pa.Array, places: Ints, starts: Ints) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(starts, texts.take(places)), _NOTHING)


def _phrases(names: Names, plan: Plan) -> _Phrases:
    role = _with_particles(names)
    is_letter = (pc.binary_length(strings(names.words)).to_numpy() == 1)[names.tokens.values]
    # Initials alone are one given name: T.J. Voss.
    spelt_out = np.isin(role, (Role.GIVEN, Role.MIDDLE)) & ~is_letter
    only_initials = np.bincount(names.tokens.owners[spelt_out], minlength=names.size) == 0
    role[(role == Role.MIDDLE) & only_initials[names.tokens.owners]] = Role.GIVEN
    column = _token_columns(names, role, plan)
    forms, words, owner = strings(names.forms), strings(names.words), names.tokens.owners
    han = flags(pc.match_substring_regex(forms, f"^{UNSPACED_CHARACTER}+$"))

    # A Chinese surname comes first again where one cell holds the whole name.
    short_han = (han & (pc.utf8_length(forms).to_numpy() <= 2))[names.form]
    goes_first = (role == Role.FAMILY) & short_han & np.roll(short_han, 1)
    cell = (owner.astype(np.int64) * len(plan.columns) + column) * 2 + (role == Role.NICKNAME)
    kept = np.flatnonzero(column >= 0)
    kept = kept[np.argsort(2 * cell[kept] + ~goes_first[kept], kind="stable")]
    starts = np.append(np.flatnonzero(np.diff(cell[kept], prepend=-1)), len(kept))
    last = kept[starts[1:] - 1]

    binds = han | flags(pc.match_substring_regex(forms, r"[-·]$|^\pL+['’]$"))
    spaced = pc.if_else(binds, forms, pc.binary_join_element_wise(forms, _NOTHING, pa.scalar(" ", pa.large_string())))
    text = pc.utf8_rtrim(_joined(spaced, names.form[kept], starts), " -·")
    key = _joined(words, names.tokens.values[kept], starts)
    # Herr and Mr. have one key, but are two values, so that a row shows a title as its own mentions write it.
    is_title = np.isin(role[last], TITLE_ROLES)
    written = pc.replace_substring(pc.utf8_lower(text.filter(is_title)), ".", "")
    key = pc.replace_with_mask(key, is_title, written)
    count = np.diff(np.append(0, np.cumsum((~is_letter & (names.role != Role.PARTICLE))[kept]))[starts])
    text = pc.replace_with_mask(text, count == 0, pc.replace_substring(text.filter(count == 0), ". ", "."))
    is_thing = np.isin(role[last], _THING_WORDS) & (names.kind[owner[last]] != Kind.PER)
    own_role = np.where(is_thing, Role.WORD, role[last])
    return _Phrases(owner[last], column[last], own_role, text, key, count)


def _acronyms(phrases: _Phrases) -> tuple[Flags, Flags]:
    """The phrases that are an acronym, and those that add words to such a one, as NATO Council does."""
    short = (phrases.role == Role.WORD) & (phrases.words == 1) & (pc.utf8_length(phrases.key).to_numpy() <= 5)
    is_acronym = short & flags(pc.utf8_is_upper(phrases.text))
    longer = np.flatnonzero((phrases.role == Role.WORD) & (phrases.words > 1) & is_acronym.any())
    longer = longer[~flags(pc.utf8_is_upper(phrases.text.take(longer)))]
    words = pc.utf8_split_whitespace(phrases.text.take(longer))
    holders = pc.list_parent_indices(words).filter(pc.is_in(words.flatten(), phrases.text.filter(is_acronym)))
    return is_acronym, np.bincount(longer[holders.to_numpy()], minlength=len(short)) > 0


def _strengths(phrases: _Phrases, kind: Ints, uses: Ints) -> Floats:
    """`kind` is that of each phrase's name, and `uses` counts the mentions of its value."""
    bonus = np.ones(len(Role))
    bonus[list(_SEVERAL_WORDS)] = list(_SEVERAL_WORDS.values())
    strength = np.where(phrases.words > 1, bonus[phrases.role], 1)
    strength[(phrases.role == Role.WORD) & (kind == Kind.LOC) & (phrases.words > 1) & (uses <= 1)] = _LONGER_PLACE
    repeated = (phrases.role == Role.WORD) & (kind != Kind.LOC) & (uses > 1)
    strength[repeated] *= _REPEATED ** np.clip(phrases.words[repeated] - 1, 0, 2)
    strength[(phrases.words == 0) & np.isin(phrases.role, NAME_ROLES)] *= _INITIAL
    strength[phrases.role == Role.NICKNAME] *= _NICKNAME
    # An acronym is a whole name: its expansion is fuller, but a name that adds to it is not.
    is_acronym, extends_acronym = _acronyms(phrases)
    strength[is_acronym | extends_acronym] = _ACRONYM
    return strength * (1 + _LONGER * pc.utf8_length(phrases.key).to_numpy())


def _second_surnames(phrases: _Phrases, value: Ints) -> Ints:
    """The given names that are likelier surnames, and are middle names elsewhere, as in Ada Halloran Voss."""
    is_middle = np.bincount(value, (phrases.role == Role.MIDDLE) & (phrases.words > 0)) > 0
    chosen = np.flatnonzero((phrases.role == Role.GIVEN) & is_middle[value])
    facts = word_facts(phrases.key.take(chosen))
    return chosen[facts.given <= facts.family]


def _parts_of_surnames(names: Names) -> Flags:
    """For each name, whether its lone word is part of a longer surname, such as de Voss, and nobody's given name."""
    word, owner, size = names.tokens.values, names.tokens.owners, len(names.words)
    is_long = np.bincount(owner[np.isin(names.role, (Role.FAMILY, Role.PARTICLE))], minlength=names.size) > 1
    is_part = np.bincount(word[(names.role == Role.FAMILY) & is_long[owner]], minlength=size) > 0
    is_part[word[names.role == Role.GIVEN]] = False
    return np.bincount(owner[(names.role == Role.LONE) & is_part[word]], minlength=names.size) > 0


def _votes(names: Names) -> Floats:
    given, family = (
        np.bincount(names.tokens.owners[names.role == role], minlength=names.size) > 0
        for role in (Role.GIVEN, Role.FAMILY)
    )
    return np.where(given & family, np.float32(1), np.float32(_SHORT_NAME))


def _values(phrases: _Phrases, mentions: Ints) -> tuple[Ints, list[str]]:
    """Each phrase's value, and each value's best spelling: case, accents and hyphens count before frequency."""
    keys, texts = phrases.key.dictionary_encode(), phrases.text.dictionary_encode()
    value, text, distinct = keys.indices.to_numpy(), texts.indices.to_numpy(), texts.dictionary
    tidy = ~flags(pc.match_substring_regex(distinct, r"\pL[01]\pL|\x{ad}"))
    hyphenated = flags(pc.match_substring(distinct, "-"))
    uses = np.bincount(text, mentions[phrases.name], len(distinct))
    quality = 8 * tidy + 2 * writing_quality(distinct) + hyphenated + uses / (uses.sum() + 1)
    best = text[best_by(value, quality[text], len(keys.dictionary))]
    return value, distinct.take(best).to_pylist()


def make_offers(names: Names, mentions: Ints, leaning: Floats, plan: Plan) -> tuple[Offers, list[str]]:
    """What each name offers, and the texts of the values.

    Args:
        names: The names.
        mentions: How often each is used, which decides among the spellings of a value.
        leaning: For each name, the log odds that its lone word, if it has one, is a surname.
        plan: The columns.
    """
    phrases = _phrases(names, plan)
    value, texts = _values(phrases, mentions)
    name, column, votes = phrases.name, phrases.column.copy(), _votes(names)
    strength = _strengths(phrases, names.kind[name], np.bincount(value, mentions[name])[value])
    strength[_second_surnames(phrases, value)] *= _SECOND_SURNAME
    strength[phrases.role == Role.NUMBER] *= votes[name[phrases.role == Role.NUMBER]]
    by_role = plan.layouts[Kind.PER].by_role if Kind.PER in plan.layouts else {}
    given, middle, family = (by_role.get(role, -1) for role in (Role.GIVEN, Role.MIDDLE, Role.FAMILY))

    other = np.full(len(column), -1, np.int32)
    if given != family:
        lone = phrases.role == Role.LONE
        is_surname = leaning[name[lone]] >= 0
        column[lone], other[lone] = np.where(is_surname, family, given), np.where(is_surname, given, family)
        partial = lone & _parts_of_surnames(names)[name] & (leaning[name] > -LEANS)
        column[partial] = other[partial] = family
        # Miss Taylor stays a surname in the row of Mrs. Weston.
        titled = np.bincount(names.tokens.owners[np.isin(names.role, TITLE_ROLES)], minlength=names.size) > 0
        other[lone & titled[name] & (leaning[name] > LEANS)] = -1
    kept = np.arange(len(column))[column >= 0]

    # The initial of W. Tobias Wren is his middle name, if his row calls him Tobias.
    initial = (phrases.role == Role.GIVEN) & (phrases.words == 0) & (middle not in (-1, given))
    hidden = np.flatnonzero(initial & np.isin(name, name[(phrases.role == Role.MIDDLE) & (phrases.words > 0)]))
    name, value = (np.append(array[kept], array[hidden]) for array in (name, value))
    column, other, strength = (
        np.append(array[kept], np.full(len(hidden), filler))
        for array, filler in ((column, middle), (other, -1), (strength, HIDDEN_OFFER))
    )

    has_other = other >= 0
    codes, options = pd.factorize(np.append(pair_keys(column, value), pair_keys(other, value)[has_other]))
    other[has_other] = codes[len(column) :]
    least_share = np.zeros(len(options), np.float32)
    for role, share in _LEAST_SHARE.items():
        least_share[codes[: len(kept)][(phrases.role[kept] == role) & (phrases.words[kept] <= 1)]] = share
    by_name = Ragged.from_pairs(name, np.arange(len(name)), names.size)
    option_column = (options >> 32).astype(np.int32)
    offers = Offers(
        by_name.starts,
        codes[by_name.values].astype(np.int32),
        other[by_name.values].astype(np.int32),
        strength[by_name.values].astype(np.float32),
        option_column,
        (options & 0xFFFFFFFF).astype(np.int32),
        (option_column == middle) & (middle != given),
        least_share,
        votes,
    )
    return offers, texts
