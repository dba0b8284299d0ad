"""The conditional random field, against an enumeration of every sequence of tags."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

from canon.tagging.engine.crf import SequenceLoss, best_spans, tag_marginals, write_tags

LETTERS = "OBIESbies"  # two labels: one in capitals, one in lower case
SPAN = "BI*E|S|bi*e|s"


def enumerated(scores):
    """The probability of each valid sequence of tags."""
    paths = [p for p in product(range(9), repeat=len(scores)) if re.fullmatch(f"(O|{SPAN})*", spelt(p))]
    weights = np.exp([scores[np.arange(len(scores)), path].sum() for path in paths])
    return dict(zip(paths, weights / weights.sum(), strict=True))


def spelt(path):
    return "".join(LETTERS[tag] for tag in path)


@pytest.mark.parametrize("seed", range(3))
def test_marginals_and_the_best_span_match_enumeration(seed):
    scores = 2 * np.random.default_rng(seed).standard_normal((7, 9))
    closes = np.isin(np.arange(7), (3, 6))
    marginals, spans = np.zeros((7, 9)), Counter()
    for base, end in (0, 4), (4, 7):
        for path, probability in enumerated(scores[base:end]).items():
            marginals[np.arange(base, end), path] += probability
            spans.update({(base + m.start(), base + m.end() - 1): probability for m in re.finditer(SPAN, spelt(path))})
    assert tag_marginals(scores, closes) == pytest.approx(marginals)
    first, last, probabilities = best_spans(scores, closes)
    assert spans.most_common(1)[0][0] in zip(first, last, strict=True)
    assert (first[1:] > last[:-1]).all()
    assert probabilities.sum(axis=1) == pytest.approx(
        [1 - marginals[f : e + 1, 0].mean() for f, e in zip(first, last, strict=True)]
    )


def test_the_gradient_is_that_of_the_log_likelihood():
    random, tags = np.random.default_rng(0), np.zeros(4, int)
    write_tags(tags, 0, 2, 1)
    write_tags(tags, 3, 3, 0)
    assert spelt(tags) == "bieS"
    scores, change = random.standard_normal((4, 9)), 1e-5 * random.standard_normal((4, 9))
    gradient = SequenceLoss(tags, np.arange(4) == 3).gradient(scores, np.arange(4))
    losses = [-np.log(enumerated(scores + step)[tuple(tags)]) for step in (change, -change)]
    assert (losses[0] - losses[1]) / 2 == pytest.approx((gradient * change).sum(), rel=1e-3)
