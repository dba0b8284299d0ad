import numpy as np

from canon.names.lexicon import word_facts, word_table


def test_every_listed_word_is_found_and_no_other():
    listed, facts = word_table()
    assert np.array_equal(word_facts(listed).family, facts.family[:-1])
    assert (word_facts(["", "smithq", "龘龘"]).family == facts.family[-1]).all()
    assert len(word_facts([]).family) == 0
