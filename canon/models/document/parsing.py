"""Reading each distinct name into slots. Lexicons start it off, and seeds and the corpus's own names correct it."""

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, first_by
from canon.corpus.encoding import Corpus
from canon.models.document.parse_kernel import MAY_STRAY, STRAY, best_readings
from canon.models.document.parses import Names, Parses
from canon.models.document.reordering import pass_over_first_words, put_surnames_first
from canon.models.document.schema import CORE_ROLES, Role, Schema
from canon.models.document.word_kinds import KINDS, NO_ROLE, kind_of
from canon.names import lexicon

NEVER = 1e-30
SEED_WEIGHT = 30.0
LEARNING_PASSES = 2
MOST_READINGS = 3
MARGIN = float(np.log(300))

_PERSON_STEPS: dict[int, dict[int, float]] = {
    -1: {Role.OFFICE: 0.3, Role.SALUTATION: 0.3, Role.GIVEN: 0.5, Role.FAMILY: 0.4, Role.MIDDLE: 0.01},
    Role.OFFICE: {Role.OFFICE: 0.3, Role.SALUTATION: 0.05, Role.GIVEN: 0.5, Role.FAMILY: 0.5, Role.MIDDLE: 0.01},
    Role.SALUTATION: {Role.OFFICE: 0.05, Role.SALUTATION: 0.01, Role.GIVEN: 0.3, Role.FAMILY: 0.7, Role.MIDDLE: 0.01},
    Role.GIVEN: {Role.FAMILY: 0.8, Role.MIDDLE: 0.2, Role.ALIAS: 1, Role.SUFFIX: 0.05, -1: 0.3},
    Role.ALIAS: {Role.FAMILY: 0.8, Role.MIDDLE: 0.2},
    Role.MIDDLE: {Role.FAMILY: 1, Role.MIDDLE: 0.1, Role.ALIAS: 1},
    Role.FAMILY: {Role.FAMILY: 0.002, Role.SUFFIX: 0.1, Role.GIVEN: 1e-9, -1: 1},
    Role.SUFFIX: {-1: 1},
}
"""Weights from one part of a person's name to the next, with -1 for the start and the end."""


def _lexical_fit(corpus: Corpus, schema: Schema, common: Flags) -> Floats:
    """(forms, slots + 1) weights, the last for a stray token."""
    words = [corpus.words[w] for w in corpus.form_word.tolist()]
    order = {kind: i for i, kind in enumerate(KINDS)}
    kinds = [order[kind] for kind in map(kind_of, corpus.forms, words, common[corpus.form_word].tolist())]
    table = np.array([[weights.get(role, 1e-7) for role in range(NO_ROLE + 1)] for weights in KINDS.values()])
    table[:, Role.TAG] = NEVER
    fit = table[:, [*(slot.role for slot in schema.slots), NO_ROLE]][kinds]
    if "M." in corpus.forms and not lexicon.FRENCH_SALUTATIONS.isdisjoint(corpus.words):
        fit[corpus.forms.index("M."), schema.where(Role.SALUTATION)] = 1
    if len(things := schema.where(Role.NAME)):
        legal, article = (np.array([word in known for word in words]) for known in (lexicon.legal_forms(), {"the"}))
        fit[:, things] = np.where(article, 1e-3, np.where(legal, 0.05, 1))[:, None]
        fit[:, schema.where(Role.LEGAL)] = np.where(legal, 1, np.where(np.equal(kinds, order["joiner"]), 0.3, 1e-7))[
            :, None
        ]
        fit[article, -1] = 0.1
    return fit


def _steps(schema: Schema) -> Floats:
    size = len(schema.slots)
    step = np.full((size + 1, size + 1), NEVER)
    for s, (layout, role, _) in enumerate(schema.slots):
        for t, (other_layout, other, _) in enumerate(schema.slots):
            if layout != other_layout:
                continue
            if role == Role.TAG or other == Role.TAG:
                step[s, t] = 0.1
            elif role in _PERSON_STEPS:
                step[s, t] = _PERSON_STEPS[role].get(other, NEVER)
            elif t >= s:
                step[s, t] = 0.2 if t == s else 0.5 if t == s + 1 else 0.3
        if role in _PERSON_STEPS:
            step[-1, s], step[s, -1] = _PERSON_STEPS[-1].get(role, NEVER), _PERSON_STEPS[role].get(-1, NEVER)
        else:
            opens = s == 0 or schema.slots[s - 1].layout != layout
            closes = role != Role.NAME or schema.slots[s + 1].role != Role.NAME
            step[-1, s], step[s, -1] = 1 if opens else 0.3, 1 if closes else 0.05
    return np.log(step)


