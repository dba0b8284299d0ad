"""Features of a pair of names, from aligning their words. What each feature is worth is learned elsewhere.

The kernels call each other, so they share a file: numba's cache watches only one. Each pair has a `short` side, the
name that is being resolved, and a `full` side, the name that it may stand for.
"""

from typing import Any

import numpy as np

from canon.arrays import Floats, Ints
from canon.jit import njit, step
from canon.names.parsed import Kind, Role
from canon.names.profiles import ADDRESSES, IS_CORE, IS_KEYED, Profiles

MOST_WORDS, MOST_LETTERS = 16, 32
"""Further words of a name, and further letters of a word, are not compared."""
MOST_JOINED = 3
LEAST_CLOSENESS, LEAST_JOINED_CLOSENESS = 0.5, 0.75
LEAST_CLOSENESS_UNLIKE_START = 0.66
CLOSENESS_STEPS = (0.6, 0.68, 0.76, 0.84)
WIDEST_SPREAD = 4.0
COMMON_FULL_NAME = 2.0
"""The sum of a `given` and a `surname` frequency for which about one person in ten million has both names."""

ROLES = len(Role)
EXACT, INITIAL, NICKNAME, CLIPPED, CONTRACTED, RESPELT, JOINED = range(RELATIONS := 7)
VOWEL, DOUBLING, SOUND, SCAN, SWAP, REPLACEMENT, INSERTION = range(EDITS := 7)
EDIT_COST = np.array([0.45, 0.2, 0.5, 0.6, 0.6, 1.0, 1.0], np.float32)
"""These costs only choose the alignment. The features count each kind of edit."""
GIVEN, MIDDLE, FAMILY, LONE, ASIDE = map(int, (Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.LONE, Role.ASIDE))
GENERIC = int(Role.GENERIC)
IS_EXACT_ONLY = np.isin(list(Role), [Role.SUFFIX, Role.NUMBER, Role.LEGAL])

_SHAPES: dict[str, tuple[int, ...]] = {
    "kind": (len(Kind),),
    "kinds_differ": (),
    "same_core": (),
    "contained": (2,),  # each side: all its core words are aligned
    "length": (2, 4),  # each side: 0, 1, 2, or more core words
    "has_role": (2, ROLES),
    "left_over": (2, ROLES),  # each side's words with no partner, by role
    "left_over_spread": (2,),  # of the side's commonest such word, as are the next four
    "left_over_ordinary": (2,),
    "left_over_known": (2,),
    "left_over_frequency": (2,),
    "left_over_place": (2,),
    "conflict": (ROLES,),  # both sides have a word of this role left over
    "shared": (ROLES,),  # aligned words, by their role on the full side
    "relation": (RELATIONS,),
    "loose_in_given": (),  # a given or middle name is aligned, but not exactly
    "loose_in_rest": (),
    "only_loose": (),  # no core word is aligned exactly
    "role_changes": (2,),  # aligned words with another role on each side: within the core; across its edge
    "surname_as": (3,),  # the short side's surname is the full side's given name, middle name, or not there
    "initial_differs": (2,),  # both sides have a given name, or a middle name, left over, with other first letters
    "plural": (),  # the short side's word is the other with an s added
    "reordered": (),
    "later_surname_only": (),  # the full side has two surnames, and only the second is aligned
    "surnames_reordered": (),  # as in García Lorca and Lorca García, who are two people
    "edge_shared": (2,),  # the full side's first and last core words are aligned
    "shared_letters": (),
    "shared_facts": (5,),  # of the rarest aligned word: spread, given, surname, ordinary, frequency
    "shared_full_name": (2,),  # a given name and a surname are both aligned; how very common the two are together
    "unrelated": (),  # no core word is aligned, and neither is the short side a short form or the same place
    "edits": (EDITS,),
    "edit_at": (2,),  # the first letter; the last
    "least_closeness": (),  # this and the `loose` features below describe the least close pair of words
    "closeness_below": (len(CLOSENESS_STEPS),),
    "loose_letters": (),
    "loose_same_sound": (),
    "loose_known": (2,),  # the lesser and the greater of the two words' frequencies as names
    "loose_frequency": (2,),
    "loose_established": (2,),  # both words are listed as written; and they sound different
    "loose_spread": (2,),
    "loose_accents": (),
    "loose_chinese": (),
    "loose_two_names": (),  # both are known given names, and they sound different
    "loose_syllabic": (2,),  # both words are; and they are given names of one length
    "loose_short_names": (),  # both are common given names, of up to four letters
    "loose_two_surnames": (),
    "loose_short_surnames": (),  # both are common surnames, of one length and up to five letters
    "loose_other_consonant": (),  # a given name has a letter that neither sounds nor looks like the other's
    "acronym": (3,),  # it is one; the words that it skips; its length
    "subsequence": (4,),  # it is one; in Chinese; the share of words that it draws on; it keeps a generic word whole
    "place": (3,),  # the same entry; different entries; only one side has an entry
    "place_asides_differ": (),  # as in Portland, Maine and Portland, Oregon
    "address": (2, len(ADDRESSES) + 1),
    "sex": (5,),  # agree; disagree; surely disagree; the short side is a woman; the full side is
}
FEATURES = np.dtype([(name, np.float32, shape) for name, shape in _SHAPES.items()])
TOKEN = np.dtype([(name, "i8") for name in ("word", "role", "first", "end", "partner")])
"""`first` and `end` are places in the side's letters, where the tokens stand end to end."""


