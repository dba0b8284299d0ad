import pytest

import canon
from canon.tagging.nominal.corpus import default_corpus


@pytest.fixture(scope="session")
def corpus():
    return default_corpus()


@pytest.fixture(scope="session")
def small_corpus(corpus):
    return corpus[::25]


@pytest.fixture(scope="session")
def tagger():
    return canon.load_tagger()


@pytest.fixture(scope="session")
def small_tagger(small_corpus):
    return canon.train_tagger(small_corpus)
