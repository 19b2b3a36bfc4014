from random import Random

import pytest

from app.errors import CannotTrain
from app.eventlog.case import Case
from app.eventlog.reading import read_log
from app.eventlog.task import Features, Task, read_task
from app.eventlog.trace import Event, Trace
from app.labels.labelling import label_log
from app.labels.leakage import refuse_leaks
from app.training.pipeline import train


def task(**features):
    features = {"attributes": "x", **features}
    return Task(name="t", log={"path": "t.csv"}, outcome={"activity": "Lost"}, features=features)


def cases(value, from_step=0):
    """200 cases whose `x`, from some step on, is `value(route, undesired, random)`."""
    random, made = Random(0), []
    for _ in range(200):
        undesired = random.random() < 0.3
        route = ("Open", *random.choices("ABCD", k=random.randint(2, 4)), "Lost" if undesired else "Won")
        known = {"x": value(route, undesired, random)}
        steps = range(len(route))
        events = tuple(
            Event(route[i], attributes=known if i >= from_step % len(route) else {}) for i in steps
        )
        made.append(Case(Trace(events, finished=True), undesired, None))
    return made


def final_status(route, undesired, random):
    return route[-1]


LEAKS = {
    "a final status on each row": cases(final_status),
    "one that does not settle this outcome": [
        case._replace(undesired=number % 2 == 0) for number, case in enumerate(cases(final_status))
    ],
    "one that appears a step later": cases(final_status, from_step=1),
    "a reason given only for losses": cases(lambda _, lost, r: f"reason {r.random()}" if lost else "none"),
    "an amount paid in the end": cases(lambda _, lost, r: 0.0 if lost else r.uniform(1, 900)),
    "a variant's name": cases(lambda route, *_: str(route)),
}
SOUND = {
    "noise": cases(lambda _, lost, r: r.random()),
    "an id": cases(lambda _, lost, r: str(r.random())),
    "a constant": cases(lambda *_: "same"),
    "a strong sign": cases(lambda _, lost, r: str(lost ^ (r.random() < 0.1))),
    "a status on the last event only": cases(final_status, from_step=-1),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_refused_by_name_unless_it_is_allowed(kind):
    with pytest.raises(CannotTrain, match=r"'x' tells.*`allow_leaks`"):
        refuse_leaks(task(), LEAKS[kind])
    refuse_leaks(task(allow_leaks="x"), LEAKS[kind])


@pytest.mark.parametrize("kind", SOUND)
def test_a_sound_feature_passes(kind):
    refuse_leaks(task(), SOUND[kind])


@pytest.mark.parametrize("column", ["Variant", "Variant index"])
def test_training_refuses_discos_variant(data, tmp_path, column):
    sepsis = read_task(data / "tasks/sepsis.toml").with_paths(data / "logs/sepsis.csv.gz", None)
    with pytest.raises(CannotTrain, match=f"away: '{column}' tells"):
        train(sepsis.model_copy(update={"features": Features(attributes=("Age", column))}), tmp_path / "out")


@pytest.mark.parametrize("name", ["sepsis", "production", "machines"])
def test_real_features_pass(data, name):
    real = read_task(data / "tasks" / f"{name}.toml")
    refuse_leaks(real, label_log(real, read_log(real.log, real.columns)).cases)
