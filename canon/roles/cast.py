"""Who takes part in each document: its names by row, the subjects of its clauses, and whom "he" and "she" mean."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, best_by, first_by, lookup, pair_keys, sorted_distinct
from canon.names.parsed import Kind
from canon.names.parsing import Parser
from canon.roles.lexicon import lexicon
from canon.roles.reading import Reading, previous
from canon.roles.symbols import PERSON, among, classify

ASIDE = r"(?:\([^().]{0,40}\))"
"""Words in brackets."""
_VERB_AFTER_PAUSE = re.compile(rf"{ASIDE}?(?:,[^,.bxv]{{1,14}},|,w[^,.]{{1,20}},)?y*[bxveB]|,?wy*x?b")
"""What may follow a subject that its verb does not follow at once."""
LEAST_SURE_SEX = 0.6
ANTECEDENTS = 6
"""How many of the names before a pronoun it may stand for, beside the document's most named person."""
# How much each cue counts in choosing a pronoun's antecedent. These follow Lappin and Leass's salience factors.
SUBJECT_BONUS, OBLIQUE_PENALTY, SEX_BONUS, SEX_PENALTY, PER_SENTENCE = 2.0, 0.7, 0.5, 5.0, 1.2


@dataclass(frozen=True)
class Cast:
    """A member is one row in one document. Names are those of `Reading.name_token`."""

    reading: Reading
    member: Ints  # (names,)
    row: Ints  # (members,)
    kind: Ints
    document: Ints
    named_sex: Ints  # FEMALE, MALE or 0, as the row's names suggest

    @classmethod
    def gather(cls, reading: Reading, row: Ints, sex: Floats) -> "Cast":
        """`row` and `sex` are given for each of the `Names` that were read."""
        row, document = row[reading.name], reading.document(reading.name_token)
        member = pd.factorize(pair_keys(document, row))[0]
        first = first_by(member, int(member.max(initial=-1)) + 1)
        kind = classify(reading.symbol[reading.name_token[first]], "P", "O")
        row_sex = np.sign(np.bincount(row, (np.sign(sex) * (np.abs(sex) > LEAST_SURE_SEX))[reading.name])).astype(
            np.int8
        )
        return cls(reading, member, row[first], kind, document[first], row_sex[row[first]])

    @cached_property
    def count(self) -> Ints:
        """(members,) how often each is named."""
        return np.bincount(self.member)

    @cached_property
    def first_name(self) -> Ints:
        return first_by(self.member, len(self.row))

    @cached_property
    def _company(self) -> Ints:
        """(members,) one number for all the members of one kind in one document."""
        return self.document * 3 + self.kind

    @cached_property
    def share(self) -> Floats:
        """(members,) its share of its document's names of that kind."""
        return self.count / np.bincount(self._company, self.count)[self._company]

    @cached_property
    def peers(self) -> Ints:
        """(members,) how many members of its kind its document has."""
        return np.bincount(self._company)[self._company]

    @cached_property
    def opens(self) -> Flags:
        """(members,) whether its name begins the document, as the subject of an encyclopedia's article does."""
        token = self.reading.name_token[self.first_name]
        sentence = self.reading.first_sentence(self.document)
        return (token - self.reading.stops[sentence - 1] <= 3) & (np.diff(self.document, prepend=-1) > 0)

    def most_named(self, document: Ints, kind: Ints | int) -> Ints:
        """The first name of the most named member of a kind in each document, or -1."""
        best = best_by(self._company, self.count + self.opens, 3 * len(self.reading.chinese))
        return lookup(self.first_name, best[document * 3 + kind])

    def names_of(self, kind: int) -> Ints:
        return np.flatnonzero(self.kind[self.member] == kind)

    def name_at(self, token: Ints) -> Ints:
        """The name that each token is, or that it stands for if it is "he" or "her"; otherwise -1."""
        return np.where(token >= 0, self._name_by_token[token], -1)

    @cached_property
    def _name_by_token(self) -> Ints:
        name = np.full(len(self.reading.symbol), -1, np.int32)
        name[self.reading.name_token] = np.arange(len(self.member))
        name[self.pronouns] = self._antecedents
        return name

    @cached_property
    def subjects(self) -> Ints:
        """The tokens that seem to be the subject of a clause."""
        symbol, symbols = self.reading.symbol, self.reading.symbols
        noun = self.reading.where("POLNrTgnuC")
        noun = noun[~among(symbol[noun - 1], "pfoz")]
        verb = noun + 1 + (symbol[noun + 1] == ord("y"))
        # A past form before a preposition is more often a participle, as in "a firm based in Leeds".
        participle = among(symbol[verb + 1], "pf") & ~among(symbol[noun], "PN")
        found = among(symbol[verb], "bxvB") | ((symbol[verb] == ord("e")) & ~participle)
        paused = among(symbol[noun], "POrT") & among(symbol[noun + 1], "(,w")
        found[paused] = [_VERB_AFTER_PAUSE.match(symbols, token + 1) is not None for token in noun[paused].tolist()]
        name = self.reading.name_token[symbol[self.reading.name_token] == ord("P")]
        opening = among(symbol[name - 1], ".") & ~among(symbol[name + 1], "s&")
        apposed = among(symbol[name - 2], "rT") & (symbol[name - 1] == ord(",")) & (symbol[name + 1] == ord(","))
        apposed &= among(symbol[name + 2], "bxve")  # her father, Tom, was
        return sorted_distinct(np.concatenate([[0], noun[found], name[opening | apposed], self.reading.where("HIY")]))

    @cached_property
    def is_subject(self) -> Flags:
        """(tokens,)"""
        is_subject = np.zeros(len(self.reading.symbol), np.bool_)
        is_subject[self.subjects] = True
        return is_subject

    def subject_before(self, token: Ints) -> Ints:
        """The last subject before each token in its sentence, or -1."""
        subject = self.subjects[previous(self.subjects, token)[:, 0]]
        return np.where(self.reading.sentence(subject) == self.reading.sentence(token), subject, -1)

    @cached_property
    def pronouns(self) -> Ints:
        return self.reading.where("HhG")

    @cached_property
    def _antecedents(self) -> Ints:
        """For each pronoun, the most salient name before it whose sex agrees, or -1."""
        reading, token, people = self.reading, self.pronouns, self.names_of(PERSON)
        if not len(people):
            return np.full(len(token), -1)
        document = reading.document(token)
        recent = lookup(people, previous(reading.name_token[people], token, ANTECEDENTS))
        name = np.column_stack([recent, self.most_named(document, PERSON)])
        place, member = reading.name_token[name], self.member[name]
        agreement = self.named_sex[member] * lexicon().sex[reading.word[token]][:, None]
        distance = reading.sentence(token)[:, None] - reading.sentence(reading.name_token)[name]
        salience = (
            SUBJECT_BONUS * (self.is_subject[place] | self.opens[member])
            - OBLIQUE_PENALTY * among(reading.symbol[place - 1], "pfo&(")
            + np.where(agreement < 0, -SEX_PENALTY, SEX_BONUS * agreement)
            + np.log(self.count[member]) / 2
            - PER_SENTENCE * np.log1p(np.clip(distance, 0, 8))
            - np.arange(ANTECEDENTS + 1) / 10
        )
        possible = (name >= 0) & (self.document[member] == document[:, None]) & (place < token[:, None])
        salience[~possible] = -np.inf
        best = salience.argmax(axis=1)[:, None]
        chosen, agreed = np.take_along_axis(name, best, 1)[:, 0], np.take_along_axis(agreement, best, 1)[:, 0] >= 0
        return np.where(possible.any(axis=1) & agreed, chosen, -1)

    @cached_property
    def sex(self) -> Ints:
        """(members,) by its names or, failing that, by the pronouns that stand for it."""
        known = self._antecedents >= 0
        spoken = lexicon().sex[self.reading.word[self.pronouns[known]]]
        votes = np.bincount(self.member[self._antecedents[known]], spoken, len(self.row))
        return np.where(self.named_sex != 0, self.named_sex, np.sign(votes).astype(np.int8))

    @cached_property
    def references(self) -> Ints:
        """(members,) how many names and pronouns stand for it."""
        return self.count + np.bincount(self.member[self._antecedents[self._antecedents >= 0]], minlength=len(self.row))


def sex_of_names(names: pd.Series) -> Floats:
    """From -1 (surely a man's) to 1 (surely a woman's), for each name."""
    spelling, spellings = names.factorize()
    return Parser().parse(spellings.tolist(), np.full(len(spellings), Kind.PER)).sex[spelling]
