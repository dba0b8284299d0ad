"""Why the finder took a span for a name, or did not."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from canon.errors import InputError
from canon.io.annotations.spans import Span
from canon.tagging.engine.crf import tag_marginals
from canon.tagging.engine.explanation import NO_ENTITY, Evidence, Explanation
from canon.tagging.engine.network import convolutions
from canon.tagging.finders import second_pass
from canon.tagging.finders.finder import THRESHOLD, Finder, reader_of
from canon.tagging.finders.layout import passages, unquoted
from canon.tagging.finders.reading import read, vectors_for


def explain(finder: Finder, text: str, offset: int, language: str) -> Explanation | None:
    if language not in finder.networks:
        raise InputError(f"The finder does not know the language {language}. It reads {', '.join(finder.networks)}.")
    candidates = finder.candidates([text], [language])
    # A person's name takes in titles, which are no part of the candidate and may be another candidate.
    names = (span for span in finder.find([text], [language])[0] if span.start <= offset < span.end)
    name = next(names, Span(offset, offset + 1, NO_ENTITY))
    here = np.flatnonzero((candidates.start < name.end) & (name.start < candidates.end))
    here = here[np.argsort(-candidates.probabilities[here, 0])[:1]]
    if not len(here):
        return None
    classes, features = (*finder.labels, NO_ENTITY), finder.evidence([text], candidates)[here]
    probabilities = second_pass.weigh(features, finder.weights)[0]
    start, end = int(candidates.start[here[0]]), int(candidates.end[here[0]])
    pulls = [("network", {"token": token}, pull) for token, pull in _token_pulls(finder, text, start, end, language)]
    for feature, values in list(zip(second_pass.FEATURES, features[0].T, strict=True))[2:]:
        if values.any():
            pulls.append(("second pass", {feature: f"{values.max():.2f}"}, finder.weights[feature] * values))
    evidence = [Evidence(group, seen, dict(zip(classes, pull.tolist(), strict=True))) for group, seen, pull in pulls]
    label = finder.labels[probabilities[:-1].argmax()] if probabilities[-1] <= 1 - THRESHOLD else NO_ENTITY
    if name.label != NO_ENTITY:
        start, end = name.start, name.end
    return Explanation(start, end, label, dict(zip(classes, probabilities.tolist(), strict=True)), evidence)


def _token_pulls(finder: Finder, text: str, start: int, end: int, language: str) -> Iterable[tuple[str, NDArray]]:
    text = unquoted(text)
    base, stop, spaced = next(passage for passage in passages(text) if passage.start <= start < passage.end)
    reading, network = read([text[base:stop]], spaced), finder.networks[reader_of(language, spaced)]
    inside = np.flatnonzero((base + reading.start >= start) & (base + reading.end <= end))

    def log_probabilities(hidden: int | None) -> NDArray:
        keys, rows = reading.inputs.token_keys.copy(), reading.inputs.token_vectors.copy()
        if hidden is not None:
            keys[reading.inputs.edges[hidden]], rows[reading.inputs.edges[hidden]] = 0, 0
        scores = network.scores(reading.inputs._replace(token_keys=keys, token_vectors=rows), vectors_for(spaced))
        tags = tag_marginals(scores, reading.closes)[inside].mean(axis=0)
        by_label = np.pad(tags[1:].reshape(-1, 4).sum(axis=1), (0, len(finder.labels) - len(tags) // 4))
        return finder.weights["network"] * np.log(np.append(by_label, tags[0]) + 1e-12)

    whole, reach = log_probabilities(None), sum(reach for _, reach in convolutions(network.arrays))
    for token in range(max(inside[0] - reach, 0), min(inside[-1] + reach + 1, len(reading.start))):
        yield text[base + reading.start[token] : base + reading.end[token]], whole - log_probabilities(token)
