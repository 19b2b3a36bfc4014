"""Two models on the same cases, and whether to switch from one to the other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.bundle.bundle import Bundle
from app.bundle.fingerprints import FINGERPRINTS
from app.bundle.fitter import Quality
from app.errors import InvalidRequest
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.labels.labelling import FEWEST_OF_A_CLASS
from app.labels.prefixes import Prefix, open_prefixes, thinned
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.fit.claims import model_claims
from app.prediction.fit.quality import MOST_CASES
from app.prediction.predictor import Predictor
from app.training.measures import MEASURES
from app.training.verdict import falls_short
from app.uncertainty.resampling import Statistic, auc_of, interval, mean_of

KEYS = ("auc", "brier", "coverage_undesired", "coverage_desired", "abstain", "mae")
COMPARED = {measure.key: measure for measure in MEASURES if measure.key in KEYS}
DECISIVE = ("auc", "brier")
"""How well cases are ranked, and how true the risks are. Coverage can be bought with abstentions."""
OPENINGS = {
    "better": "This model is better than the other: prefer it.",
    "worse": "This model is worse than the other: prefer the other.",
    "mixed": "Neither model is better all round. For a worklist go by the AUC, and else by the Brier score.",
    "unclear": "These cases show no clear difference in risk between the two models, so no reason to switch.",
}


def require_comparable(bundle: Bundle, against: Bundle) -> None:
    if (own := _outcome(bundle.task)) != (other := _outcome(against.task)):
        raise InvalidRequest(
            f"The two models predict different outcomes, so they cannot be compared: "
            f"{bundle.path} has {own}, and {against.path} has {other}."
        )


def compare(bundle: Bundle, against: Bundle, cases: Sequence[Case], is_poor: bool) -> dict[str, Any]:
    """`cases` must be new to both. `is_poor` is how `bundle` was graded by itself."""
    cases = thinned(cases, MOST_CASES)
    prefixes = open_prefixes(bundle.task.outcome, cases)
    labels = list({prefix.case: prefix.undesired for prefix in prefixes}.values())
    measures = []
    if min(sum(labels), len(labels) - sum(labels)) < FEWEST_OF_A_CLASS:
        result = "unclear"
        verdict = (
            f"There are too few cases to compare the two models: {sum(labels)} of {len(labels)} ended badly, "
            f"and it takes {FEWEST_OF_A_CLASS} of each outcome. Wait for more, or cut at an earlier date."
        )
    else:
        own, other = (_statistics(each.part(Predictor), prefixes) for each in (bundle, against))
        measures = [_measure(key, own[key], other[key], len(cases)) for key in own if key in other]
        result, verdict = judge(measures)
    if is_poor and result == "better":
        verdict += " Better is not yet good: by itself it is graded poor, so read its own verdict too."
    caveats = [
        f"{each.path} does not record its training cases; any that are among these flatter it."
        for each in (bundle, against)
        if FINGERPRINTS not in each.files
    ]
    return {
        "model": {"name": bundle.name, "version": bundle.version},
        "against": {"name": against.name, "version": against.version},
        "cases": len(labels),
        "measures": measures,
        "result": result,
        "verdict": " ".join([*caveats, verdict]),
    }


def judge(measures: Sequence[Quality]) -> tuple[str, str]:
    """The result, and the verdict in words."""
    gains, losses = ([each for each in measures if _lead(each) == lead] for lead in (1, -1))
    gained, lost = (any(each["key"] in DECISIVE for each in found) for found in (gains, losses))
    result = "mixed" if gained and lost else "better" if gained else "worse" if lost else "unclear"
    short = [each for each in measures if _breaks_promise(each)]
    lists = {
        "Clearly better": gains,
        "Clearly worse": losses,
        "It falls short of its promise, and of the other": short,
    }
    sentences = (f"{lead}: {'; '.join(map(_shown, found))}." for lead, found in lists.items() if found)
    return result, " ".join([OPENINGS[result], *sentences])


def _outcome(task: Task) -> dict[str, Any]:
    """Where a case ends is part of it: what comes after cannot make the case undesired."""
    stated = task.outcome.model_dump(mode="json", exclude_defaults=True)
    if task.log.ends_at == "finish":
        stated["ends_at"] = task.log.ends_at
    return {key: sorted(value) if isinstance(value, list) else value for key, value in stated.items()}


def _statistics(predictor: Predictor, prefixes: Sequence[Prefix]) -> dict[str, Statistic]:
    claims = model_claims(predictor.predict([prefix.trace for prefix in prefixes]))
    case, undesired = (
        np.array([each.case for each in prefixes]),
        np.array([each.undesired for each in prefixes]),
    )
    error = np.abs(claims.remaining - np.array([prefix.remaining for prefix in prefixes], float))
    known = ~np.isnan(error)
    return {
        "auc": auc_of(claims.probability, undesired, case),
        "brier": mean_of((claims.probability - undesired) ** 2, case),
        "coverage_undesired": mean_of(claims.may_be_undesired[undesired], case[undesired]),
        "coverage_desired": mean_of(claims.may_be_desired[~undesired], case[~undesired]),
        "abstain": mean_of(claims.may_be_undesired & claims.may_be_desired, case),
        **({"mae": mean_of(error[known], case[known])} if known.any() else {}),
    }


def _measure(key: str, own: Statistic, other: Statistic, cases: int) -> Quality:
    model, against = own(np.ones(cases)), other(np.ones(cases))
    return {
        "key": key,
        "name": COMPARED[key].name,
        "model": round(model, 4),
        "against": round(against, 4),
        "difference": round(model - against, 4),
        "interval": [round(bound, 4) for bound in interval(own, other, cases)],
    }


def _lead(figures: Quality) -> int:
    """1 or -1 where the whole interval is on the better or the worse side, by enough to show; else 0."""
    measure, (low, high) = COMPARED[figures["key"]], figures["interval"]
    if measure.show(figures["model"]) == measure.show(figures["against"]):
        return 0
    direction = {"high": 1, "low": -1}.get(measure.goal, 0)
    return direction if low > 0 else -direction if high < 0 else 0


def _breaks_promise(figures: Quality) -> bool:
    is_short = COMPARED[figures["key"]].goal == "promise" and falls_short(figures["model"], DEFAULT_COVERAGE)
    return is_short and figures["interval"][1] < 0


def _shown(figures: Quality) -> str:
    measure = COMPARED[figures["key"]]
    return (
        f"{measure.name} ({measure.show(figures['model'])} to the other's {measure.show(figures['against'])})"
    )