def _letter_classes(*classes: str) -> Any:
    together = np.zeros((128, 128), np.bool_)
    for letters in classes:
        codes = list(letters.encode())
        together[np.ix_(codes, codes)] = True
    return together


IS_WEAK = _letter_classes("aeiouyh'").diagonal().copy()
VOWELS = _letter_classes("aeiouy")
SOUND_ALIKE = _letter_classes("ckqg", "scz", "dt", "bp", "fvw", "pf", "pv", "jgy", "ij", "uw", "xs", "kh", "mn")
LOOK_ALIKE = _letter_classes("ilt1", "o0", "ce", "co", "fs", "ft", "nu", "bh", "rt", "uv", "s5", "b8", "nr", "li!")


@step
def _replacement(a: int, b: int) -> int:
    if max(a, b) > 127:
        return REPLACEMENT
    if VOWELS[a, b]:
        return VOWEL
    if SOUND_ALIKE[a, b]:
        return SOUND
    return SCAN if LOOK_ALIKE[a, b] or min(a, b) < ord("a") else REPLACEMENT


@step
def _insertion(word: Ints, i: int) -> int:
    if word[i] > 127:
        return INSERTION
    if i and word[i] == word[i - 1]:
        return DOUBLING
    return VOWEL if IS_WEAK[word[i]] else SCAN if word[i] < ord("a") else INSERTION


@step
def _edit_distance(a: Ints, b: Ints, table: Floats) -> float:
    """Weighted optimal string alignment. `table[i, j]` is left with the cost, the last edit and its steps back."""
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            best, edit, back_a, back_b = 0.0 if i + j == 0 else 1e9, -1, 1, 1
            if i and j:
                edit = -1 if a[i - 1] == b[j - 1] else _replacement(a[i - 1], b[j - 1])
                best = table[i - 1, j - 1, 0] + (EDIT_COST[edit] if edit >= 0 else 0.0)
                swapped = edit >= 0 and i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]
                if swapped and table[i - 2, j - 2, 0] + EDIT_COST[SWAP] < best:
                    best, edit, back_a, back_b = table[i - 2, j - 2, 0] + EDIT_COST[SWAP], SWAP, 2, 2
            if i:
                dropped = _insertion(a, i - 1)
                if table[i - 1, j, 0] + EDIT_COST[dropped] < best:
                    best, edit, back_a, back_b = table[i - 1, j, 0] + EDIT_COST[dropped], dropped, 1, 0
            if j:
                added = _insertion(b, j - 1)
                if table[i, j - 1, 0] + EDIT_COST[added] < best:
                    best, edit, back_a, back_b = table[i, j - 1, 0] + EDIT_COST[added], added, 0, 1
            table[i, j, 0], table[i, j, 1], table[i, j, 2], table[i, j, 3] = best, edit, back_a, back_b
    return table[len(a), len(b), 0]


@step
def _count_edits(a: Ints, b: Ints, table: Floats, out: Any) -> None:
    _edit_distance(a, b, table)
    i, j = len(a), len(b)
    while i + j:
        if table[i, j, 1] >= 0:
            out.edits[int(table[i, j, 1])] += 0.5
        i, j = i - int(table[i, j, 2]), j - int(table[i, j, 3])
    out.edit_at[0], out.edit_at[1] = a[0] != b[0], a[-1] != b[-1]


