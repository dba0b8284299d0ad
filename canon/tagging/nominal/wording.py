"""Features in plain words, for explanations. Stored models hold the codes, so this wording is free to change."""

from collections.abc import Callable, Mapping

# rjieba's tags. One that is not listed is a subdivision of the tag that it begins with.
PARTS_OF_SPEECH = {
    "a": "adjective",
    "an": "adjective used as a noun",
    "b": "attributive adjective",
    "c": "conjunction",
    "d": "adverb",
    "e": "interjection",
    "eng": "Latin letters",
    "f": "word of position",
    "g": "part of a word",
    "h": "prefix",
    "i": "idiom",
    "j": "abbreviation",
    "k": "suffix",
    "l": "set phrase",
    "m": "number",
    "n": "noun",
    "nr": "person's name",
    "ns": "place's name",
    "nt": "organisation's name",
    "nz": "other name",
    "o": "sound word",
    "p": "preposition",
    "q": "measure word",
    "r": "pronoun",
    "s": "word of place",
    "t": "word of time",
    "u": "particle",
    "uj": "的",
    "v": "verb",
    "vn": "verb used as a noun",
    "x": "punctuation or unknown",
    "y": "final particle",
    "z": "descriptive word",
}
MEANINGS = {
    "unknown": "not in the dictionary",
    "other": "no entity",
    "organization": "organisation",
    "polity": "political unit",
    "institution": "organisation or its building",
    "name.organization": "organisation's name",
    "name.other": "other name",
    "name.person": "person's name",
    "name.place": "place's name",
    "name.polity": "name of a country, region or town",
    "person.courtesy": "courtesy title",
    "person.nation": "member of a people",
}
QUALIFIERS = {"generic": "often the end of a name", "inferred": "judged by its form", "verbal": "also a verb"}
WORD_EDGES = {
    "inside": "starts and ends inside a word",
    "start": "ends inside a word",
    "end": "starts inside a word",
    "whole": "whole",
}
OVERLAPS = {"none": "none", "left": "at its start", "right": "at its end", "both": "at both ends"}
TRAINED_AS = {"PER": "person", "ORG": "organisation", "GPE": "political unit", "LOC": "location", "FAC": "facility"}


def _part_of_speech(tag: str) -> str:
    return next((PARTS_OF_SPEECH[tag[:size]] for size in (3, 2, 1) if tag[:size] in PARTS_OF_SPEECH), tag)


def _meaning(value: str) -> str:
    """A dictionary category, which a remark may follow after a comma. A user's own category stays as it is."""
    category, comma, remark = value.partition(", ")
    kind, _, detail = category.partition(".")
    if category.startswith("name tagged "):
        category = "an unlisted name"
    elif category in MEANINGS:
        category = MEANINGS[category]
    elif detail in QUALIFIERS:
        category = f"{MEANINGS.get(kind, kind)} ({QUALIFIERS[detail]})"
    elif kind == "thing" and detail:
        category = f"thing ({detail})"
    return category + comma + remark


def _fit(value: str) -> str:
    edges, _, words = value.partition(", ")
    return f"{words} words, {WORD_EDGES[edges]}" if words else WORD_EDGES[edges]


def _record(value: str) -> str:
    label, *how_often = value.split(", ")
    if not how_often:
        return value
    return f"marked {'once' if how_often[-1] == 'once' else how_often[0]} as {TRAINED_AS[label]}"


def _degree(most: int) -> Callable[[str], str]:
    return lambda value: ("little", "somewhat", "much")[3 * int(value) // (most + 1)]


# Each atom's name, and the function that words its value.
ATOMS: dict[str, tuple[str, Callable[[str], str]]] = {
    "word": ("word", str),
    "word-1": ("word before", str),
    "word+1": ("word after", str),
    "tag": ("part of speech", _part_of_speech),
    "tag-1": ("part of speech before", _part_of_speech),
    "tag+1": ("part of speech after", _part_of_speech),
    "tag-2": ("part of speech two before", _part_of_speech),
    "tag+2": ("part of speech two after", _part_of_speech),
    "last": ("last character", str),
    "last2": ("last two characters", str),
    "first": ("first character", str),
    "length": ("length", str),
    "char-1": ("character before", str),
    "char+1": ("character after", str),
    "chars-2": ("two characters before", str),
    "chars+2": ("two characters after", str),
    "fit": ("word boundaries", _fit),
    "inside": ("lies within", str),
    "word<np": ("word before the phrase", str),
    "word>np": ("word after the phrase", str),
    "tag<np": ("part of speech before the phrase", _part_of_speech),
    "tag>np": ("part of speech after the phrase", _part_of_speech),
    "opening": ("the phrase opens with", _part_of_speech),
    "category": ("meaning", _meaning),
    "category+1": ("meaning of the word after", _meaning),
    "kind": ("broad meaning", _meaning),
    "kind-1": ("broad meaning of the word before", _meaning),
    "kind+1": ("broad meaning of the word after", _meaning),
    "tail": ("meaning of its ending", _meaning),
    "stem": ("meaning of its beginning", _meaning),
    "cover": ("longer word around it", _meaning),
    "crossed": ("another word overlaps it", OVERLAPS.__getitem__),
    "record": ("in training", _record),
    "verb": ("verb or preposition before", str),
    "verb+1": ("verb after", str),
    "role": ("place in the clause", lambda value: value.replace("opens", "at the start")),
    "equated": ("equated with", _meaning),
    "apposed": ("followed by", _meaning),
    "named": ("name before it", _meaning),
    "lead": ("name in the phrase", _meaning),
    "leader": ("sort of name in the phrase", lambda value: value.replace("polity", "political unit")),
    "foreign": ("the characters before look like a name", _degree(12)),
    "foreign-self": ("its characters look like a name", _degree(8)),
    "modifiers": ("number of modifiers", str),
    "determiner": ("word before the modifiers", str),
    "quoted": ("within", str),
}
# A cluster's number says nothing to a reader, so it is shown by the word that is in it.
CLUSTERS = {
    "cluster": ("word is used like", "word"),
    "cluster-1": ("word before is used like", "word-1"),
    "cluster+1": ("word after is used like", "word+1"),
    "tail-cluster": ("its ending is used like that of", "word"),
    "verb-cluster": ("verb before is used like", "verb"),
    "verb+1-cluster": ("verb after is used like", "verb+1"),
}


def in_plain_words(values: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """For each of one candidate's atoms, its name and its value as a reader sees them."""
    worded = {}
    for atom, value in values.items():
        if atom in CLUSTERS:
            name, word = CLUSTERS[atom]
            worded[atom] = name, "none" if value == "0" else values[word]
        else:
            name, say = ATOMS[atom]
            worded[atom] = name, say(value)
    return worded
