"""The table of word frequencies, which is keyed by hashes."""

from canon.names.frequencies import zipf_frequencies
from canon.names.profiles import hash_texts


def test_a_town_is_listed_below_a_capital_and_a_misspelling_not_at_all():
    capital, town, misspelt = zipf_frequencies(hash_texts(["london", "taunton", "tauntpn"]))
    assert capital > 5 > town > 2
    assert misspelt == 0