@step
def _common_start(a: Ints, b: Ints) -> int:
    """How many of the first letters of `a` occur in `b`, in order."""
    found = 0
    for j in range(len(b)):
        found += found < len(a) and a[found] == b[j]
    return found


@step
def _is_nickname(short: Profiles, u: Any, full: Profiles, v: Any) -> bool:
    found = False
    for i in range(u.formal_first, u.formal_end):
        found |= short.formal[i] == v.hash
    for j in range(v.formal_first, v.formal_end):
        found |= full.formal[j] == u.hash
    return found


@step
def _relate(a: Ints, b: Ints, same_sound: bool, table: Floats) -> tuple[int, float]:
    """How two words that differ are related, and how closely, from 0 to 1."""
    a, b = (a, b) if len(a) <= len(b) else (b, a)
    if len(a) == 1 and a[0] < 128:
        return INITIAL, 0.55 * (a[0] == b[0])
    shared, present = 0, 0
    while shared < len(a) and a[shared] == b[shared]:
        shared += 1
    if shared == len(a) and len(b) > len(a) + 1:
        return CLIPPED, 0.5 + 0.3 * len(a) / len(b)
    for i in range(len(a)):
        present += _common_start(a[i : i + 1], b)
    closeness = 1 - _edit_distance(a, b, table) / len(b) if same_sound or 2 * present > len(b) else 0.0
    if shared and closeness < 0.7 and len(a) <= 5 and len(b) > len(a) + 1 and _common_start(a, b) == len(a):
        return CONTRACTED, 0.52
    if not shared and closeness < LEAST_CLOSENESS_UNLIKE_START:
        closeness = 0.0  # long words often end alike by chance
    return RESPELT, max(closeness, 0.6 * (same_sound and len(a) > 3))


@step
def _load(names: Profiles, name: int, tokens: Any, letters: Ints) -> int:
    """Copy a name's tokens and letters into scratch arrays, and count the tokens."""
    count, end = min(names.starts[name + 1] - names.starts[name], MOST_WORDS), 0
    for i in range(count):
        token, word = tokens[i], names.words[names.word[names.starts[name] + i]]
        token.word, token.role = names.word[names.starts[name] + i], names.role[names.starts[name] + i]
        token.first, token.partner = end, -1
        for place in range(word.first, min(word.end, word.first + MOST_LETTERS)):
            letters[end], end = names.letters[place], end + 1
        token.end = end
    return count


@step
def _pair_up(short: Profiles, a: Any, full: Profiles, b: Any, out: Any) -> None:
    """Align equal words: first those with one role, then core words with core words, then any."""
    for turn in range(3):
        for i in range(len(a)):
            for j in range(len(b)):
                fits = a[i].role == b[j].role if turn == 0 else turn == 2 or (IS_CORE[a[i].role] and IS_CORE[b[j].role])
                free = a[i].partner < 0 and b[j].partner < 0
                if fits and free and short.words[a[i].word].hash == full.words[b[j].word].hash:
                    a[i].partner, b[j].partner = j, i
                    if IS_CORE[a[i].role] or IS_CORE[b[j].role]:
                        out.relation[EXACT if a[i].end - a[i].first > 1 or a[i].role > LONE else INITIAL] += 0.5


@step
def _is_open(tokens: Any, first: int, end: int) -> bool:
    """Whether a run of tokens is still free, and may be aligned inexactly."""
    if end > len(tokens) or tokens[end - 1].end - tokens[first].first > MOST_LETTERS:
        return False
    fits = IS_CORE[tokens[end - 1].role] and tokens[end - 1].end > tokens[first].first
    for i in range(first, end):
        fits &= tokens[i].partner < 0 and not IS_EXACT_ONLY[tokens[i].role]
    return fits


