"""Names and offices as they are shown: apart from each other, and from the words that only describe a person."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints
from canon.names import conventions
from canon.names.parsed import NAME_ROLES, Kind, Names, Role
from canon.names.parsing import Parser
from canon.names.words import flags, key_of, strings

_BROKEN_WORD = r"[¬\x{ad}]\s*(\p{Ll})"


def completed_office(office: str, description: str) -> str:
    """The office with those words of a description that belong to it. The description ends in the office.

    Finance Minister and Deputy Mayor are offices. In "outspoken former Deputy Mayor", only the rank is kept, since a
    field that follows other words may be the end of a longer name, as in Green Party Senator.
    """
    before = description.removesuffix(office).split()
    ranks, fields = conventions.words("title.ranks"), conventions.words("title.modifiers")
    start = len(before)
    while start and key_of(before[start - 1]) in ranks:
        start -= 1
    if all(key_of(word) in ranks or key_of(word) in fields for word in before):
        start = 0
    return " ".join([*before[start:], office])


def _bare_name(text: str, names: Names, name: int) -> str:
    """The text without the office or the description before a person's name, and the one after a comma."""
    places = range(*names.tokens.starts[name : name + 2])
    roles = {names.role[place] for place in places}

    def forms(*wanted: Role) -> list[str]:
        return [names.forms[names.form[place]].rstrip(".-") for place in places if names.role[place] in wanted]

    found = [re.search(rf"\b{re.escape(form)}\b", text) for form in forms(*NAME_ROLES, Role.SUFFIX, Role.SALUTATION)]
    spans = [own.span() for own in found if own]
    if names.kind[name] != Kind.PER or len(spans) < len(found) or not forms(*NAME_ROLES):
        return text
    start, end = min(spans)[0], max(spans)[1]
    offices, extras = forms(Role.OFFICE), forms(Role.OFFICE) + [form for form in forms(Role.ASIDE) if form.islower()]
    is_full, is_addressed = {Role.GIVEN, Role.FAMILY} <= roles, Role.SALUTATION in roles
    if not (is_full or is_addressed):
        return text
    name_end, _, description = text[end:].partition(",")
    if any(form in description for form in extras):
        text = text[:end] + name_end
    is_regnal = not conventions.words("title.with_given_name").isdisjoint(map(key_of, offices))
    return text[start:] if not is_regnal and any(form in text[:start] for form in extras) else text


def _holding_extras(texts: pa.Array) -> Flags:
    """The texts that may hold an office or a description, which a lower-case word beside capitals is a sign of."""
    words = pc.utf8_split_whitespace(pc.utf8_lower(texts))
    is_office = pc.is_in(pc.utf8_rtrim(words.flatten(), ".,"), strings(conventions.words(*conventions.OFFICES)))
    titled = np.bincount(pc.list_parent_indices(words).to_numpy()[flags(is_office)], minlength=len(texts)) > 0
    return titled | flags(pc.match_substring_regex(texts, r"(^| )\p{Ll}{4}")) & ~flags(pc.utf8_is_lower(texts))


def display_names(texts: pa.Array, kinds: Ints) -> pa.Array:
    """Spellings as they would name a row: with broken words joined, and with Senator Ada Kell as Ada Kell.

    Senator Kell, Mrs. Owen Kell and Pope John Paul stay as they are. A kind of -1 is not known.
    """
    texts = pc.replace_substring_regex(texts, _BROKEN_WORD, r"\1")
    long = np.flatnonzero((kinds <= Kind.PER) & (pc.count_substring(texts, " ").to_numpy() > 1))
    if not len(chosen := long[_holding_extras(texts.take(long))]):
        return texts
    written = texts.take(chosen).to_pylist()
    names = Parser().parse(written, kinds[chosen])
    bare = strings(_bare_name(text, names, name) for name, text in enumerate(written))
    return pc.replace_with_mask(texts, np.bincount(chosen, minlength=len(texts)) > 0, bare.cast(texts.type))
