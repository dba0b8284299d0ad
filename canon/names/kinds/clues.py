"""What a name's own words say about its kind. Each clue is one input of a small network."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.names import han
from canon.names.describing import leaning_traits
from canon.names.kinds.weights import ALONE, EARLIER, KINDS, LAST, SCORE_STEP, Weights
from canon.names.reading import Batch
from canon.names.traits import has
from canon.names.words import key_of, strings

_NAMES_AT_ONCE = 20_000


class Layout(NamedTuple):
    """Where each token stands in its name."""

    names: Ragged
    first: Flags
    last: Flags
    main: Flags  # whether it comes before any comma or bracket
    position: Ints  # one of POSITIONS, or -1 for punctuation and numbers. LAST is the last word of the main part.

    @classmethod
    def of(cls, names: Ragged, traits: Ints) -> "Layout":
        owner, place = names.owners, np.arange(len(traits))
        first, last = place == names.starts[owner], place == names.starts[owner + 1] - 1
        marks = np.cumsum(has(traits, "comma opening"))
        main = marks == np.append(0, marks)[names.starts[owner]]
        article = first & ~last & has(traits, "link") & ~has(traits, "known")
        is_word = ~has(traits, "comma opening closing quote slash number") & ~article
        position = np.where(is_word, EARLIER, -1)
        words = np.flatnonzero(is_word & main)
        position[words[np.diff(owner[words], append=-1) != 0]] = LAST
        position[is_word & (np.bincount(owner[is_word], minlength=names.size) == 1)[owner]] = ALONE
        return cls(names, first, last, main, position)

    def total(self, tokens: Flags) -> Ints:
        return np.bincount(self.names.owners[tokens], minlength=self.names.size)

    def holds(self, tokens: Flags) -> Flags:
        return self.total(tokens) > 0


def _organisation_clues(layout: Layout, traits: Ints) -> Iterator[Flags | Floats]:
    names, first, last, main, _ = layout
    known, dotted = has(traits, "known"), has(traits, "dotted")
    legal = has(traits, "legal") & (main | np.roll(has(traits, "comma"), 1)) & ~(first & last)
    # Kell SA may be initials, and Li Na is a person.
    doubtful = first | (~dotted & (known | (has(traits, "capitals letters") & np.roll(first, 1))))
    yield layout.holds(legal & ~doubtful)
    yield layout.holds(legal & ~known)
    # Senate is no head in Senate Leader Ada Kell.
    offices = np.cumsum(has(traits, "office") & ~known & ~last)
    in_office = has(traits, "modifier") & (offices[names.starts[names.owners + 1] - 1] > offices)
    head = has(traits, "organisation_head") & main & ~in_office
    yield layout.holds(head & ~known)
    yield layout.holds(head)
    yield layout.holds(has(traits, "conjunction") & main & ~has(traits, "letter"))
    ordinary = has(traits, "ordinary") & main & ~has(traits, "salutation office link particle place_head")
    mostly_ordinary = layout.total(ordinary) > layout.total(main & ~ordinary & ~has(traits, "link number"))
    yield np.minimum(layout.total(ordinary), 3) * (mostly_ordinary & (names.lengths > 1))
    yield layout.holds(first & last & has(traits, "letters capitals") & ~known)


def _person_clues(layout: Layout, traits: Ints) -> Iterator[Flags]:
    _, first, last, _, _ = layout
    known, title, head = (has(traits, names) for names in ("known", "salutation office", "organisation_head"))
    given, after_title = has(traits, "given") & known, np.roll(title, 1) & ~first
    yield layout.holds(first & ~last & has(traits, "salutation"))
    yield layout.holds(title & ~last & ~known)
    yield layout.holds(first & ~last & title)
    yield layout.holds(given & (first & ~last | after_title))
    yield layout.holds(given & np.roll(has(traits, "comma"), 1) & ~first)
    yield layout.holds(first & ~last & known & ~has(traits, "given family qualifier"))
    yield layout.holds(given & after_title & ~last & ~np.roll(head, -1) & ~np.roll(head, -2))
    yield layout.holds(has(traits, "letter") & ~(first & last))
    yield layout.holds(has(traits, "letters") & ~(first & last) & ~has(traits, "legal"))
    yield layout.holds(has(traits, "family") & (last | first) & ~head)
    yield layout.holds(has(traits, "generation patronymic roman") & ~first)
    yield layout.holds(has(traits, "particle bound") & ~last)


def _place_clues(layout: Layout, traits: Ints, is_place: Flags, town_sizes: Ints) -> Iterator[Flags | Floats]:
    _, first, last, main, position = layout
    head = has(traits, "place_head") & (first | last) & main
    yield layout.holds(head & ~has(traits, "known"))
    yield layout.holds(head)
    yield layout.holds(has(traits, "place") & ~main & last)
    is_name = layout.holds((position == ALONE) & has(traits, "known"))
    for sign in is_place, town_sizes[:, 0] > 0, town_sizes[:, 0] / 10, town_sizes[:, 1] > 0:
        yield sign
        yield sign * is_name


def _shape_clues(layout: Layout, traits: Ints) -> Iterator[Flags]:
    words = layout.total(layout.position >= 0)
    yield from (words == 1, words == 2, words == 3, words > 3)
    yield layout.holds(~layout.main)
    yield layout.holds(has(traits, "number ordinal") & ~has(traits, "year") & layout.main)
    yield layout.holds(has(traits, "link") & ~layout.first & ~has(traits, "known"))
    yield layout.holds(has(traits, "link") & layout.first & ~has(traits, "known"))
    for position in ALONE, LAST:
        for trait in "known", "given", "ordinary", "leading_surname":
            yield layout.holds((layout.position == position) & has(traits, trait))


def endings(keys: pa.Array) -> pa.Array:
    """What stands in `Weights.words` for a word that is not listed: a hyphen and its last three letters."""
    return pc.utf8_replace_slice(pc.utf8_slice_codeunits(keys, -3), 0, 0, "-")


def _word_clues(owner: Ints, position: Ints, word: Ints, size: int, weights: Weights) -> Iterator[Floats]:
    """The scores of the words in each position, and how many words have none."""
    for own in ALONE, LAST, EARLIER:
        chosen = np.flatnonzero(position == own)
        name, listed = owner[chosen], word[chosen]
        scale = np.sqrt(np.maximum(np.bincount(name, minlength=size), 1))
        for values in *(SCORE_STEP * weights.word_scores[listed, own].T / 2), listed < 0:
            yield np.bincount(name, values, size) / scale


def character_positions(texts: list[str]) -> tuple[Ints, Ints, pa.Array]:
    """The name, the position and the key of each character of some names that have no spaces."""
    keys = [key_of(han.BRACKETS.sub("", unicodedata.normalize("NFKC", text))) for text in texts]
    characters = Ragged.from_lengths(list(map(len, keys)), np.arange(sum(map(len, keys))))
    position = np.full(len(characters.values), EARLIER)
    position[characters.starts[:-1][characters.lengths > 0]] = ALONE
    position[characters.starts[1:][characters.lengths > 0] - 1] = LAST
    return characters.owners, position, strings("".join(keys))


def _unspaced_clues(texts: list[str], is_place: Flags, town_sizes: Ints, weights: Weights) -> Iterator[Flags | Floats]:
    owner, position, characters = character_positions(texts)
    yield from _word_clues(owner, position, weights.find("words", characters), len(texts), weights)
    yield from np.reshape(list(map(han.kind_evidence, texts)), (-1, len(KINDS))).T
    lengths = np.bincount(owner, minlength=len(texts))
    yield from (lengths <= 2, lengths == 3, lengths == 4, lengths > 4, is_place, town_sizes.max(axis=1) > 0)


def whole_keys(batch: Batch) -> pa.Array:
    """Each name's keys, with spaces between them."""
    tokens, _, keys = batch.split
    lists = pa.LargeListArray.from_arrays(tokens.starts, keys.take(tokens.values))
    joined = pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
    return pc.replace_with_mask(joined, batch.unspaced, strings(map(key_of, batch.unspaced_texts)))


