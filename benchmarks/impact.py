"""Whether /impact's interval holds the demo's true gain when it is read daily, and how soon it shows it."""

import argparse
from statistics import NormalDist

import numpy as np

from app.bundle.bundle import load_bundle
from app.cases.replay import adviser_of
from app.demo.advised import carried_on
from app.demo.process import UNDESIRED
from app.demo.simulator import simulate
from app.impact.sequence import COVERAGE, Sample, estimate, standard_errors
from app.prediction.adaptation import LATEST_ENDINGS, complete_until
from app.prediction.predictor import Predictor
from app.units import DAY
from benchmarks.servers import trained
from benchmarks.tables import markdown

POPULATION, SEED = 4000, 2000
DAYS, CASES_A_DAY, SHARE = 180, 30, 0.1
READ_ONCE = NormalDist().inv_cdf((1 + COVERAGE) / 2)
HEEDED = {"All": 1.0, "A quarter": 0.25, "None": 0.0}


def population(bundle, heeded, name):
    """Each case's duration, and whether it ends badly. Runs draw from these, so their true gain is exact."""

    starts = [
        case.prefix(1)._replace(case_id=f"{name}-{case.case_id}") for case in simulate(POPULATION, SEED)
    ]
    return np.array(
        [
            (case.events[-1].timestamp - case.events[0].timestamp, case.activities[-1] in UNDESIRED)
            for case in carried_on(starts, adviser_of(bundle), heeded)
        ]
    )


def readings(predictor, advised, usual, random):
    """Each day's counted cases and interval, and the interval of a reader who takes it for the only one."""
    count = DAYS * CASES_A_DAY
    start, control = np.sort(random.uniform(0, DAYS * DAY, count)), random.random(count) < SHARE
    drawn = random.integers(POPULATION, size=count)
    duration, undesired = np.where(control[:, None], usual[drawn], advised[drawn]).T
    end = start + duration
    endings = np.sort(end)
    for now in np.arange(1, DAYS + 1) * DAY:
        ended = end <= now
        cutoff = complete_until(predictor, endings[: ended.sum()][-LATEST_ENDINGS:])
        first_open = start[~ended].min(initial=np.inf)
        counted = ended & ((start <= max(cutoff, now - predictor.encoding.horizon)) | (start < first_open))
        arms = [_sample(undesired[counted & (control == arm)]) for arm in (False, True)]
        gain, low, high = estimate([arms], stake=1)
        if low is not None:
            narrower = READ_ONCE / standard_errors(1 / sum(1 / arm.size for arm in arms))
            yield now / DAY, counted.sum(), gain, high - gain, (high - gain) * narrower


def _sample(undesired):
    bad, size = undesired.sum(), len(undesired)
    return Sample(size, -bad, bad, -float(bad > 0), -float(bad == size))


def judged(runs, truth):
    """For the sequence, and for the ordinary interval."""
    for name, column in (("sequence", 3), ("ordinary", 4)):
        held = np.mean([(abs(run[:, 2] - truth) <= run[:, column]).all() for run in runs])
        shown = [run[run[:, 2] > run[:, column]][:1] for run in runs]
        firsts = np.array([each[0, :2] if len(each) else (np.inf, np.inf) for each in shown])
        day, cases = np.quantile(firsts, 0.5, axis=0, method="higher")
        nearly_all = np.quantile(firsts[:, 1], 0.9, method="higher")
        yield [
            name,
            f"{held:.1%}",
            f"{np.isfinite(firsts[:, 0]).mean():.1%}",
            f"{cases:,.0f} (day {day:.0f})" if np.isfinite(day) else "",
            f"{nearly_all:,.0f}" if np.isfinite(nearly_all) else "",
            f"±{np.median([run[-1, column] for run in runs]):.3f}",
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print(table(load_bundle(trained("demo") / "demo"), runs))


def table(bundle, count):
    predictor, usual, rows = bundle.part(Predictor), population(bundle, 0, "usual"), []
    for label, heeded in HEEDED.items():
        advised, random = population(bundle, heeded, label) if heeded else usual, np.random.default_rng(0)
        truth = usual[:, 1].mean() - advised[:, 1].mean()
        runs = [np.array(list(readings(predictor, advised, usual, random))) for _ in range(count)]
        rows += [[label, f"{truth:.3f}", *row] for row in judged(runs, truth)]
    header = ["Advice taken", "True gain", "Interval", "Holds on all days", "Ever shows a gain"]
    return markdown([*header, "Cases until then, median", "In 9 of 10 runs", "Half-width at the end"], rows)


if __name__ == "__main__":
    main()
