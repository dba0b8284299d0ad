"""From tokens with traits to parsed names: running the grammars, and keying each word for its role."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.names import conventions
from canon.names.describing import ORDINAL, ROMAN
from canon.names.parsed import NAME_ROLES, Kind, Names, Role, Word
from canon.names.people import read_person
from canon.names.splitting import POSSESSIVE, Split
from canon.names.things import read_thing
from canon.names.traits import Part, bits, has, unpack
from canon.names.words import flags, key_of, mapped, strings

_READ_IN_THINGS = bits(
    "comma opening closing quote slash upper dotted letter letters capitals number ordinal roman aside_marker link "
    "conjunction qualifier legal organisation_head place_head place"
)
_NOT_READ_IN_PEOPLE = bits("qualifier legal organisation_head place_head")
_SHARED_KEYS = {
    Role.SALUTATION: (*conventions.SALUTATIONS, "salutation.initials"),
    Role.OFFICE: (*conventions.OFFICES, "title.modifiers"),
    Role.SUFFIX: ("person.generations",),
    Role.PARTICLE: ("person.particles", "words.links"),
    Role.LEGAL: ("organisation.legal_forms",),
    **dict.fromkeys((Role.WORD, Role.GENERIC, Role.QUALIFIER), ("words.abbreviations",)),
}
_SEX_BY_ENDING, _SEX_BY_RANK = 0.9, -0.8


def _relevant(tokens: Ragged, traits: Ints, kind: Ints) -> Ints:
    """Each token's traits less those that its name's grammar will not read, so that more names look alike."""
    owner = tokens.owners

    def in_names_with(trait: str) -> Flags:
        return (np.bincount(owner[has(traits, trait)], minlength=tokens.size) > 0)[owner]

    of_people = np.full(len(traits), ~_NOT_READ_IN_PEOPLE)
    of_people[~in_names_with("leading_surname capitals")] &= ~bits("syllabic")
    of_people[~has(traits, "salutation office leading_surname particle")] &= ~bits("common_given")
    iberian = np.bincount(owner[has(traits, "iberian")], minlength=tokens.size)
    of_people[(iberian + tokens.lengths < 4)[owner]] &= ~bits("iberian")
    of_people[has(traits, "given")] &= ~bits("place")
    of_things = np.full(len(traits), _READ_IN_THINGS)
    of_things[has(traits, "legal aside_marker")] |= bits("known syllabic ordinary")
    of_things[~in_names_with("opening")] &= ~bits("place")
    return traits & np.where((kind == Kind.PER)[owner], of_people, of_things)


def _patterns(tokens: Ragged, traits: Ints, kind: Ints) -> tuple[Ints, Ints]:
    """Number the names by their kind and their sequence of traits, and give one example of each number."""
    position = np.arange(len(traits)) - tokens.starts[tokens.owners]
    hashes = pd.util.hash_array(pd.util.hash_array(traits) + (position + 1).astype(np.uint64))
    running = np.append(np.uint64(0), np.cumsum(hashes))
    pattern, distinct = pd.factorize(np.diff(running[tokens.starts]) + kind.astype(np.uint64))
    example = np.empty(len(distinct), np.int64)
    example[pattern] = np.arange(tokens.size)
    return pattern, example


@lru_cache(maxsize=20_000)
def _parse_pattern(traits: tuple[int, ...], kind: Kind, surname_first: bool) -> list[Part]:
    tokens = list(map(unpack, traits))
    return read_person(tokens, surname_first) if kind == Kind.PER else read_thing(tokens, kind)


def _run_grammars(tokens: Ragged, traits: Ints, kind: Ints, surname_first: bool) -> tuple[Ragged, Ints, Flags]:
    """For each name, the forms of its parts in order; and for each part, its role and whether it is initials."""
    traits = _relevant(tokens, traits, kind)
    pattern, example = _patterns(tokens, traits, kind)
    parses = []
    for start, end, own in zip(*(a[example].tolist() for a in (tokens.starts, tokens.starts[1:], kind)), strict=True):
        parses.append(_parse_pattern(tuple(traits[start:end].tolist()), own, surname_first))
    place, role, initials = np.array([part for parts in parses for part in parts], np.int32).reshape(-1, 3).T
    parts = Ragged.from_lengths([len(parts) for parts in parses], np.arange(len(place))).take(pattern)
    forms = tokens.values[tokens.starts[parts.owners] + place[parts.values]]
    return Ragged(parts.starts, forms), role[parts.values].astype(np.int8), initials[parts.values] > 0


def _keyed(form: str, key: str, role: Role, initials: bool) -> list[Word]:
    """The words that a token gives in its role."""
    if initials:
        letters = [letter.upper() for letter in form if letter.isalpha()]
        return [Word(f"{c}.", key_of(c)[:1], Role.MIDDLE if i else role) for i, c in enumerate(letters)]
    if role in NAME_ROLES:
        return [Word(POSSESSIVE.sub("", form), key[:1] if len(form.rstrip(".-")) == 1 else key, role)]
    if role in (Role.NUMBER, Role.SUFFIX):
        key = ROMAN.get(key) or re.sub(ORDINAL, r"\1", key).lstrip("0") or "0"
    return [Word(form, conventions.shared_keys(*_SHARED_KEYS.get(role, ())).get(key, key), role)]


def _needs_keying(split: Split, traits: Ints) -> Flags:
    """For each form, whether `_keyed` may change it."""
    shared = conventions.shared_keys(*(name for names in _SHARED_KEYS.values() for name in names))
    listed = flags(pc.is_in(split.keys, strings(shared)))
    padded = has(traits, "number") & flags(pc.starts_with(split.keys, "0"))
    possessive = flags(pc.match_substring_regex(split.forms, "['’ʼ][sS]?$"))
    return listed | padded | possessive | has(traits, "ordinal roman letter")


def _sexes(parts: Ragged, role: Ints, keys: pa.Array, traits: Ints, as_given: Floats) -> Floats:
    """A title says most, then a patronymic or the ending of a surname, then the first given name, then a rank."""
    owner, form = parts.owners, parts.values

    def mean(chosen: Flags, by_form: Floats) -> tuple[Floats, Flags]:
        chosen = chosen & (by_form != 0)[form]
        count = np.bincount(owner[chosen], minlength=parts.size)
        return np.bincount(owner[chosen], by_form[form[chosen]], parts.size) / np.maximum(count, 1), count > 0

    given = (role == Role.GIVEN) | ((role == Role.LONE) & (has(traits, "given") & has(traits, "surely"))[form])
    given[1:] &= ~given[:-1] | (owner[1:] != owner[:-1])
    # The lists say little about the syllables of Chinese and Korean names.
    eastern = np.bincount(owner[has(traits, "leading_surname")[form]], minlength=parts.size) > 0
    sex, _ = mean(given & ~(eastern[owner] & (has(traits, "syllabic") & ~has(traits, "common_given"))[form]), as_given)
    female, male = (
        flags(pc.match_substring_regex(keys, f"^(?:{conventions.pattern(s)})$")) for s in ("female", "male")
    )
    by_ending, _ = mean(role == Role.MIDDLE, _SEX_BY_ENDING * (1.0 * female - male))
    by_surname, _ = mean(role == Role.FAMILY, _SEX_BY_ENDING / 2 * female)
    sex = np.where(by_ending != 0, by_ending, np.where(sex != 0, sex, by_surname))
    titles = (role == Role.SALUTATION) | (role == Role.OFFICE)
    ranks = flags(pc.is_in(keys, strings(conventions.mostly_male_offices())))
    sex = np.where(sex != 0, sex, mean(role == Role.OFFICE, _SEX_BY_RANK * ranks)[0])
    by_title, titled = mean(titles, mapped(keys, conventions.title_sexes(), np.float32))
    return np.where(titled, by_title, sex).astype(np.float32)


def assemble(
    split: Split, traits: Ints, token_traits: Ints, sex: Floats, kind: Ints, place: Ints, surname_first: bool
) -> Names:
    """Parse names. `traits` and `sex` have an item for each form, and `kind` and `place` one for each name."""
    parts, role, initials = _run_grammars(split.tokens, token_traits, kind, surname_first)
    sexes = _sexes(parts, role, split.keys, traits, sex)

    # Key each distinct special token in Python, and put its words after the forms that stay as they are.
    special = np.flatnonzero(initials | _needs_keying(split, traits)[parts.values])
    case, cases = pd.factorize(
        (parts.values[special].astype(np.int64) * len(Role) + role[special]) * 2 + initials[special]
    )
    form, case_role = np.divmod(cases // 2, len(Role))
    texts = (array.take(form).to_pylist() for array in (split.forms, split.keys))
    keyed = list(map(_keyed, *texts, map(Role, case_role.tolist()), (cases % 2 > 0).tolist()))
    added = [word for words in keyed for word in words]
    by_case = Ragged.from_lengths([len(words) for words in keyed], np.arange(len(added))).take(case)
    lengths = np.ones(len(role), np.int64)
    lengths[special] = by_case.lengths
    expanded = Ragged.from_lengths(lengths, np.repeat(parts.values, lengths))
    changed, role = expanded.places(special), np.repeat(role, lengths)
    expanded.values[changed] = len(split.forms) + by_case.values
    role[changed] = np.array([word.role for word in added], np.int8)[by_case.values]

    used = np.bincount(expanded.values, minlength=len(split.forms) + len(added)) > 0
    token_form = (np.cumsum(used) - 1).astype(np.int32)[expanded.values]
    forms = pa.concat_arrays([split.forms, strings(word.form for word in added)]).filter(used)
    words = pa.concat_arrays([split.keys, strings(word.key for word in added)]).filter(used).dictionary_encode()
    tokens = Ragged(expanded.starts[parts.starts], words.indices.to_numpy()[token_form])
    return Names(kind, sexes, place, tokens, role, token_form, words.dictionary.to_pylist(), forms.to_pylist())
