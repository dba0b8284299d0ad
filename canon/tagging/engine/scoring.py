"""Precision, recall and F of spans, by overlap and exactly, and the errors behind them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from canon.io.annotations.spans import Span
from canon.tagging.engine.explanation import NO_ENTITY

if TYPE_CHECKING:
    import pandas as pd

OVERALL = "All"


def heads_overlap(left: Span, right: Span) -> bool:
    """The ACE rule: two heads match when they share more than a third of the longer one."""
    shared = min(left.end, right.end) - max(left.start, right.start)
    return 3 * shared > max(left.end - left.start, right.end - right.start)


class Pair(NamedTuple):
    """A gold head and the found head that it matches. A miss has no `found`, and a false alarm no `gold`."""

    text: int
    gold: Span | None
    found: Span | None

    @property
    def labels(self) -> tuple[str, str]:
        return (self.gold.label if self.gold else NO_ENTITY), (self.found.label if self.found else NO_ENTITY)


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    gold: int
    found: int


def pair_heads(text: int, gold: list[Span], found: list[Span]) -> Iterator[Pair]:
    """Match heads one to one: first those of equal class, then the confused ones."""
    gold, found = (sorted(spans, key=lambda span: span.start) for spans in (gold, found))
    for same_class in (True, False):
        unmatched, passed, waiting = [], [], found[::-1]
        for wanted in gold:
            while waiting and waiting[-1].end <= wanted.start:
                passed.append(waiting.pop())
            place = len(waiting) - 1
            while place >= 0 and waiting[place].start < wanted.end:
                if heads_overlap(wanted, waiting[place]) and (waiting[place].label == wanted.label or not same_class):
                    yield Pair(text, wanted, waiting.pop(place))
                    break
                place -= 1
            else:
                unmatched.append(wanted)
        gold, found = unmatched, passed + waiting[::-1]
    yield from (Pair(text, span, None) for span in gold)
    yield from (Pair(text, None, span) for span in found)


@dataclass(frozen=True)
class Scores:
    """How found heads compare with gold ones. `overlap` and `exact` have a Score for each class and for "All"."""

    overlap: dict[str, Score]
    exact: dict[str, Score]
    pairs: list[Pair]

    def table(self) -> "pd.DataFrame":
        """A row for each class that occurs, and one for all."""
        import pandas as pd

        rows = {
            label: (*score[:3], *self.exact[label][:3], score.gold, score.found)
            for label, score in self.overlap.items()
            if score.gold or score.found or label == OVERALL
        }
        columns = ["precision", "recall", "f1", "exact_precision", "exact_recall", "exact_f1", "gold", "found"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("class")

    def confusion(self) -> "pd.DataFrame":
        """Counts of heads, with gold classes down and found classes across."""
        import pandas as pd

        counts = Counter(pair.labels for pair in self.pairs)
        classes = [*(label for label in self.overlap if label != OVERALL), NO_ENTITY]
        cells = [[counts[gold, found] for found in classes] for gold in classes]
        return pd.DataFrame(cells, index=pd.Index(classes, name="gold"), columns=pd.Index(classes, name="found"))

    def cases(self, gold: str, found: str) -> list[Pair]:
        """The pairs behind one cell of the confusion matrix."""
        return [pair for pair in self.pairs if pair.labels == (gold, found)]


def compare_spans(golds: Sequence[list[Span]], found: Sequence[list[Span]], labels: Sequence[str]) -> Scores:
    """Score the spans found in each text against its gold spans."""
    pairs: list[Pair] = []
    exact: Counter[str] = Counter()
    for text, (gold, given) in enumerate(zip(golds, found, strict=True)):
        pairs.extend(pair_heads(text, gold, given))
        same = {(s.start, s.end, s.label) for s in gold} & {(s.start, s.end, s.label) for s in given}
        exact.update(label for *_, label in same)
    wanted = Counter(pair.gold.label for pair in pairs if pair.gold)
    offered = Counter(pair.found.label for pair in pairs if pair.found)

    def scores(hits: Counter[str]) -> dict[str, Score]:
        counts = {label: (hits[label], wanted[label], offered[label]) for label in labels}
        counts[OVERALL] = hits.total(), wanted.total(), offered.total()
        return {
            label: Score(right / max(made, 1), right / max(true, 1), 2 * right / max(true + made, 1), true, made)
            for label, (right, true, made) in counts.items()
        }

    overlap = Counter(gold for gold, found in (pair.labels for pair in pairs) if gold == found)
    return Scores(scores(overlap), scores(exact), pairs)