@step
def _pair_closest(short: Profiles, a: Any, full: Profiles, b: Any, letters: Ints, table: Floats, out: Any) -> bool:
    """Align the closest pair of free words, or a word with a run that spells it. Returns whether there was one."""
    top, relation, best = LEAST_CLOSENESS, -1, (0, 0, 0, 0)
    for i in range(len(a)):
        for j in range(len(b) if a[i].partner < 0 else 0):
            for shape in range(1 - MOST_JOINED, MOST_JOINED if b[j].partner < 0 else -MOST_JOINED):
                i_end, j_end = i + 1 + max(shape, 0), j + 1 + max(-shape, 0)
                if not (_is_open(a, i, i_end) and _is_open(b, j, j_end)):
                    continue
                x, y = letters[0, a[i].first : a[i_end - 1].end], letters[1, b[j].first : b[j_end - 1].end]
                u, v = short.words[a[i].word], full.words[b[j].word]
                if shape:
                    found, closeness = JOINED, 0.0
                    if abs(len(x) - len(y)) <= 2 and (x[0] == y[0] or x[-1] == y[-1]):
                        closeness = 1 - _edit_distance(x, y, table) / max(len(x), len(y))
                    closeness *= closeness >= LEAST_JOINED_CLOSENESS
                elif x[0] > 127 and b[j].role > Role.OFFICE:
                    found, closeness = RESPELT, 0.0  # a Chinese short form is compared as a whole
                elif min(u.place, v.place) >= 0 and b[j].role > Role.OFFICE:
                    found, closeness = NICKNAME, 0.9 * (u.place == v.place)  # Niger is no misspelling of Nigeria
                elif a[i].role <= Role.NICKNAME and _is_nickname(short, u, full, v):
                    found, closeness = NICKNAME, 0.9
                else:
                    found, closeness = _relate(x, y, u.sound == v.sound, table)
                closeness += 0.01 * (a[i].role == b[j].role)
                if closeness > top:
                    top, relation, best = closeness, found, (i, i_end, j, j_end)
    if relation < 0:
        return False
    i, i_end, j, j_end = best
    for k in range(i, i_end):
        a[k].partner = j_end - 1
    for k in range(j, j_end):
        b[k].partner = i_end - 1
    out.relation[relation] += 1
    if relation == INITIAL or (relation == JOINED and top >= 1):
        return True
    x, y = letters[0, a[i].first : a[i_end - 1].end], letters[1, b[j].first : b[j_end - 1].end]
    if relation in (RESPELT, JOINED):
        _count_edits(x, y, table, out)
    u, v = short.words[a[i_end - 1].word], full.words[b[j_end - 1].word]
    known = max(u.given, u.surname, u.ordinary / 2), max(v.given, v.surname, v.ordinary / 2)
    out.plural = len(x) == len(y) + 1 and x[-1] == ord("s") and _common_start(y, x) == len(y)
    out.loose_chinese = x[0] > 127
    out.loose_two_surnames = relation == RESPELT and min(u.surname, v.surname) > 0 and u.sound != v.sound
    alike_given = b[j].role <= MIDDLE and len(x) == len(y)
    out.loose_syllabic[0] = u.is_syllabic and v.is_syllabic and relation == RESPELT
    out.loose_syllabic[1] = out.loose_syllabic[0] * alike_given
    out.loose_short_names = min(u.given, v.given) * (alike_given and len(x) <= 4)
    out.loose_short_surnames = min(u.surname, v.surname) * (b[j].role > MIDDLE and len(x) == len(y) <= 5)
    out.loose_other_consonant = b[j].role <= MIDDLE and out.edits[REPLACEMENT] > 0 and u.sound != v.sound
    out.loose_two_names = (
        relation == RESPELT and min(u.given, v.given) > 0 and u.sound != v.sound and b[j].role <= MIDDLE
    )
    out.loose_in_given += b[j].role <= MIDDLE
    out.loose_in_rest += b[j].role > MIDDLE
    out.least_closeness, out.loose_letters = 3 * (1 - top), min(len(x), len(y), 12) / 6
    for k in range(len(CLOSENESS_STEPS)):
        out.closeness_below[k] = relation in (RESPELT, JOINED) and top < CLOSENESS_STEPS[k]
    out.loose_same_sound, out.loose_accents = u.sound == v.sound, u.accented and v.accented
    out.loose_known[0], out.loose_known[1] = min(known), max(known)
    out.loose_frequency[0], out.loose_frequency[1] = min(u.frequency, v.frequency), max(u.frequency, v.frequency)
    out.loose_established[0] = relation in (RESPELT, CLIPPED) and out.loose_frequency[0] > 0
    out.loose_established[1] = out.loose_established[0] * (u.sound != v.sound)
    out.loose_spread[0] = min(u.spread, v.spread, WIDEST_SPREAD) / 2
    out.loose_spread[1] = min(max(u.spread, v.spread), WIDEST_SPREAD) / 2
    return True


