"""What is known of each word: its symbol, its sense, its sex and how surely it stands for a person."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from canon.arrays import Flags, Ints

DATA = Path(__file__).with_name("data")
FEMALE, MALE = 1, -1
SUREST = 3
"""The highest `Lexicon.sureness`."""


@dataclass(frozen=True)
class Lexicon:
    """Arrays by word. Their last entry, which -1 picks, is for any unknown word."""

    words: pa.Array  # in lower case
    symbol: Ints
    sureness: Ints  # from 0 to SUREST, how often the noun means a person or an organisation
    title: Flags  # whether it stands before names, as "senator" does and "baker" does not
    sense: Ints  # places in `senses`
    body: Ints  # places in `bodies`: the sort of organisation that has the word in its name
    sex: Ints  # FEMALE, MALE or 0
    abbreviation: Flags
    in_role: Flags
    senses: tuple[str, ...]  # the first is "none"
    bodies: tuple[str, ...]  # likewise

    def find(self, words: pa.Array | list[str]) -> Ints:
        """Each word's place, or -1. Arrow indexes the whole lexicon at each call, which pays only for many words."""
        if isinstance(words, list):
            return np.fromiter(map(self._places.get, words, repeat(-1)), np.int32, len(words))
        return pc.index_in(words, self.words).fill_null(-1).to_numpy()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words.to_pylist())}

    def has_sense(self, word: Ints, *senses: str) -> Flags:
        return np.isin(self.senses, senses)[self.sense[word]]


@cache
def lexicon() -> Lexicon:
    lists = tomllib.loads((DATA / "words.toml").read_text("utf-8"))
    derived = pa.csv.read_csv(DATA / "wordnet.tsv", parse_options=pa.csv.ParseOptions(delimiter="\t"))
    listed = [(part, name, word) for part, named in lists.items() for name in named for word in named[name].split()]
    part, name, word = map(np.array, zip(*listed, strict=True))
    encoded = pa.concat_arrays([derived["word"].combine_chunks(), pa.array(word.tolist())]).dictionary_encode()
    place = encoded.indices.to_numpy()[len(derived) :]

    def column(values: Ints, default: int) -> Ints:
        return np.append(values, np.full(len(encoded.dictionary) + 1 - len(values), default)).astype(np.int8)

    def marked(mark: str) -> Flags:
        return np.bincount(place[name == mark], minlength=len(symbol)) > 0

    def first_list(table: str) -> Ints:
        numbers = np.zeros(len(symbol), np.int8)
        for number, own in reversed(list(enumerate(lists[table], 1))):
            numbers[place[(part == table) & (name == own)]] = number
        return numbers

    symbol = column(np.frombuffer("".join(derived["symbol"].to_pylist()).encode(), np.uint8), ord("n"))
    symbol[place[part == "symbols"]] = [ord(letter) for letter in name[part == "symbols"]]
    sureness = column(derived["sureness"].to_numpy(), SUREST)
    sureness[place[name == "g"]] = SUREST
    senses, bodies = ("none", *lists["senses"]), ("none", *lists["bodies"])
    return Lexicon(
        words=encoded.dictionary,
        symbol=symbol.view(np.uint8),
        sureness=sureness,
        title=column(derived["title"].to_numpy(), 0) > 0,
        sense=first_list("senses"),
        body=first_list("bodies"),
        sex=(FEMALE * marked("female") + MALE * marked("male")).astype(np.int8),
        abbreviation=marked("abbreviation"),
        in_role=marked("in_role"),
        senses=senses,
        bodies=bodies,
    )