def _short_name_evidence(corpus: Corpus, schema: Schema, names: Names, evidence: Floats) -> None:
    """Where a thing's name ends in another of its names, as Port Ansel Herons does in Herons, that is its last part."""
    for layout in {schema.slots[s].layout for s in schema.where(Role.NAME)}:
        slots = [s for s in schema.where(Role.NAME) if schema.slots[s].layout == layout]
        if len(slots) < 2:
            continue
        own = [
            tuple(corpus.form_word[names.forms.at(i)].tolist()) for i in np.flatnonzero(names.layout == layout).tolist()
        ]
        whole = set(own)
        endings = {name[i:] for name in whole for i in range(1, len(name))}
        for name in whole - endings:
            if cut := next((i for i in range(1, len(name)) if name[i:] in whole), 0):
                evidence[list(name[cut:]), slots[-1]] += SEED_WEIGHT * 4
                evidence[np.ix_(name[:cut], slots[:-1])] += 1


def parse_names(corpus: Corpus, schema: Schema, names: Names, common: Flags, seeded: Floats) -> Parses:
    """`seeded` is (words, slots): whether a seed has the word in the slot's column."""
    lexical, step = _lexical_fit(corpus, schema, common), _steps(schema)
    word_of, slots = corpus.form_word, len(schema.slots)
    shared = np.array([sum(o.column == slot.column for o in schema.slots) > 1 for slot in schema.slots])
    lexical[:, :-1] = np.maximum(lexical[:, :-1], (seeded * ~shared)[word_of])
    offices = schema.where(Role.OFFICE)
    lexical[:, offices] = np.maximum(
        lexical[:, offices], seeded[:, offices][word_of] / 2 * (lexical[:, offices + 1] < 1)
    )
    known = SEED_WEIGHT * seeded * ~shared
    _short_name_evidence(corpus, schema, names, known)
    core = sum(1 << int(s) for s in schema.where(*CORE_ROLES))

    def read(evidence: Floats, most: int) -> Parses:
        fit = np.log(lexical)
        fit[:, :-1] += np.log((1 + 2 * evidence) / (1 + 2 * evidence.max(axis=1, keepdims=True)))[word_of] / 2
        name, weight, slot = best_readings(*names.forms, names.allowed, fit, step, core, most, MARGIN)
        forms = names.forms.take(name)
        return Parses(name, weight, Ragged(forms.starts, word_of[forms.values]), slot)

    evidence, counts = known, known
    for _ in range(LEARNING_PASSES):
        best = read(evidence, 1)
        if put_surnames_first(corpus, schema, names, best) | pass_over_first_words(corpus, schema, names, best):
            best = read(evidence, 1)
        is_core = np.isin(best.slot, schema.where(*CORE_ROLES, Role.MIDDLE))
        whole = (np.bincount(best.words.owners, is_core, best.words.size) > 1)[best.words.owners]
        narrowed = (names.allowed ^ names.allowed[names.forms.starts[names.forms.owners]]) & ~MAY_STRAY != 0
        telling = (whole | narrowed | ~is_core) & (best.slot != STRAY)
        cells = best.words.values[telling].astype(np.int64) * slots + best.slot[telling]
        counts = np.bincount(cells, minlength=len(corpus.words) * slots).reshape(-1, slots)
        evidence = known + counts
    return _attested(read(evidence, MOST_READINGS), evidence, schema.where(Role.FAMILY, Role.NAME))


def _attested(parses: Parses, evidence: Floats, single: Ints) -> Parses:
    """Keep a second reading only if some other name has each of its words in that slot, and one in each `single`."""
    owners = parses.words.owners
    unheard = (parses.slot != STRAY) & (evidence[parses.words.values, parses.slot] == 0)
    unheard[1:] |= (
        (owners[1:] == owners[:-1]) & (parses.slot[1:] == parses.slot[:-1]) & np.isin(parses.slot[1:], single)
    )
    wanted = np.bincount(owners, unheard, parses.words.size) == 0
    wanted[first_by(parses.name, int(parses.name[-1]) + 1)] = True
    words = parses.words.take(np.flatnonzero(wanted))
    return Parses(parses.name[wanted], parses.weight[wanted], words, parses.slot[wanted[owners]])