@step
def _describe_side(names: Profiles, tokens: Any, side: int, out: Any) -> None:
    core, left = 0, 0
    for i in range(len(tokens)):
        role, word = tokens[i].role, names.words[tokens[i].word]
        out.has_role[side, role] = 1
        core += IS_KEYED[role]
        if tokens[i].partner < 0:
            out.left_over[side, role] += 1 if out.left_over[side, role] == 0 else 0.25
            if IS_KEYED[role]:
                left += 1
                out.left_over_place[side] = max(out.left_over_place[side], word.place >= 0)
                out.left_over_spread[side] = max(out.left_over_spread[side], min(word.spread, WIDEST_SPREAD) / 2)
                out.left_over_ordinary[side] = max(out.left_over_ordinary[side], word.ordinary)
                out.left_over_known[side] = max(out.left_over_known[side], word.given, word.surname)
                out.left_over_frequency[side] = max(out.left_over_frequency[side], word.frequency)
    out.length[side, min(core, 3)], out.contained[side] = 1, left == 0 and core > 0


@step
def _describe_alignment(a: Any, full: Profiles, b: Any, out: Any) -> None:
    latest, letters, rarest, opened = -1, 0, 1e9, False
    for j in range(len(b)):
        role, word, partner = b[j].role, full.words[b[j].word], b[j].partner
        if IS_KEYED[role] and role != Role.SUFFIX:
            out.edge_shared[1] = partner >= 0
            out.edge_shared[0], opened = out.edge_shared[0] if opened else partner >= 0, True
        if partner < 0:
            continue
        out.shared[role] = 1
        if IS_CORE[role] != IS_CORE[a[partner].role]:
            out.role_changes[1] = 1
        elif IS_KEYED[role]:
            out.role_changes[0] += 0.5 * (role != a[partner].role and role != LONE and a[partner].role != LONE)
            out.reordered, latest = max(out.reordered, partner < latest), partner
            letters += min(b[j].end - b[j].first, a[partner].end - a[partner].first)
            commonness = word.spread / 2 + word.given + word.surname + word.ordinary
            if commonness < rarest and a[partner].end - a[partner].first > 1:
                rarest, out.shared_facts[0] = commonness, min(word.spread, WIDEST_SPREAD) / 2
                out.shared_facts[1], out.shared_facts[2], out.shared_facts[3] = word.given, word.surname, word.ordinary
                out.shared_facts[4] = word.frequency
    out.shared_letters = min(letters, 24) / 12
    out.only_loose = out.relation[EXACT] == 0
    exactly = out.loose_in_given + out.loose_in_rest + out.reordered == 0
    out.same_core = exactly and out.contained[0] and out.contained[1]
    for role in range(ROLES):
        out.conflict[role] = min(out.left_over[0, role], out.left_over[1, role])


@step
def _describe_person(short: Profiles, a: Any, b: Any, letters: Ints, out: Any) -> None:
    given, surname, latest = -1.0, -1.0, -1
    for i in range(len(a)):
        if a[i].partner >= 0 and MIDDLE <= a[i].role <= FAMILY and MIDDLE <= b[a[i].partner].role <= FAMILY:
            out.surnames_reordered, latest = max(out.surnames_reordered, a[i].partner < latest), a[i].partner
        if a[i].partner >= 0 and b[a[i].partner].role == a[i].role and a[i].end - a[i].first > 1:
            given = short.words[a[i].word].given if a[i].role == GIVEN else given
            surname = short.words[a[i].word].surname if a[i].role == FAMILY else surname
        if a[i].role == FAMILY:
            role = b[a[i].partner].role if a[i].partner >= 0 else -1
            if role <= MIDDLE:
                out.surname_as[2 if role < 0 else role] = 1
        for j in range(len(b) if a[i].partner < 0 and a[i].role <= MIDDLE else 0):
            if b[j].partner < 0 and b[j].role == a[i].role and letters[0, a[i].first] != letters[1, b[j].first]:
                out.initial_differs[a[i].role] = 1
    for j in range(1, len(b)):
        if b[j - 1].role == b[j].role == FAMILY and b[j - 1].partner < 0 <= b[j].partner:
            out.later_surname_only = 1
    if min(given, surname) >= 0:
        out.shared_full_name[0], out.shared_full_name[1] = 1, 3 * max(given + surname - COMMON_FULL_NAME, 0)


