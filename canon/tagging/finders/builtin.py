"""The built-in finder. It reads the corpus twice: once for evidence, and once to find names with it.

Both passes take a batch of texts and depend on nothing else, so an executor can map them over batches.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial, reduce

from canon.batches import map_batches, map_texts
from canon.io.spans import Span
from canon.tagging.finders.candidates import Candidate, candidates, unwrapped
from canon.tagging.finders.chinese import ChineseName, chinese_candidates
from canon.tagging.finders.english import english_spans
from canon.tagging.finders.evidence import Evidence

MOST_KEPT_CHARACTERS = 100_000_000  # up to here, candidates are kept between the passes; they take 10 times the text
Cut = tuple[str, list[Candidate], list[ChineseName]]


def collect_evidence(texts: Iterable[str]) -> Evidence:
    """The evidence of a batch. Merge batches with `Evidence.add`."""
    return _collect(_cut(texts))


def find_spans(texts: Iterable[str], evidence: Evidence) -> Iterator[list[Span]]:
    """The people and organisations in each text of a batch."""
    return _find(_cut(texts), evidence)


def builtin_spans(texts: Sequence[str], executor: Executor | None = None) -> Iterator[list[Span]]:
    """Both passes."""
    if executor or sum(map(len, texts)) > MOST_KEPT_CHARACTERS:
        evidence = reduce(Evidence.add, map_batches(collect_evidence, texts, executor))
        return map_texts(partial(find_spans, evidence=evidence), texts, executor)
    cut = list(_cut(texts))
    return _find(cut, _collect(cut))


def _cut(texts: Iterable[str]) -> Iterator[Cut]:
    return ((text, list(candidates(text)), list(chinese_candidates(text))) for text in map(unwrapped, texts))


def _collect(cut: Iterable[Cut]) -> Evidence:
    evidence = Evidence()
    for _, english, chinese in cut:
        evidence.observe(english)
        evidence.chinese.update(found.name for found in chinese if found.sure and len(found.name) > 1)
    return evidence


def _find(cut: Iterable[Cut], evidence: Evidence) -> Iterator[list[Span]]:
    for text, english, chinese in cut:
        confirmed = (found.span for found in chinese if found.sure or evidence.chinese[found.name])
        yield [*english_spans(text, english, evidence), *confirmed]
