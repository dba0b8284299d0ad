"""What a corpus's own names show about its words and habits."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged, pair_keys, sum_by_pair
from canon.names import conventions
from canon.names.describing import LEANS
from canon.names.traits import has
from canon.names.words import flags, key_of

_VOTE_PSEUDO_COUNT = 1.5
_VOTES_OF_A_TITLE = 3  # Mr. Darcy says more than a word's place does
_SHARE_OF_A_TITLE = 0.3  # of the names that begin with a letter
_SETTLED = 3.5
_FEWEST_FOR_A_HABIT = 5
_NO_NAME = "comma opening closing quote slash number ordinal particle link generation credential roman"


def respellings(forms: pa.Array) -> dict[str, str]:
    """Keys for the lower-case words that need another than the usual one.

    Mueller takes the key of Müller. Hùng and Hưng keep their marks, if the corpus has both.
    """
    accented = {
        form.rstrip(".-") for form in pc.utf8_lower(forms.filter(pc.invert(pc.string_is_ascii(forms)))).to_pylist()
    }
    written_out = str.maketrans(dict(entry.split("=") for entry in conventions.written("spelling.written_out")))
    telling = set(conventions.written("spelling.telling_letters"))
    by_key = defaultdict(list)
    keys = {}
    for word in sorted(accented):
        by_key[key := key_of(word)].append(word)
        if (longer := word.translate(written_out)) != word and len(word) > 3:
            keys[key_of(longer)] = key
    surnames = conventions.words("person.commonest_surnames")
    for key, words in by_key.items():
        if len(words) > 1 and key not in surnames and not telling.isdisjoint("".join(words)):
            keys.update({word: word for word in words})
    return keys


class People:
    """The people's names of a corpus, reduced to the words that are probably names."""

    def __init__(self, words: Ragged, traits: Ints, leaning: Floats) -> None:
        """`words` holds places in `leaning`, and `traits` has an item for each of its tokens."""
        self.words, self.traits, self.leaning = words, traits, leaning
        title = has(traits, "salutation office") & ~has(traits, "known")
        self.named = ~(has(traits, _NO_NAME) | title)
        self.plain = np.bincount(words.owners[has(traits, "comma opening quote slash")], minlength=words.size) == 0
        self.names = words.keep(self.named)
        self.name_traits = traits[self.named]

    def _pairs(self) -> tuple[Ints, Ints]:
        """Where the first and the last word of each full name with no comma stand in `names`."""
        full = self.plain & (self.names.lengths > 1)
        first, last = self.names.starts[:-1][full], self.names.starts[1:][full] - 1
        spelt_out = ~has(self.name_traits[last], "letter letters capitals")
        return first[spelt_out], last[spelt_out]

    def surname_first(self) -> bool:
        """Whether most names that show their order put the surname first, with no comma."""
        first, last = (self.leaning[self.names.values[places]] for places in self._pairs())
        turned, usual = ((first > LEANS) & (last < -LEANS)).sum(), ((first < -LEANS) & (last > LEANS)).sum()
        return bool(turned >= _FEWEST_FOR_A_HABIT and turned > 2 * usual)

    def votes(self, surname_first: bool) -> Floats:
        """For each word, what its positions add to the log odds that it is a surname."""
        first, last = (self.names.values[places] for places in self._pairs())
        turned = self.leaning[first] - self.leaning[last] > (-1 if surname_first else 4) * LEANS
        given, family = [np.where(turned, last, first)], [np.where(turned, first, last)]

        words, traits = self.words, self.traits
        second = words.starts[:-1][words.lengths > 2] + 1
        comma = second[has(traits[second], "comma") & self.named[second - 1] & self.named[second + 1]]
        family.append(words.values[comma - 1])
        given.append(words.values[comma + 1])
        titles = words.starts[:-1][words.lengths == 2]
        titles = titles[~self.named[titles] & has(traits[titles], "salutation office")]
        addressed = words.values[titles[~has(traits[titles], "with_given_name with_either_name")] + 1]
        family.append(np.repeat(addressed, _VOTES_OF_A_TITLE))
        as_given, as_family = (np.bincount(np.concatenate(v), minlength=len(self.leaning)) for v in (given, family))
        votes = np.log((as_family + _VOTE_PSEUDO_COUNT) / (as_given + _VOTE_PSEUDO_COUNT))

        # A name that is written in both orders has one right order.
        reversed_too = pd.Index(pair_keys(last, first)).isin(pair_keys(first, last))
        alone = np.bincount(self.names.values[self.names.starts[:-1][self.names.lengths == 1]], minlength=len(votes))
        leaning = self.leaning + (alone > 0)
        settled = reversed_too & (leaning[last] - leaning[first] > LEANS / 2)
        votes[first[settled]], votes[last[settled]] = -_SETTLED, _SETTLED
        return votes

    def hyphenated(self) -> tuple[Ints, Ints]:
        """The pairs of words that some full name joins with a hyphen and another writes apart."""
        names = self.names
        left = np.flatnonzero((names.owners[:-1] == names.owners[1:]) & (names.lengths[names.owners[1:]] > 2))
        left = left[~has(self.name_traits[left], "letter")]
        pairs, joined = pair_keys(names.values[left], names.values[left + 1]), has(self.name_traits[left], "hyphen")
        both = left[joined][pd.Index(pairs[joined]).isin(pairs[~joined])]
        return names.values[both], names.values[both + 1]

    def attached(self) -> tuple[Ints, Ints]:
        """The pairs of a particle and a word that follow a name, as Van Susteren does in Greta Van Susteren."""
        owner = self.words.owners
        inner = (owner[:-2] == owner[2:]) & self.named[:-2] & has(self.traits[1:-1], "particle") & self.named[2:]
        particle = np.flatnonzero(inner & ~has(self.traits[:-2], "leading_surname salutation office")) + 1
        return self.words.values[particle], self.words.values[particle + 1]

    def titles_as_names(self) -> Ints:
        """The titles that end a name after a given name, as Lehrer, the German for teacher, may."""
        last = self.words.starts[1:][self.words.lengths > 1] - 1
        is_title = has(self.traits[last], "office") & ~has(self.traits[last], "lower after_name generation letters")
        return self.words.values[last[is_title & has(self.traits[last - 1], "given") & self.named[last - 1]]]

    def epithets(self) -> Flags:
        """For each word, whether it mostly stands beside full names that also occur without it, as All-Star does."""
        names, size = self.names, len(self.leaning)
        starts = names.starts[:-1]
        two = starts[self.plain & (names.lengths == 2)]
        two = two[~has(self.name_traits[two], "hyphen ordinary")]
        whole = pd.Index(pair_keys(names.values[two], names.values[two + 1])).unique()
        longer = np.flatnonzero(self.plain & (names.lengths > 2) & (names.lengths <= 5))
        start, end = starts[longer], names.starts[longer + 1]
        ends_whole = whole.get_indexer(pair_keys(names.values[end - 2], names.values[end - 1])) >= 0
        ends_whole &= ~has(self.name_traits[end - 3], "hyphen") & (self.leaning[names.values[end - 2]] < LEANS)
        starts_whole = whole.get_indexer(pair_keys(names.values[start], names.values[start + 1])) >= 0
        starts_whole &= ~has(self.name_traits[start + 1], "hyphen") & (self.leaning[names.values[start + 1]] > -LEANS)

        extra = names.places(longer)
        position = extra - np.repeat(start, end - start)
        before = np.repeat(ends_whole, end - start) & (extra < np.repeat(end - 2, end - start))
        after = np.repeat(starts_whole & ~ends_whole, end - start) & (position > 1)
        traits = self.name_traits[extra]
        ordinary = has(traits, "ordinary")
        possible = ~has(traits, "letter letters given iberian bound leading_surname")
        # One sighting is enough for a dictionary word that is nobody's name.
        weight = (before & possible) * (1 + ordinary) + 2 * (after & ordinary)
        # Sightings beside one surname count once: Aung is no epithet of Suu Kyi.
        surname = np.repeat(names.values[end - 1], end - start)
        word, _, beside_surname = sum_by_pair(names.values[extra], surname, weight)
        sightings = np.bincount(word, np.minimum(beside_surname, 1), size) + np.bincount(
            names.values[extra], weight > 1, size
        )
        beside = np.bincount(names.values[extra], weight > 0, size)
        return (sightings >= 2) & (beside > 0.6 * np.bincount(names.values, minlength=size))

    def is_title(self, letter: int, is_spelt_out: bool) -> bool:
        """Whether a letter that begins names is a title here, as M. is in French. Some corpora also spell it out."""
        words, traits = self.words, self.traits
        with_initial = np.flatnonzero(words.lengths > 1)
        with_initial = with_initial[has(traits[words.starts[with_initial]], "letter")]
        first = words.starts[with_initial]
        own = words.values[first] == letter
        if not own.any() or own.mean() < _SHARE_OF_A_TITLE:
            return False
        is_long = self.names.lengths[with_initial] > 2
        before_full_name = has(traits[first + 1], "office") | (is_long & (self.leaning[words.values[first + 1]] < 0))
        far_too_common = own.sum() >= 2 * _FEWEST_FOR_A_HABIT and own.mean() > 0.5
        return bool(is_spelt_out or far_too_common or before_full_name[own].sum() > before_full_name[~own].sum())


def attached_articles(keys: pa.Array, tokens: Ragged) -> dict[str, str]:
    """Keys for words such as Alsabahi, if the corpus also writes al-Sabahi."""
    articles = sorted(conventions.words("person.attached"))
    is_article = flags(pc.is_in(keys, pa.array(articles)))[tokens.values]
    following = np.unique(tokens.values[1:][is_article[:-1]])
    return {article + key: key for key in keys.take(following).to_pylist() if len(key) > 4 for article in articles}
