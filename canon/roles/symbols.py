"""The one-letter word classes in which a text is rewritten, so that regular expressions can find its phrases.

"Ada Kell, a former senator, said" becomes `P,ajr,e`.

| Symbols | Stand for |
|---|---|
| `P` `O` `L` | A whole name from the input: of a person, an organisation, anything else |
| `r` `T` `u` `g` | A noun for a person; the same with a capital; its plural; a noun for an organisation |
| `n` `j` `9` `y` | Any other noun; an adjective; a number; an adverb |
| `C` `J` `K` | Other words with a capital: any; an adjective ("Dutch"); a place or an acronym |
| `v` `e` `i` `x` | A verb: present; past; in -ing; auxiliary |
| `b` `B` | "Is" or "became"; "elected" or "named" |
| `a` `t` `d` `q` | "A"; "the"; "this"; "every" and other quantifiers |
| `h` `m` `k` `s` | "His" or "her"; "my" or "your"; "its" or "their"; the possessive ending |
| `H` `G` `I` `Y` `N` | "He" or "she"; "him"; "I"; "you"; any other pronoun |
| `f` `o` `z` `p` | "Of"; "to"; "as"; any other preposition |
| `&` `w` `c` | "And"; "who"; "when" and other subordinators |
| `.` `,` `(` `)` `"` `-` `:` | A sentence's end; a comma; brackets; a quote; a hyphen; a dash or colon |
"""

from functools import cache

import numpy as np

from canon.arrays import Flags, Ints

PERSON, ORGANISATION, OTHER = range(3)
"""The kinds of names, in the order of their symbols."""


@cache
def _classes(groups: tuple[str, ...]) -> Ints:
    table = np.full(128, len(groups), np.int8)
    for place, group in enumerate(groups):
        table[list(group.encode())] = place
    return table


def classify(symbols: Ints, *groups: str) -> Ints:
    """The place of the group that holds each symbol, or the number of groups if none does."""
    return _classes(groups).take(symbols)


def among(symbols: Ints, wanted: str) -> Flags:
    """Comparing bytes is many times quicker than the table of `classify`, even once for each wanted symbol."""
    found = np.zeros(np.shape(symbols), np.bool_)
    for symbol in wanted.encode():
        found |= symbols == symbol
    return found
