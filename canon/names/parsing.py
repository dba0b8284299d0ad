"""The parser of people's, organisations' and places' names. docs/names.md says how it reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.names import conventions, han, learning
from canon.names.assembling import assemble
from canon.names.describing import Described, describe, leaning_traits
from canon.names.kinds.judging import judge_kinds, learn_kinds
from canon.names.kinds.usage import Mentions
from canon.names.parsed import TITLE_ROLES, Kind, Names, Role, from_words
from canon.names.reading import Batch, read_batch
from canon.names.splitting import Split
from canon.names.traits import bits, has, trait_names
from canon.names.words import flags, is_han, mapped, pack_texts, strings, unpack_texts

_SEED_VOTES = {Role.GIVEN: -4.0, Role.MIDDLE: -1.0, Role.FAMILY: 4.0}
_SEED_TRAITS = {
    Role.SALUTATION: "salutation",
    Role.OFFICE: "office",
    Role.SUFFIX: "generation",
    Role.LEGAL: "legal",
    Role.ASIDE: "epithet",
    Role.GIVEN: "known",
    Role.FAMILY: "known",
}
_WEAKEST_VOTE = 0.6


def _pair_texts(keys: pa.Array, left: Ints, right: Ints) -> pa.Array:
    return pc.binary_join_element_wise(keys.take(left), keys.take(right), pa.scalar("-", pa.large_string()))


def _pairs_among(tokens: Ragged, keys: pa.Array, pairs: Sequence[str], among: Flags) -> Ints:
    """The tokens that begin one of the pairs, `among` some names."""
    begins = flags(pc.is_in(keys, strings(pair.partition("-")[0] for pair in pairs)))[tokens.values]
    owner = tokens.owners
    left = np.flatnonzero(begins[:-1] & (owner[:-1] == owner[1:]) & among[owner[1:]])
    written = _pair_texts(keys, tokens.values[left], tokens.values[left + 1])
    return left[flags(pc.is_in(written, strings(pairs)))]


@dataclass
class Parser:
    """Parses names with what it has learnt from one corpus. `Parser()` knows only the word lists."""

    votes: dict[str, float] = field(default_factory=dict)  # added to a key's log odds of being a surname
    traits: dict[str, int] = field(default_factory=dict)  # added to a key's traits
    respelt: dict[str, str] = field(default_factory=dict)  # the keys of some lower-case words
    whole: frozenset[str] = frozenset()  # Chinese words that hold no surname
    hyphenated: tuple[str, ...] = ()  # pairs of keys, such as "jean-luc", that are one name with or without the hyphen
    attached: tuple[str, ...] = ()  # pairs of keys, such as "van-hollen", that are a particle and a surname
    initial_titles: tuple[str, ...] = ()  # letters that are titles at the start of a name
    surname_first: bool = False
    kind_prior: tuple[float, ...] = (0.0, -0.7, -0.7)
    name_kinds: dict[str, int] = field(default_factory=dict)  # names whose use in the corpus overrules their words
    _fitted: tuple[Sequence[str], Batch, Ints] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        kinds: Ints,
        counts: Ints | None = None,
        known_roles: Mapping[str, Role] = {},
        mentions: Mentions | None = None,
    ) -> "Parser":
        """Learn from a corpus's distinct spellings.

        Args:
            texts: The spellings.
            kinds: The `Kind` of each, or -1 if it is not known.
            counts: The mentions of each. A spelling with none is not learnt from; the others count once each, so
                that one famous name does not decide what its words are.
            known_roles: The roles of some keys, such as those in the seeds' cells.
            mentions: Where the spellings are used, which helps to tell the kinds that are not known.
        """
        batch = read_batch(texts, np.asarray(kinds, np.int8))
        split, described = batch.split, batch.described
        uses = np.ones(len(texts), np.int64) if counts is None else np.asarray(counts)
        kind, prior, exceptions = learn_kinds(batch, uses, mentions)
        parser = cls(kind_prior=tuple(prior.tolist()), name_kinds=exceptions)
        is_person = (kind == Kind.PER) & (uses > 0)
        parser.respelt = learning.attached_articles(split.keys, split.tokens) | learning.respellings(split.forms)
        people = [text for text, own in zip(batch.unspaced_texts, is_person[batch.unspaced], strict=True) if own]
        seeded = {key for key, role in known_roles.items() if role == Role.GIVEN and not key.isascii()}
        parser.whole = frozenset(han.whole_words(people) | seeded)
        parser._learn_words(split.tokens.take(np.flatnonzero(is_person)), split.keys, described)
        for key, role in known_roles.items():
            parser.votes[key] = parser.votes.get(key, 0.0) + _SEED_VOTES.get(role, 0.0)
            parser.traits[key] = bits(_SEED_TRAITS.get(role, ""))
        parser._fitted = texts, batch, kind
        return parser

    def _learn_words(self, tokens: Ragged, keys: pa.Array, described: Described) -> None:
        encoded = keys.dictionary_encode()
        words, form_word = encoded.dictionary, encoded.indices.to_numpy()
        leaning = np.zeros(len(words))
        leaning[form_word] = described.leaning
        traits = (described.traits | leaning_traits(described.leaning))[tokens.values]
        people = learning.People(Ragged(tokens.starts, form_word[tokens.values]), traits, leaning)
        self.surname_first = people.surname_first()
        votes = people.votes(self.surname_first)
        telling = np.abs(votes) > _WEAKEST_VOTE
        self.votes = dict(zip(words.filter(telling).to_pylist(), votes[telling].tolist(), strict=True))
        self.traits = dict.fromkeys(words.filter(people.epithets()).to_pylist(), bits("epithet"))
        self.traits |= dict.fromkeys(words.take(people.titles_as_names()).to_pylist(), bits("known"))
        self.hyphenated, self.attached = (
            tuple(sorted(_pair_texts(words, *pairs).unique().to_pylist()))
            for pairs in (people.hyphenated(), people.attached())
        )
        self.initial_titles = tuple(
            letter
            for _, in_full, letter in conventions.groups("salutation.initials")
            if people.is_title(words.index(letter).as_py(), is_spelt_out=words.index(in_full).as_py() >= 0)
        )

    def leaning(self, words: Sequence[str]) -> Floats:
        """For each key, the log odds that it is a surname and not a given name."""
        keys = strings(words)
        return describe(keys, keys).leaning + mapped(keys, self.votes, np.float32)

    def parse(self, texts: Sequence[str], kinds: Ints) -> Names:
        """Parse names. A kind of -1 is worked out from the name's words and from the fitted corpus's other names."""
        kinds = np.asarray(kinds, np.int8)
        fitted, self._fitted = self._fitted, None
        if fitted and fitted[0] == texts and np.array_equal(fitted[1].kinds, kinds):
            _, batch, kind = fitted
        else:
            batch = read_batch(texts, kinds)
            kind = judge_kinds(batch, self.kind_prior, self.name_kinds)
        place = np.where(kind == Kind.PER, np.int32(-1), batch.place)
        names = self._parse_spaced(batch, kind, place)
        if not batch.unspaced_texts:
            return names
        chosen = np.flatnonzero(batch.unspaced)
        seeded = {key: traits for key, traits in self.traits.items() if is_han(key)}
        titles = tuple(key for key, traits in seeded.items() if traits & bits("salutation office"))
        learnt = han.Learnt(self.whole, titles, {key for key in seeded if self.votes.get(key, 0) > 0})
        read = [han.read_unspaced(*pair, learnt) for pair in zip(batch.unspaced_texts, kind[chosen], strict=True)]
        sexes = conventions.title_sexes()
        sex = np.array([sum(sexes.get(w.key, 0) for w in words if w.role in TITLE_ROLES) for words in read]).clip(-1, 1)
        order = np.arange(names.size)
        order[chosen] = names.size + np.arange(len(chosen))
        return names.followed_by(from_words(read, kind[chosen], sex, place[chosen])).take(order)

    def _parse_spaced(self, batch: Batch, kind: Ints, place: Ints) -> Names:
        tokens, forms, keys = batch.split
        traits = batch.described.traits | mapped(keys, self.traits, np.int64)
        traits |= leaning_traits(batch.described.leaning + mapped(keys, self.votes, np.float32))
        traits[has(traits, "letter letters")] &= ~bits("given family surely")
        token_traits = traits[tokens.values]
        if self.hyphenated:
            # A hyphen must leave two names: Jean Luc may be a whole name.
            units = np.bincount(tokens.owners[~has(token_traits, "hyphen salutation office")], minlength=tokens.size)
            token_traits[_pairs_among(tokens, keys, self.hyphenated, units > 2)] |= bits("hyphen")
        if self.attached:
            token_traits[_pairs_among(tokens, keys, self.attached, kind == Kind.PER)] |= bits("attached")
        if self.initial_titles:
            first = tokens.starts[:-1][(tokens.lengths > 1) & (kind == Kind.PER)]
            # After a description too: le président, M. Paul Roy
            after_comma = np.flatnonzero(has(token_traits[:-3], "comma") & has(token_traits[2:-1], "given")) + 1
            first = np.append(first, after_comma[after_comma + 2 < tokens.starts[tokens.owners[after_comma] + 1]])
            titled = first[flags(pc.is_in(keys, strings(self.initial_titles)))[tokens.values[first]]]
            token_traits[titled] = token_traits[titled] & ~bits("letter") | bits("salutation")
        if self.respelt:
            found = pc.index_in(pc.utf8_rtrim(pc.utf8_lower(forms), ".-"), strings(self.respelt))
            keys = pc.coalesce(strings(self.respelt.values()).take(found), keys)
        return assemble(
            Split(tokens, forms, keys), traits, token_traits, batch.described.sex, kind, place, self.surname_first
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Plain arrays, from which `from_arrays` makes the same parser."""
        return {
            "voted_words": pack_texts(list(self.votes)),
            "votes": np.array(list(self.votes.values()), np.float64),
            "marked_words": pack_texts(list(self.traits)),
            "marks": pack_texts([trait_names(traits) for traits in self.traits.values()]),
            "respelt_words": pack_texts(list(self.respelt)),
            "respelt_keys": pack_texts(list(self.respelt.values())),
            "whole_words": pack_texts(sorted(self.whole)),
            "hyphenated": pack_texts(self.hyphenated),
            "attached": pack_texts(self.attached),
            "initial_titles": pack_texts(self.initial_titles),
            "surname_first": np.array(self.surname_first),
            "kind_words": pack_texts(list(self.name_kinds)),
            "word_kinds": np.array(list(self.name_kinds.values()), np.int8),
            "kind_prior": np.array(self.kind_prior),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Parser":
        def texts(name: str) -> list[str]:
            return unpack_texts(arrays[name])

        return cls(
            votes=dict(zip(texts("voted_words"), arrays["votes"].tolist(), strict=True)),
            traits=dict(zip(texts("marked_words"), map(bits, texts("marks")), strict=True)),
            respelt=dict(zip(texts("respelt_words"), texts("respelt_keys"), strict=True)),
            whole=frozenset(texts("whole_words")),
            hyphenated=tuple(texts("hyphenated")),
            attached=tuple(texts("attached")),
            initial_titles=tuple(texts("initial_titles")),
            surname_first=bool(arrays["surname_first"]),
            name_kinds=dict(zip(texts("kind_words"), arrays["word_kinds"].tolist(), strict=True)),
            kind_prior=tuple(arrays["kind_prior"].tolist()),
        )
