"""Build canon/roles/data/wordnet.tsv: the nouns for people and organisations, and the commonest class of other words.

    apt-get install wordnet-base
    pip install lemminflect nameparser
    python scripts/build_role_words.py /usr/share/wordnet

A sense counts by its uses in WordNet's tagged corpus. canon/roles/data/NOTICE.md credits the source.
"""

import argparse
import tomllib
from collections import Counter, defaultdict
from math import log
from pathlib import Path

from build_dictionary import WordNet
from lemminflect import getInflection
from nameparser import Lexicon

from canon.names import conventions
from canon.names.lexicon import word_facts
from canon.names.words import fold
from canon.roles.lexicon import DATA

PARTS = {"1": "n", "2": "v", "3": "j", "4": "y", "5": "j"}
SHARES = (0.08, 0.3, 0.6, 0.9)
"""The least share of a word's uses that must mean a person, for each step of sureness."""
VERB_FORMS = {"VB": ("v", 0.3), "VBZ": ("v", 0.15), "VBD": ("e", 0.4), "VBN": ("e", 0.4), "VBG": ("i", 0.15)}
"""Each form's symbol, and its rough share of a verb's uses."""
PLURAL_SHARE = 0.3
COMMON_NAME = 1e-4
"""The share of all people who bear a given name."""


def offices() -> set[str]:
    """Titles, without salutations and without those such as Earl and Dean that are more often a given name."""
    titles, salutations = (
        {fold(word) for word in Lexicon.default().words(kind=kind)} for kind in ("title", "salutation")
    )
    titles |= conventions.words(*conventions.OFFICES, "title.modifiers")
    listed = sorted(titles - salutations - conventions.words(*conventions.SALUTATIONS))
    return {word for word, share in zip(listed, word_facts(listed).given, strict=True) if share < log(COMMON_NAME)}


def read_uses(folder: Path) -> dict[tuple[str, str], Counter[int]]:
    """For each lemma and part of speech, the uses of each sense, numbered from 0."""
    uses: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for line in (folder / "cntlist.rev").read_text("ascii").splitlines():
        key, sense, count = line.split()
        lemma, _, rest = key.partition("%")
        uses[lemma, PARTS[rest[0]]][int(sense) - 1] += int(count)
    return uses


def read_spellings(path: Path) -> dict[str, list[str]]:
    """Each synset's lemmas, with their capitals."""
    rows = (line.split() for line in path.read_text("ascii").splitlines() if not line.startswith(" "))
    return {row[0]: row[4 : 4 + 2 * int(row[3], 16) : 2] for row in rows}


def weigh_words(folder: Path) -> dict[str, Counter[str]]:
    """For each word, how much of its use falls to each symbol."""
    wordnet, uses, spellings = WordNet(folder), read_uses(folder), read_spellings(folder / "data.noun")
    weights: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, synsets in wordnet.senses.items():
        for number, synset in enumerate(synsets if lemma.isalpha() else ()):
            category, weight = wordnet.category(synset), uses[lemma, "n"][number] + 1 / (1 + number)
            if lemma not in spellings[synset]:
                weights[lemma]["K"] += weight * (category in ("polity", "place"))
                continue
            symbol = {"person": "r", "organization": "g"}.get(category, "n")
            symbol = "n" if symbol == "r" and wordnet.file[synset] == 14 else symbol  # a group, such as "audience"
            weights[lemma][symbol] += weight
            for plural in set(getInflection(lemma, "NNS")[:1]) - {lemma}:
                weights[plural]["u" if symbol == "r" else "n"] += PLURAL_SHARE * weight
    for (lemma, part), counts in uses.items():
        if part == "v" and lemma.isalpha():
            for tag, (symbol, share) in VERB_FORMS.items():
                for form in getInflection(lemma, tag)[:1]:
                    weights[form][symbol] += share * (counts.total() + 1)
        elif part in "jy" and lemma.isalpha():
            weights[lemma][part] += counts.total() + 1
    for lemmas in read_spellings(folder / "data.adj").values():
        for lemma in filter(str.isalpha, lemmas):
            if lemma.istitle():
                weights[lemma.lower()]["J"] += 2 + weights[lemma.lower()]["j"]
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    weights = weigh_words(parser.parse_args().wordnet)
    listed = tomllib.loads((DATA / "words.toml").read_text("utf-8"))["symbols"]["r"].split()
    for word in listed:
        weights[word]["r"] += max(weights[word].total(), 1)
    titles = offices()
    lines = ["word\tsymbol\tsureness\ttitle"]
    for word, weight in sorted(weights.items()):
        if not (word.isascii() and word.isalpha() and len(word) > 1 and weight.total()):
            continue
        symbol = "r" if weight["r"] >= SHARES[0] * weight.total() else weight.most_common(1)[0][0]
        sureness = sum(weight[symbol] >= share * weight.total() for share in SHARES[1:]) * (symbol in "rg")
        is_title = symbol == "r" and word in titles
        if symbol != "n":
            lines.append(f"{word}\t{symbol}\t{sureness}\t{int(is_title)}")
    (DATA / "wordnet.tsv").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
