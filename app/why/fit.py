"""Finding the usual case among the training cases."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low

import numpy as np
import orjson

from app.bundle.fitter import Fitted, Fitter, TrainingData
from app.bundle.parts import Parts
from app.eventlog.trace import Trace, as_text
from app.labels.prefixes import thinned
from app.networks.encoding import Encoding
from app.prediction.predictor import Predictor
from app.progress import Progress
from app.why.usual_case import USUAL_CASE, UsualCase

MOST_CASES = 5000
NEARLY_ALL = 0.9


class WhyFitter(Fitter):
    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        traces = [case.trace for case in thinned(data.cases, MOST_CASES)]
        return Fitted({USUAL_CASE: orjson.dumps(usual_case(parts.part(Predictor).encoding, traces))})


def usual_case(encoding: Encoding, traces: Sequence[Trace]) -> UsualCase:
    latest = [trace.latest_attributes for trace in traces]
    attributes: dict[str, float | str] = {}
    for name in encoding.numbers:
        if numbers := [float(own[name]) for own in latest if name in own]:
            attributes[name] = float(f"{median_low(numbers):.3g}")  # Rounded, so that it is no one's value.
    for name in encoding.categories:
        counts = Counter(as_text(own[name]) for own in latest if name in own)
        for value, count in counts.most_common(1):
            if 2 * count > counts.total() and (name, value) in encoding.category_tokens:
                attributes[name] = value
    taken = [Counter(trace.activities) for trace in traces if trace.finished] or [Counter()]
    steps = {
        name: int(np.quantile([each[name] for each in taken], 1 - NEARLY_ALL, method="lower"))
        for name in encoding.activities
    }
    return UsualCase(attributes, {name: count for name, count in steps.items() if count})
