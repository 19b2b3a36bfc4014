"""How well the predicted risks matched the real outcomes.

A case counts once for each version and each number of events, by the first answer. So polling adds nothing.
One answer for each case would not do: it weighs short cases up, and they often end better than long ones.
"""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TypedDict

from app.store.counters import BY_DECISION, RISK_OF_DESIRED, RISK_OF_UNDESIRED, RISKS, Count, Tally
from app.store.records import Prediction


class Quality(TypedDict):
    n_judged: int
    cases_judged: int
    rate_predicted: float | None
    rate_actual: float | None
    auc: float | None
    n_at_risk: int
    n_abstain: int
    n_on_track: int
    rate_at_risk: float | None
    rate_abstain: float | None
    rate_on_track: float | None


def with_firsts(of_case: Iterable[Prediction]) -> Iterator[Prediction]:
    """The case's predictions, with `first_of` set on those that count. One that counts already stays so."""
    versions, steps = set(), set()
    in_order = sorted(of_case, key=attrgetter("time"))
    for prediction in sorted(in_order, key=lambda each: each.first_of is None):
        version, step = prediction.model_version, (prediction.model_version, prediction.events_used)
        if prediction.probability is not None and prediction.first_of is None and step not in steps:
            prediction = prediction._replace(first_of="step" if version in versions else "case")
        if prediction.first_of:
            versions.add(version)
            steps.add(step)
        yield prediction


def quality_of(tally: Tally) -> Quality:
    undesired, desired = RISK_OF_UNDESIRED.of(tally.counts), RISK_OF_DESIRED.of(tally.counts)
    bad, good = int(undesired.sum()), int(desired.sum())
    outranked = desired.cumsum() - desired / 2  # A tie counts half.
    return {
        "n_judged": bad + good,
        "cases_judged": tally.total(Count.JUDGED_CASES),
        "rate_predicted": float(RISKS @ (undesired + desired)) / (bad + good) if bad + good else None,
        "rate_actual": bad / (bad + good) if bad + good else None,
        "auc": float(undesired @ outranked) / (bad * good) if bad and good else None,
        "n_at_risk": tally.total(Count.AT_RISK),
        "n_abstain": tally.total(Count.ABSTAIN),
        "n_on_track": tally.total(Count.ON_TRACK),
        "rate_at_risk": tally.share(*BY_DECISION["at_risk"]),
        "rate_abstain": tally.share(*BY_DECISION["abstain"]),
        "rate_on_track": tally.share(*BY_DECISION["on_track"]),
    }
