"""The review queue, kept between clicks.

Ranking the questions of a million mentions takes most of a second. So after an answer in a large project, the next
question comes from the last ranking, among those about other rows, while a thread ranks them anew.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from canon.results.decisions import Decision
from canon.results.result import Result
from canon.review.queue import Question, review_queue

QUESTIONS_KEPT = 12
MENTIONS_RANKED_IN_A_CLICK = 200_000
RANKINGS_KEPT = 3


@dataclass(frozen=True)
class _Ranking:
    result: Result
    decisions: list[Decision]
    skipped: frozenset[str]
    questions: list[Question]

    def still_open(self, decisions: list[Decision], skipped: frozenset[str]) -> list[Question]:
        """The questions that later decisions and skips leave as they were."""
        if decisions[: len(self.decisions)] != self.decisions or not self.skipped <= skipped:
            return []
        later = decisions[len(self.decisions) :]
        touched = {entity for decision in later for entity in decision.entities}
        touched.update(
            self.result.mentions["entity"].iloc[[m for d in later for side in d.sides for m in side]].unique()
        )
        return [q for q in self.questions if q.key not in skipped and not {q.left.entity, q.right.entity} & touched]


_rankings: dict[Path, _Ranking] = {}
_ranking = threading.Lock()


def open_questions(source: Path, result: Result, decisions: list[Decision], skipped: Sequence[str]) -> list[Question]:
    """The best few questions about `result`, which is the one saved in `source` with these decisions."""
    arguments = source, result, decisions, frozenset(skipped)
    if (last := _rankings.get(source)) and (questions := last.still_open(decisions, frozenset(skipped))):
        if last.decisions == decisions:
            return questions
        if len(result.mentions) > MENTIONS_RANKED_IN_A_CLICK:
            if not _ranking.locked():
                threading.Thread(target=_rank, args=arguments, daemon=True).start()
            return questions
    return _rank(*arguments)


def _rank(source: Path, result: Result, decisions: list[Decision], skipped: frozenset[str]) -> list[Question]:
    with _ranking:
        last = _rankings.get(source)
        if last is None or (last.decisions, last.skipped) != (decisions, skipped):
            questions = review_queue(result, decisions, limit=QUESTIONS_KEPT, skipped=skipped)
            _rankings[source] = last = _Ranking(result, decisions, skipped, questions)
        for oldest in [other for other in _rankings if other != source][: 1 - RANKINGS_KEPT]:
            del _rankings[oldest]
    return last.questions
