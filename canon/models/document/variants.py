"""Which values may stand for which: nicknames, short forms, acronyms and typos."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import permutations

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from canon.arrays import Flags, Ints, Ragged, best_by, pair_keys, sum_by_pair
from canon.models.document.readings import UNJOINED, Readings
from canon.models.document.schema import Role
from canon.names import lexicon

SHORTEST_MISTYPED = 3
LONGEST_MISTYPED = 32
LONGEST_TOLD_BY_VOWEL = 5
MOST_ALIKE = 6
OUTNUMBERED = 4
MOST_COMPARED = 60
FEWEST_ALIAS_DOCUMENTS = 3
_BREAKS = re.compile(r"[ -]")
_KEPT_IN_ACRONYMS = {"and": "&", "of": "of"}
_BODIES = frozenset(["department", "ministry", "committee", "commission"])
"""The Department of Justice is the Justice Department, but the University of Miami is not Miami University."""
_SMALL_WORDS = frozenset(["of", "the", "and", "for", "de", "du", "der"])


class Kind(IntEnum):
    NICKNAME = 0
    PART = 1  # Varenne for de Varenne, Steph for Stephen, Brian for Bryan
    SHORT = 2  # of a thing: Herons for Port Ansel Herons, an acronym or a clipped form
    TYPO = 3
    TITLE = 4  # Madam Speaker for Speaker Voss
    MIDDLE = 5  # Elena Soler for Elena Soler Vidal


Variant = tuple[int, int, Kind]
"""A value, a value that may stand for it, and how."""


def _typos(readings: Readings, values: Ints) -> Iterator[Variant]:
    """Two words one edit apart share a word with one letter less, which a sum of letter hashes finds."""
    words, known = readings.words, lexicon.name_frequencies()
    values = values[[SHORTEST_MISTYPED <= len(words[v]) <= LONGEST_MISTYPED for v in values.tolist()]]
    if len(values) < 2:
        return
    texts = np.array([words[v] for v in values.tolist()])
    letters = texts.view(np.uint32).reshape(len(texts), -1).astype(np.uint64)
    factors = np.random.default_rng(0).integers(1 << 63, size=letters.shape[1] + 2, dtype=np.uint64)
    in_place, shifted = np.cumsum(letters * factors[2:], axis=1), np.cumsum(letters * factors[1:-1], axis=1)
    without = in_place - letters * factors[2:] + shifted[:, -1:] - shifted
    owner, place = np.nonzero(letters)
    keys = np.append(without[owner, place], in_place[:, -1])
    owner = np.append(owner, np.arange(len(texts)))
    keys += readings.slot[values[owner]].astype(np.uint64) * factors[0]
    order = np.argsort(keys)
    keys, owner = keys[order], owner[order]
    meetings = [(np.flatnonzero(keys[gap:] == keys[:-gap]), gap) for gap in range(1, MOST_ALIKE)]
    one, other = (np.concatenate([owner[at + gap * side] for at, gap in meetings]) for side in (0, 1))
    one, other, _ = sum_by_pair(np.minimum(one, other), np.maximum(one, other))
    distance = cpdist(texts[one].tolist(), texts[other].tolist(), scorer=OSA.distance)
    near = (distance == 1) | ((distance == 2) & (np.char.str_len(texts[one]) >= 9))
    families = _families(readings)
    for a, b in zip(values[one[near]].tolist(), values[other[near]].tolist(), strict=True):
        alike = all(c.isalpha() or c in " '-" for c in words[a] + words[b]) and words[a][0] < "\u2e80"
        alike &= len(words[a]) + len(words[b]) > 2 * SHORTEST_MISTYPED
        alike &= not any(families[v] and words[v] == f"{words[w]}s" for v, w in ((a, b), (b, a)))
        if alike and (words[a] in known or words[b] in known) and _sound_alike(words[a], words[b]):
            yield from ((a, b, Kind.PART), (b, a, Kind.PART))
        elif alike and not (words[a] in known and words[b] in known):
            yield from ((a, b, Kind.TYPO), (b, a, Kind.TYPO))


def _families(readings: Readings) -> Flags:
    """The surnames that may name a family, as in the Kells: they follow a word left out, and never a given name."""
    surname, size = readings.surname + 1, len(readings.slot) + 1
    return (
        (np.bincount(surname, readings.strays, size) > 0) & (np.bincount(surname, readings.fullness > 1, size) == 0)
    )[1:]


def _sound_alike(one: str, other: str) -> bool:
    """Two real names may be one only if they sound alike: Bryan and Brian, but not Mark and Mary, or Tim and Tom."""
    consonants = {word[0] + re.sub(r"[aeiouyhw]|(.)(?=\1)", "", word[1:]) for word in (one, other)}
    first_vowels = {re.sub("[^aeiou]", "", word.replace("y", "i"))[:1] for word in (one, other)}
    return len(consonants) == 1 and (len(first_vowels) == 1 or len(one) > LONGEST_TOLD_BY_VOWEL)


def _parts(readings: Readings, values: Ints, index: dict[tuple[int, str], int], kind: Kind) -> Iterator[Variant]:
    for v in values.tolist():
        if readings.words[v].isalnum() or len(words := _BREAKS.split(readings.words[v])) < 2:
            continue
        heads, tails = ({" ".join(words[:i] if head else words[i:]) for i in range(1, len(words))} for head in (1, 0))
        # One end only, or a stray Ault-Brandt would make Ault and Brandt one person.
        shorter = heads if readings.schema.slots[readings.slot[v]].role == Role.GIVEN else tails
        if kind == Kind.SHORT:
            shorter |= heads
            shorter |= {"".join(word[:1] for word in words if word not in skip) for skip in (_SMALL_WORDS, ())}
            shorter |= {"".join(_KEPT_IN_ACRONYMS.get(word, word[:1]) for word in words), words[0][:1] + words[-1]}
            if len(words) > 2 and words[0] in _BODIES and words[1] in ("of", "on", "for"):
                shorter.add(" ".join([*words[2 + (words[2] == "the") :], words[0]]))
        for text in sorted(shorter):
            if (w := index.get((readings.slot[v], text.translate(UNJOINED)))) is not None:
                yield v, w, kind


def _contractions(readings: Readings, values: Ints, index: dict[tuple[int, str], int]) -> Iterator[Variant]:
    """Acme Intl for Acme International."""
    for v in values.tolist():
        if not lexicon.CONTRACTED_WORDS.keys().isdisjoint(words := readings.words[v].split()):
            whole = "".join(lexicon.CONTRACTED_WORDS.get(word, word) for word in words)
            if (w := index.get((readings.slot[v], whole.translate(UNJOINED)))) is not None:
                yield w, v, Kind.SHORT


def _shorter_still(short: list[Variant]) -> Iterator[Variant]:
    """DOJ stands for the U.S. Department of Justice, as it does for the Department of Justice."""
    shorter = defaultdict(list)
    for v, w, _ in short:
        shorter[v].append(w)
    return ((v, last, kind) for v, w, kind in short for last in shorter.get(w, ()))


def _last_name_dropped(readings: Readings, uses: Ints, index: dict[tuple[int, str], int]) -> Iterator[Variant]:
    """Soler for Vidal, where Elena Soler Vidal is also Elena Soler or Soler Vidal, and nobody else is a Soler.

    A last word that is ordinary or far rarer is more likely a slip, as in Elena Soler Speaks.
    """
    schema, words = readings.schema, readings.words
    for slots in zip(*(schema.where(role).tolist() for role in (Role.GIVEN, Role.MIDDLE, Role.FAMILY)), strict=True):
        names = readings.value[readings.best][:, slots]
        given, middle, family = names.T
        if not (long := (names >= 0).all(axis=1) & ~readings.initials[middle]).any():
            continue
        bearers = np.unique(pair_keys(family, given)[(given >= 0) & (family >= 0)])
        count, known = np.bincount(bearers >> 32, minlength=len(words)), set(bearers.tolist())
        for g, m, f in np.unique(names[long], axis=0).tolist():
            word = words[m].removesuffix(" y").rpartition(" ")[2]
            w, opening = (index.get((slot, word), -1) for slot in (slots[2], slots[0]))
            slip = readings.ordinary[f] or uses[w] > OUTNUMBERED * uses[f]
            if w >= 0 and not slip and count[w] <= 1 and (w << 32 | g if count[w] else f << 32 | opening) in known:
                yield f, w, Kind.MIDDLE


def _is_usual_nickname(nickname: str, name: str) -> bool:
    """A nickname that is also a formal name, as Peter is for Patrick, must be vouched for twice."""
    return len(lexicon.nicknames().get(nickname, ())) < 2 or lexicon.is_short_for(nickname, name)


def _given_names(readings: Readings, index: dict[tuple[int, str], int]) -> Iterator[Variant]:
    schema, words = readings.schema, readings.words
    for given in schema.where(Role.GIVEN).tolist():
        for v in np.flatnonzero(readings.slot == given).tolist():
            for text in sorted(lexicon.nicknames().get(words[v], ())):
                if (w := index.get((given, text))) is not None:
                    yield v, w, Kind.NICKNAME if _is_usual_nickname(text, words[v]) else Kind.TYPO
            for size in range(3, len(words[v]) - 1):
                if (w := index.get((given, words[v][:size]))) is not None:
                    yield v, w, Kind.PART
        quoted = readings.value[:, given : given + 2]
        for v, alias in quoted[(quoted >= 0).all(axis=1)].tolist():
            if (w := index.get((given, words[alias]))) is not None:
                yield v, w, Kind.NICKNAME


def _titles(readings: Readings, index: dict[tuple[int, str], int]) -> Iterator[Variant]:
    """A mention that is only a title has it for a surname, which may then stand for that of a holder."""
    schema, known = readings.schema, lexicon.name_frequencies()
    for office, family in zip(schema.where(Role.OFFICE).tolist(), schema.where(Role.FAMILY).tolist(), strict=True):
        held = readings.value[:, [office, family]]
        for title, surname in np.unique(held[(held >= 0).all(axis=1)], axis=0).tolist():
            word = readings.words[title].rpartition(" ")[2]
            if word not in known and (w := index.get((family, word))) is not None:
                yield surname, w, Kind.TITLE


def _is_clipped(short: str, long: str) -> bool:
    """Cavs for Cavaliers, Wolves for Timberwolves, Intl for International."""
    stem = short.removesuffix("s") if long.endswith("s") else short
    ending = re.split("['-]", short)[-1]
    if len(stem) < 3 or len(long) < len(short) + 2 or any(map(str.isdigit, long)):
        return False
    return (long.startswith(stem) and " " not in long) or (len(ending) >= 4 and long.endswith(ending))


def _used_together(readings: Readings, passages: Ragged) -> Iterator[Variant]:
    """Short names for things, found among the values that share a passage. `passages` lists readings."""
    slots = readings.schema.where(Role.NAME)
    passages = passages.keep((readings.value[:, slots].max(axis=1, initial=-1) >= 0)[passages.values])
    values = readings.value[:, slots]
    beside: dict[int, set[int]] = defaultdict(set)
    for row in np.unique(values[(values >= 0).sum(axis=1) > 1], axis=0).tolist():
        for v, other in permutations([v for v in row if v >= 0], 2):
            beside[v].add(other)
    unintroduced: dict[int, int] = defaultdict(int)
    meetings: dict[tuple[int, int], int] = defaultdict(int)
    for p in np.flatnonzero(passages.lengths).tolist():
        rows = [[v for v in row if v >= 0] for row in values[passages.at(p)[:MOST_COMPARED]].tolist()]
        in_full = {v for row in rows if len(row) > 1 for v in row}
        alone = {row[0] for row in rows if len(row) == 1} - in_full
        for short in alone:
            unintroduced[short] += 1
            for long in in_full | alone:
                meetings[long, short] += 1
    for (long, short), count in sorted(meetings.items()):
        if long != short and readings.slot[long] == readings.slot[short]:
            # Sixers stands alone wherever Philadelphia 76ers is named, and it follows Philadelphia elsewhere.
            usual = count >= FEWEST_ALIAS_DOCUMENTS and 4 * count > 3 * unintroduced[short]
            if (usual and beside[long] & beside[short]) or _is_clipped(readings.words[short], readings.words[long]):
                yield long, short, Kind.SHORT


def _without_stray_long_forms(variants: Ints, readings: Readings, uses: Ints) -> Ints:
    """A name that is common on its own, as Congress is, is not short for each of several rare ones that end in it."""
    long, short, is_short = variants[:, 0], variants[:, 1], variants[:, 2] == Kind.SHORT
    if not is_short.any():
        return variants
    rivals = np.bincount(short, is_short)[short]
    stray = is_short & (rivals > 1) & (uses[short] > OUTNUMBERED * (uses[long] + 1))
    # Nor does a rare "Post-Herald poll" make the Post and the Herald one: it keeps only its longest commoner part.
    commoner = np.flatnonzero(is_short & (uses[short] > uses[long]))
    lengths = np.array([len(readings.words[v]) for v in short[commoner].tolist()], np.int64)
    stray[commoner] |= best_by(long[commoner], lengths, len(uses))[long[commoner]] != np.arange(len(commoner))
    return variants[~stray]


def find_variants(readings: Readings, passages: Ragged) -> Ints:
    """(variants, 3) in order, with the likeliest kind for each pair of values."""
    schema = readings.schema

    def values_of(*roles: Role) -> Ints:
        return np.flatnonzero(np.isin(readings.slot, schema.where(*roles)) & ~readings.initials)

    personal, things = values_of(Role.GIVEN, Role.MIDDLE, Role.FAMILY), values_of(Role.NAME)
    index = {key: v for v, key in enumerate(zip(readings.slot.tolist(), readings.words, strict=True))}
    index |= {(slot, text.translate(UNJOINED)): v for (slot, text), v in index.items() if not text.isalnum()}
    uses = np.bincount(readings.value[passages.values].ravel() + 1, minlength=len(readings.slot) + 1)[1:]
    short = [*_parts(readings, things, index, Kind.SHORT), *_contractions(readings, things, index)]
    found = [
        *_given_names(readings, index),
        *_titles(readings, index),
        *_parts(readings, personal, index, Kind.PART),
        *short,
        *_shorter_still(short),
        *_last_name_dropped(readings, uses, index),
        *_used_together(readings, passages),
        *_typos(readings, np.append(personal, things)),
    ]
    variants = np.unique(np.array(found, np.int32).reshape(-1, 3), axis=0)
    repeated = np.zeros(len(variants), np.bool_)
    repeated[1:] = (variants[1:, :2] == variants[:-1, :2]).all(axis=1)
    return _without_stray_long_forms(variants[~repeated & (variants[:, 0] != variants[:, 1])], readings, uses)
