"""Key collision: spellings with the same set of words are one entity."""

from canon.arrays import Ints
from canon.corpus.encoding import Corpus
from canon.names.words import fold, number


def fingerprint_clusters(corpus: Corpus) -> Ints:
    """The cluster of each spelling. Case, accents, punctuation and the order of words are ignored."""
    words = ({"".join(filter(str.isalnum, fold(word))) for word in text.split()} for text in corpus.spellings)
    return number([" ".join(sorted(distinct - {""})) for distinct in words])[0]
