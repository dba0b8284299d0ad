"""The steps from the model's factors to the probability that a mention shows for a row."""

import numpy as np
import pandas as pd

from canon.models.base import SUREST_SHARE, log_odds
from canon.results.result import Result
from canon.workspace.queries.records import used_columns
from canon.workspace.wording import percent

FACTOR_LABELS = {
    "name": "How the name is written",
    "document": "Named in this document",
    "popularity": "How often named elsewhere",
    "context": "The words around it",
}
OTHERS = "Other rows and mentions"
DECISIONS = "Your decisions"
LIMIT = "Nothing is certain"
CALIBRATION = "Track record of such cases"
TOTAL = "All together"
LEAST_STEP = 0.05
LARGEST_STEP = 99.0
SUREST_SHOWN = 0.9999
SUREST_LOG_ODDS = float(np.log(SUREST_SHARE / (1 - SUREST_SHARE)))


def evidence_steps(result: Result, mention: int, option: int) -> pd.DataFrame | None:
    """The steps for one line of `result.alternatives(mention)`, or None if the model did not weigh that row.

    The frame has `label`, `weight` in log odds, and the running total `before` and `after`. The factors weigh the row
    against a new one. The sampler also weighs it against its rivals, with every other mention, and calibration then
    corrects the sampler's share. Each has its own step, so the last line, the total, agrees with the probability.
    """
    options = result.alternatives(mention)
    terms, probability = options[result.terms].iloc[option], float(options["probability"].iat[option])
    if terms.isna().all():
        return None
    terms = terms.fillna(0).clip(-LARGEST_STEP, LARGEST_STEP)
    calibration = float(terms.pop("calibration")) if "calibration" in terms else 0.0
    steps = list(zip(_factor_labels(result, list(terms.index)), terms, strict=True))

    odds = np.clip(probability, 1 - SUREST_SHOWN, SUREST_SHOWN)
    sampled, weighed = float(np.log(odds / (1 - odds))) - calibration, float(terms.sum())
    if not calibration:
        sampled = float(log_odds(np.array(probability)))
    # Samples cannot tell odds beyond their limit apart, so factors that reach it need no other explanation.
    both_sure = min(sampled, weighed) > SUREST_LOG_ODDS - 0.5 or max(sampled, weighed) < 0.5 - SUREST_LOG_ODDS
    if both_sure and weighed > sampled and calibration:
        steps.append((LIMIT, sampled - weighed))
    elif not both_sure and abs(sampled - weighed) >= LEAST_STEP:
        is_decided = _is_decided(result, mention, options["entity"].iat[option])
        steps.append((DECISIONS if is_decided else OTHERS, sampled - weighed))
    if calibration:
        steps.append((CALIBRATION, calibration))

    frame = pd.DataFrame(steps, columns=["label", "weight"])
    after = frame["weight"].cumsum()
    frame = frame.assign(before=after - frame["weight"], after=after)
    frame.loc[len(frame)] = [f"{TOTAL}: {percent(probability)}", after.iat[-1], 0.0, after.iat[-1]]
    return frame


def _factor_labels(result: Result, terms: list[str]) -> list[str]:
    """The evidence columns come last, and may have any heading."""
    columns = used_columns(result)
    own = terms[: len(terms) - len(columns)]
    return [*(FACTOR_LABELS.get(term, term) for term in own), *(f"“{column}”" for column in columns)]


def _is_decided(result: Result, mention: int, entity: str) -> bool:
    return any(
        any(mention in side for side in decision.sides) or (decision.kind == "merge" and entity in decision.entities)
        for decision in result.decisions
        if decision.kind in ("merge", "move", "split", "different")
    )