@step
def _describe_short_form(a: Any, b: Any, letters: Ints, out: Any) -> None:
    """Whether the short side is the full side's initials, or some of its letters or Chinese characters in order."""
    first, end, words = -1, 0, 0
    for i in range(len(a)):
        if IS_KEYED[a[i].role]:
            first, end, words = a[i].first if first < 0 else first, a[i].end, words + 1
    short = letters[0, max(first, 0) : end]
    if not 2 <= len(short) <= 8 or (out.contained[0] and not out.only_loose) or len(b) == 0:
        return
    spelt, skipped, used, drawn_on, content, opens_a_word = 0, 0, 0, 0, 0, False
    for j in range(len(b)):
        word, minor = letters[1, b[j].first : b[j].end], not IS_KEYED[b[j].role]
        if spelt < len(short) and len(word) and short[spelt] == word[0]:
            whole = minor and len(word) < len(short) - spelt and _common_start(short[spelt:], word) == len(word)
            spelt += len(word) if whole else 1
        else:
            skipped += not minor
        taken = _common_start(short[used:], word)
        opens_a_word |= used == 0 and taken > 0 and short[0] == word[0]
        used, drawn_on, content = used + taken, drawn_on + (taken > 0 and not minor), content + (not minor)
    chinese = short[0] > 127
    if spelt == len(short) and not chinese and (words == 1 or words == len(short)):
        out.acronym[0], out.acronym[1], out.acronym[2] = 1, min(skipped, 2), min(len(short), 4) - 2
    if used == len(short) and content and (chinese or opens_a_word):
        out.subsequence[0], out.subsequence[1], out.subsequence[2] = 1, chinese, drawn_on / content
        out.subsequence[3] = out.shared[GENERIC]


@njit(cache=True, nogil=True, error_model="numpy")
def _compare(short: Profiles, ones: Ints, full: Profiles, others: Ints, features: Any) -> None:
    tokens, letters = np.empty((2, MOST_WORDS), TOKEN), np.empty((2, MOST_WORDS * MOST_LETTERS), np.int32)
    table = np.empty((MOST_LETTERS + 1, MOST_LETTERS + 1, 4), np.float32)
    for pair in range(len(ones)):
        one, other, out = np.int64(ones[pair]), np.int64(others[pair]), features[pair]
        a = tokens[0][: _load(short, one, tokens[0], letters[0])]
        b = tokens[1][: _load(full, other, tokens[1], letters[1])]
        _pair_up(short, a, full, b, out)
        while _pair_closest(short, a, full, b, letters, table, out):
            pass
        _describe_side(short, a, np.int64(0), out)
        _describe_side(full, b, np.int64(1), out)
        _describe_alignment(a, full, b, out)
        _describe_person(short, a, b, letters, out)
        _describe_short_form(a, b, letters, out)
        out.kind[full.kind[other]], out.kinds_differ = 1, short.kind[one] != full.kind[other]
        if max(short.place[one], full.place[other]) >= 0:
            one_only = min(short.place[one], full.place[other]) < 0
            out.place[2 if one_only else int(short.place[one] != full.place[other])] = 1
        out.unrelated = out.shared_letters + out.acronym[0] + out.subsequence[0] + out.place[0] == 0
        out.place_asides_differ = min(out.conflict[ASIDE], 1) * (full.kind[other] == Kind.LOC)
        out.address[0, short.address[one]], out.address[1, full.address[other]] = 1, 1
        agreement = short.sex[one] * full.sex[other]
        out.sex[0], out.sex[1] = max(agreement, 0), max(-agreement, 0)
        out.sex[2], out.sex[3], out.sex[4] = agreement < -0.9, max(short.sex[one], 0), max(full.sex[other], 0)


def feature(features: Floats, name: str, part: int = 0) -> Floats:
    """The column of a feature in the result of `compare`. `part` chooses among several."""
    return features[:, FEATURES.fields[name][1] // 4 + part]  # type: ignore[index]


def compare(short: Profiles, ones: Ints, full: Profiles, others: Ints) -> Floats:
    """(pairs, features) for the names `ones` of `short` against `others` of `full`, in the order of `FEATURES`."""
    features = np.zeros(len(ones), FEATURES)
    if len(ones):
        _compare(short, ones.astype(np.int32, copy=False), full, others.astype(np.int32, copy=False), features)
    return features.view(np.float32).reshape(len(ones), FEATURES.itemsize // 4)