def clues(batch: Batch, chosen: Ints, keys: pa.Array, weights: Weights) -> Iterator[Floats]:
    """(names, clues) for the `chosen` names, a part at a time. `keys` holds their `whole_keys`."""
    form_traits = batch.described.traits | leaning_traits(batch.described.leaning)
    form_word, unspaced_place = weights.find("words", batch.split.keys), np.cumsum(batch.unspaced) - 1
    unlisted, form_ending = np.flatnonzero(form_word < 0), np.full(len(form_word), -1)
    form_ending[unlisted] = weights.find("words", endings(batch.split.keys.take(unlisted)))
    for start in range(0, len(chosen), _NAMES_AT_ONCE):
        part = chosen[start : start + _NAMES_AT_ONCE]
        names, is_place = batch.split.tokens.take(part), batch.place[part] >= 0
        town_sizes = weights.town_sizes[weights.find("towns", keys[start : start + _NAMES_AT_ONCE])]
        traits = form_traits[names.values]
        layout = Layout.of(names, traits)
        spaced = [
            *_organisation_clues(layout, traits),
            *_person_clues(layout, traits),
            *_place_clues(layout, traits, is_place, town_sizes),
            *_shape_clues(layout, traits),
            *_word_clues(names.owners, layout.position, form_word[names.values], names.size, weights),
            *_word_clues(names.owners, layout.position, form_ending[names.values], names.size, weights),
        ]
        own = np.flatnonzero(batch.unspaced[part])
        texts = [batch.unspaced_texts[place] for place in unspaced_place[part[own]].tolist()]
        unspaced = list(_unspaced_clues(texts, is_place[own], town_sizes[own], weights))
        table = np.zeros((len(spaced) + len(unspaced), len(part)), np.float32)
        table[: len(spaced)] = spaced
        table[: len(spaced), own], table[len(spaced) :, own] = 0, unspaced
        yield table.T


def own_evidence(batch: Batch, chosen: Ints, keys: pa.Array, weights: Weights) -> Floats:
    """(names, KINDS) the log likelihood of each kind, up to a constant for each name."""
    return np.concatenate([weights.network(part) for part in clues(batch, chosen, keys, weights)])
