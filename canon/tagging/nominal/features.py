"""The features of candidate heads.

An atom is one observation about every candidate of a batch, such as the word before it. A template joins atoms, and a
feature is a template with its atoms' values, held as one 64-bit key. Values turn into text only to explain a decision.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.tagging.engine.hashing import keys_of, mix
from canon.tagging.nominal.batch import LONGEST_WORD, Batch, last_marked, next_marked
from canon.tagging.nominal.heads import RECORDS, HeadList
from canon.tagging.nominal.phrases import LINKING_VERBS, NAME_TAGS, VERB_TAGS, Phrases
from canon.tagging.nominal.wording import in_plain_words

# The first three groups are the paper's, in its order. Stored models depend on what these names mean.
TEMPLATES = {
    "simple": "word tag word-1 word+1 tag-1 tag+1 tag-1,word word,tag+1 last",
    "syntactic": "word<np tag<np word>np tag>np",
    "semantic": "category word-1,category tag-1,category category,word+1 category,tag+1",
    "character": "first last2 length,fit fit,word fit,tag fit,last,length char-1 char+1 char-1,word word,char+1 "
    "char-1,last last,char+1 char-1,first chars-2 chars+2 fit,inside fit,tag-1,tag+1 first,length,fit tag,last "
    "first,tag-1 last,tag+1",
    "context": "word-1,word word,word+1 verb,kind verb+1,kind verb,word verb+1,word tag-2,tag-1,kind kind,tag+1,tag+2 "
    "word<np,kind word>np,kind equated equated,kind apposed,kind named,kind named,last role,kind role,word "
    "kind-1,kind kind,kind+1 kind-1,last kind,fit,length cover,kind cover,last crossed,fit,kind tail,kind "
    "tail,last,fit stem,last,kind stem,tail,kind,fit quoted,kind quoted "
    "foreign,kind foreign,last foreign,named foreign,category foreign-self,kind,length named,word lead,kind lead,word "
    "lead,last,role leader,category leader,category,opening leader,word leader,modifiers,category opening,kind "
    "tag-1,kind,role role,category kind,category+1,role determiner,category "
    "record record,kind record,fit record,role record,leader record,cover",
    "cluster": "cluster cluster,fit cluster,last cluster-1 cluster+1 cluster-1,kind kind,cluster+1 verb-cluster,kind "
    "verb+1-cluster,kind tail-cluster",
}
FITS = [edges + words for words in ("", ", two", ", several") for edges in ("inside", "start", "end", "whole")]
ROLES = [
    f"{opening}, {closing}"
    for opening in ("opens", "after a verb", "after a preposition", "after another word")
    for closing in ("modifier", "head", "ends the clause")
]
LEADERS = ("none", "a name", "a polity's name", "a name, further back", "a polity's name, further back")
LOCATIVES = "里 内 中 上 外 前 旁 里面 附近 门口 周围 之内 之中 内部"


class Atom(NamedTuple):
    keys: NDArray
    describe: Callable[[int], str]


@cache
def templates(groups: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
    """The group and the atoms of each template in use."""
    return [(group, tuple(template.split(","))) for group in groups for template in TEMPLATES.get(group, "").split()]


def coded(codes: NDArray, names: Sequence[str]) -> Atom:
    return Atom(keys_of(names)[codes], lambda i: names[codes[i]])


def numbered(numbers: NDArray) -> Atom:
    return Atom(numbers.astype(np.uint64), lambda i: str(numbers[i]))


class Features:
    """The features of the spans [start, end) of a batch."""

    def __init__(
        self, batch: Batch, phrases: Phrases, heads: HeadList, start: NDArray, end: NDArray, groups: tuple[str, ...]
    ) -> None:
        self.batch, self.phrases, self.start, self.end = batch, phrases, start, end
        self.first, self.last = batch.word_at[start], batch.word_at[end - 1]
        # Where a span cuts a word, the rest of that word is its neighbour.
        self.previous, self.next = batch.word_at[start - 1], batch.word_at[end]
        self.templates = templates(groups)
        self.atoms = self._word_atoms()
        self.atoms["record"] = coded(heads.record_of(self.atoms["word"].keys), RECORDS)
        if {"context", "cluster", "network"} & set(groups):
            self.atoms |= self._dictionary_atoms() | self._clause_atoms()

    def keys(self) -> NDArray:
        """One key for each template and candidate."""
        keys = np.empty((len(self.templates), len(self.start)), np.uint64)
        salts = keys_of([",".join(atoms) for _, atoms in self.templates])
        for row, (_, atoms) in enumerate(self.templates):
            key = salts[row]
            for atom in atoms:
                key = mix(key, self.atoms[atom].keys)
            keys[row] = key
        return keys

    def describe(self, candidate: int) -> list[tuple[str, dict[str, str]]]:
        """The group of each of one candidate's features, and its atoms with their values in plain words."""
        observed = in_plain_words({name: atom.describe(candidate) for name, atom in self.atoms.items()})
        return [(group, dict(observed[atom] for atom in atoms)) for group, atoms in self.templates]

    def surroundings(self, candidate: int, reach: int = 6) -> str:
        """One candidate in brackets, among the characters around it."""
        text, start, end = self.batch.text, self.start[candidate], self.end[candidate]
        before, after = (
            text[max(start - reach, 0) : start].rpartition("\n")[2],
            text[end : end + reach].partition("\n")[0],
        )
        return f"{before}【{text[start:end]}】{after}"

    def _text(self, start: NDArray, end: NDArray) -> Atom:
        text = self.batch.text
        return Atom(self.batch.key(start, end), lambda i: text[start[i] : end[i]].strip("\n") or "none")

    def _word(self, words: NDArray) -> Atom:
        return self._text(self.batch.word_start[words], self.batch.word_end[words])

    def _tag(self, words: NDArray) -> Atom:
        return coded(self.batch.word_tag[words], self.batch.tag_names)

    def _kind(self, categories: NDArray) -> Atom:
        return coded(categories, self.batch.lexicon.coarse_names)

    def _word_atoms(self) -> dict[str, Atom]:
        batch, start, end = self.batch, self.start, self.end
        opening, closing = batch.word_start[self.first], batch.word_end[self.last]
        left = batch.word_at[np.minimum(self.phrases.start[end - 1], start) - 1]
        right = batch.word_at[self.phrases.end[end - 1]]
        word = self._text(start, end)
        self.category, self.cluster = batch.lexicon.look_up(word.keys)
        return {
            "word": word,
            "tag": self._tag(self.last),
            "word-1": self._text(batch.word_start[self.previous], start),
            "word+1": self._text(end, batch.word_end[self.next]),
            "tag-1": self._tag(self.previous),
            "tag+1": self._tag(self.next),
            "tag-2": self._tag(self.previous - 1),
            "tag+2": self._tag(self.next + 1),
            "last": self._text(end - 1, end),
            "last2": self._text(np.maximum(start, end - 2), end),
            "first": self._text(start, start + 1),
            "length": numbered(np.minimum(end - start, 6)),
            "char-1": self._text(start - 1, start),
            "char+1": self._text(end, end + 1),
            "chars-2": self._text(start - 2, start),
            "chars+2": self._text(end, end + 2),
            "fit": coded((opening == start) + 2 * (closing == end) + 4 * np.minimum(self.last - self.first, 2), FITS),
            "inside": self._text(opening, closing),
            "word<np": self._word(left),
            "tag<np": self._tag(left),
            "word>np": self._word(right),
            "tag>np": self._tag(right),
            "category": coded(self.category, batch.lexicon.category_names),
        }

    def _dictionary_atoms(self) -> dict[str, Atom]:
        """What the lexicon says of the span's parts, of its neighbours, and of the words that compete with it."""
        batch, start, end = self.batch, self.start, self.end
        categories, length = batch.span_category, np.minimum(end - start, LONGEST_WORD)
        tail, stem, cover = (np.zeros(len(start), categories.dtype) for _ in range(3))
        tail_cluster = np.zeros(len(start), batch.span_cluster.dtype)
        side, crossed = np.zeros(len(start), int), np.zeros(len(start), int)
        for size in range(1, LONGEST_WORD):
            part = size < length
            ending, beginning = categories[size, end - size], categories[size, start]
            tail = np.where(part & (ending > 0), ending, tail)
            tail_cluster = np.where(part & (ending > 0), batch.span_cluster[size, end - size], tail_cluster)
            stem = np.where(part & (beginning > 0), beginning, stem)
            crossed |= part & (batch.longest_from[end - size] > size)
            crossed |= 2 * (part & (batch.longest_until[np.minimum(start + size, end)] > size))
            origin = np.maximum(start - size + 1, 0)
            reach = batch.longest_from[origin]
            covers = (origin + reach >= end) & (reach > length)
            cover = np.where(covers, categories[reach, origin], cover)
            side = np.where(covers, 1 + (origin < start) + ((origin < start) & (origin + reach > end)), side)
        sides = ("", ", which it begins", ", which it ends", ", which it is inside")
        covers = [name + place for name in batch.lexicon.coarse_names for place in sides]
        around = coded(len(sides) * cover.astype(int) + side, covers)
        left, left_cluster = batch.lexicon.look_up(self.atoms["word-1"].keys)
        right, right_cluster = batch.lexicon.look_up(self.atoms["word+1"].keys)
        return {
            "kind": self._kind(self.category),
            "kind-1": self._kind(left),
            "kind+1": self._kind(right),
            "category+1": coded(right, batch.lexicon.category_names),
            "tail": self._kind(tail),
            "stem": self._kind(stem),
            "cover": Atom(around.keys, lambda i: around.describe(i) if side[i] else "none"),
            "crossed": coded(crossed, ("none", "right", "left", "both")),
            "cluster": numbered(self.cluster),
            "cluster-1": numbered(left_cluster),
            "cluster+1": numbered(right_cluster),
            "tail-cluster": numbered(tail_cluster),
        }

    def _clause_atoms(self) -> dict[str, Atom]:
        """The verbs around the span, and the names that it follows, precedes or is equated with."""
        batch, lexicon, first, last = self.batch, self.batch.lexicon, self.first, self.last
        words = np.arange(len(batch.word_key))
        pause = batch.word_is_pause & ~batch.spelled("· “ ” 、 《 》 -")
        entity = lexicon.is_entity[batch.word_category]
        verb, preposition = batch.tagged(VERB_TAGS) & ~entity, batch.tagged("p")
        linking = batch.spelled(LINKING_VERBS)
        governor = last_marked(verb | preposition | linking | pause)[first - 1]
        follower = next_marked(verb | pause | batch.spelled(LOCATIVES))[last + 1]

        # The dictionary gives a name's kind. For a name that it lacks, the segmenter's tag has to do.
        listed = lexicon.is_name[batch.word_category]
        likeness = lexicon.name_likeness.take(batch.codes, mode="clip")
        foreign = np.add.reduceat(likeness.astype(int), batch.word_start) >= 2 * (batch.word_end - batch.word_start)
        name = listed | (batch.tagged(NAME_TAGS) | foreign) & (batch.word_category == 0)
        name_names = [*lexicon.coarse_names, *(f"name tagged {tag}" for tag in batch.tag_names), "none"]
        nothing = len(name_names) - 1
        identity = np.where(listed | entity, batch.word_category, len(lexicon.coarse_names) + batch.word_tag)
        name_identity = np.where(name, identity, nothing)

        phrase_goes_on = self.phrases.end[self.end - 1] > self.end
        closes = pause[self.next] | batch.spelled("之一 和 与 及")[self.next]
        modifies = ~closes & (phrase_goes_on | batch.spelled("的")[self.next])

        # "X 是 ... span": X is the last name or entity noun before the link, or else the sentence's first.
        gap = last_marked(batch.is_gap[batch.word_start])
        link = last_marked(linking | pause)[first - 1]
        subject = last_marked(name | entity | pause | linking)[np.maximum(link - 1, 0)]
        topic = next_marked(name | entity | pause)[np.minimum(gap[first] + 1, words[-1])]
        subject = np.where((name | entity)[subject], subject, np.where(topic < link, topic, 0))
        equated = np.where(linking[link] & closes & (name | entity)[subject], identity[subject], nothing)

        # The nearest name before the span that only nouns and modifiers part from it, as in 法国国家图书馆.
        breaks = batch.tagged("uj ul uz ug p c d r m q mq f") & ~name | batch.word_is_pause | linking
        lead = last_marked(name | breaks)[self.previous]
        leads = [kind + distance for kind in name_names for distance in ("", ", further back")]
        polity = (np.array(lexicon.category_names) == "name.polity")[batch.word_category]

        opener = np.select([pause[governor], verb[governor], preposition[governor]], [0, 1, 2], 3)
        bracket = last_marked(batch.spelled("《 》 “ ”") | batch.is_gap[batch.word_start])[first]
        return {
            "verb": self._word(governor),
            "verb+1": self._word(follower),
            "verb-cluster": numbered(batch.word_cluster[governor]),
            "verb+1-cluster": numbered(batch.word_cluster[follower]),
            "role": coded(3 * opener + np.select([closes, modifies], [2, 0], 1), ROLES),
            "equated": coded(equated, name_names),
            "apposed": coded(name_identity[self.next], name_names),
            "named": coded(name_identity[self.previous], name_names),
            "foreign": numbered(likeness[self.start - 1] + likeness[self.start - 2] + likeness[self.start - 3]),
            "foreign-self": numbered(likeness[self.start] + likeness[self.end - 1]),
            "lead": coded(np.where(name[lead], 2 * identity[lead] + (lead < self.previous), 2 * nothing), leads),
            "leader": coded(np.where(name[lead], 1 + polity[lead] + 2 * (lead < self.previous), 0), LEADERS),
            "modifiers": numbered(np.minimum(self.previous - last_marked(breaks)[self.previous], 3)),
            "determiner": self._word(last_marked(breaks)[self.previous]),
            "opening": self._tag(batch.word_at[np.minimum(self.phrases.start[self.end - 1], self.start)]),
            "quoted": coded(batch.spelled("《")[bracket] + 2 * batch.spelled("“")[bracket], ("none", "《》", "“”")),
        }
