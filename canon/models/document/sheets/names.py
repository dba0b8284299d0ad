"""The name as fields of a record. Names are aligned and judged as everywhere else; here that becomes levels."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Flags, Floats, Ints, Ragged, pair_keys
from canon.corpus.columns import encode_keys, join_words
from canon.models.document.network import default_weights, list_log_odds
from canon.models.document.pairs import corpus_features, pair_features
from canon.models.document.sheets.fields import Field
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.priors import FAMILY_PRIOR, GIVEN_PRIOR, WHOLE_NAME_PRIOR
from canon.names import lexicon
from canon.names.compare import CLIPPED, FEATURES, INITIAL, NICKNAME
from canon.names.parsed import Kind, Names, Role
from canon.names.profiles import IS_CORE, Profiles
from canon.names.words import Tokens

BATCH = 20_000
LEAST_CLOSENESS = 0.7
KNOWN_NAME = 0.4
"""Two words that are both this common as names are less likely to be one name mistyped."""
OPPOSITE_SEX = 0.6


class NamePairs(NamedTuple):
    level: Ints  # (2, pairs) of the given names and of the surnames; `MISSING` unless both names are people's
    log_odds: Floats
    clash: Flags


def _keys(names: Names, tokens: Ragged) -> tuple[Ints, pa.Array]:
    return encode_keys(join_words(Tokens(tokens, names.words)))


def name_fields(names: Names) -> list[Field]:
    """The given name, the surname and the whole name, for each name. A lone word may be either of the first two."""
    tokens, role = names.tokens, names.role
    is_person = (names.kind == Kind.PER)[tokens.owners]
    given, given_keys = _keys(names, tokens.keep(is_person & np.isin(role, [Role.GIVEN, Role.LONE])))
    family, family_keys = _keys(names, tokens.keep(is_person & np.isin(role, [Role.FAMILY, Role.LONE])))
    core = IS_CORE[role] & (role != Role.LEGAL)
    has_core = np.bincount(tokens.owners, core, tokens.size) > 0
    return [
        Field(GIVEN_PRIOR, given, given_keys, np.exp(lexicon.word_facts(given_keys).given)),
        Field(FAMILY_PRIOR, family, family_keys, np.exp(lexicon.word_facts(family_keys).family)),
        Field(WHOLE_NAME_PRIOR, *_keys(names, tokens.keep(core | ~has_core[tokens.owners]))),
    ]


def _person_levels(pair: np.ndarray) -> tuple[Ints, Ints]:
    """The levels of given names and of surnames, from records of `FEATURES`."""
    has, shared, relation = pair["has_role"] > 0, pair["shared"] > 0, pair["relation"]
    lone = has[:, :, Role.LONE]
    # The full side's lone word takes the role that it has on the short side; two lone words are taken for surnames.
    lone_is_given = shared[:, Role.LONE] & (pair["left_over"][:, 0, Role.FAMILY] > 0)
    given_shared = shared[:, Role.GIVEN] | lone_is_given
    family_shared = shared[:, Role.FAMILY] | (shared[:, Role.LONE] & ~lone_is_given)
    middle_shared = shared[:, Role.MIDDLE] | shared[:, Role.NICKNAME]
    doubtful = (1 - pair["least_closeness"] / 3 < LEAST_CLOSENESS) | (pair["loose_known"][:, 0] > KNOWN_NAME)
    doubtful &= relation[:, [NICKNAME, CLIPPED]].sum(axis=1) == 0
    loose = np.where(doubtful, Level.SLIGHTLY, Level.TYPO)
    initial_only = (relation[:, INITIAL] > 0) & ~(middle_shared & (relation[:, INITIAL] <= 1))

    given_rules = {
        Level.MISSING: ~given_shared & ~middle_shared & ~has[:, :, Role.GIVEN].all(axis=1),
        Level.CONFLICT: pair["sex"][:, 1] > OPPOSITE_SEX,
        Level.MOSTLY: ~given_shared & middle_shared & (pair["conflict"][:, Role.GIVEN] == 0),
        Level.DIFFERENT: ~given_shared,
        Level.SLIGHTLY: pair["conflict"][:, Role.MIDDLE] > 0,
        Level.PART: initial_only,
    }
    given = np.where(np.where(lone_is_given, pair["loose_in_rest"], pair["loose_in_given"]) > 0, loose, Level.SAME)
    given = np.select(list(given_rules.values()), list(given_rules), given)
    no_surname = ~has[:, :, Role.FAMILY].all(axis=1)
    surname_left_over = (pair["left_over"][:, :, Role.FAMILY] > 0).any(axis=1)
    family_rules = {
        Level.MISSING: ~family_shared & no_surname & (given_shared | middle_shared | ~lone.any(axis=1)),
        Level.MOSTLY: ~family_shared & middle_shared & (pair["left_over"][:, 0, Role.FAMILY] == 0),
        Level.DIFFERENT: ~family_shared,
        Level.SLIGHTLY: (pair["conflict"][:, Role.FAMILY] > 0) | ((pair["role_changes"][:, 0] > 0) & ~given_shared),
        Level.PART: (initial_only & ~given_shared) | (~no_surname & surname_left_over & ~middle_shared),
    }
    family = np.where(pair["loose_in_rest"] > 0, loose, Level.SAME)
    return given, np.select(list(family_rules.values()), list(family_rules), family)


def compare_names(names: Profiles, uses: Floats, typed: Flags, left: Ints, right: Ints) -> NamePairs:
    """Each distinct pair of names is compared once, with the less full one as its short side."""
    place, keys = pd.factorize(pair_keys(np.maximum(left, right), np.minimum(left, right)))
    level = np.empty((2, len(keys)), np.int8)
    log_odds, clash = np.empty(len(keys), np.float32), np.empty(len(keys), np.bool_)
    for first in range(0, len(keys), BATCH):
        batch = slice(first, first + BATCH)
        one, other = keys[batch] >> 32, keys[batch] & 0xFFFFFFFF
        known = corpus_features(one == other, uses[one], uses[other], uses[other])
        features = pair_features(names, one, names, other, known)
        pair = features[:, : FEATURES.itemsize // 4].view(FEATURES)[:, 0]
        people = (names.kind[one] == Kind.PER) & (names.kind[other] == Kind.PER)
        level[:, batch] = np.where(people, _person_levels(pair), Level.MISSING)
        log_odds[batch] = list_log_odds(features, default_weights().links)
        clash[batch] = pair["conflict"][:, [Role.SUFFIX, Role.NUMBER]].any(axis=1)
        # A person is not the firm or the trust that bears their name, though the two may share an address.
        is_body = (pair["has_role"][:, :, [Role.LEGAL, Role.GENERIC]] > 0).any(axis=(1, 2))
        is_person = (pair["has_role"][:, :, Role.GIVEN] > 0).any(axis=1)
        clash[batch] |= (names.kind[one] != names.kind[other]) & ((typed[one] & typed[other]) | (is_body & is_person))
    return NamePairs(level[:, place], log_odds[place], clash[place])
