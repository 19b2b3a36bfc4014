import tomllib
from pathlib import Path

import pytest

from app.errors import InvalidTask
from app.eventlog.task import Task, read_task
from app.eventlog.trace import Event, Trace
from tests.eventlog.samples import due_at

TEMPLATE = Path(__file__).parents[2] / "models" / "template.toml"
LIMIT = 'longer_than = "P1D"\nclock = '


@pytest.fixture
def task(tmp_path):
    def task(outcome='activity = "Declined"', log="", name="loans", encoding="utf-8"):
        text = f'name = "{name}"\n[log]\npath = "logs/a.csv"\n{log}\n[outcome]\n{outcome}\n'
        (tmp_path / "task.toml").write_text(text, encoding=encoding, newline="\r\n")
        return read_task(tmp_path / "task.toml")

    return task


def test_the_three_forms_of_outcome(task):
    assert task().outcome.activity == ("Declined",)
    assert task('attribute = "label"\nequals = "deviant"').columns == ("label",)
    assert due_at(task('longer_than = "P14DT12H"').outcome, Trace((Event("a", 0),))) == 14.5 * 86_400


def test_paths_are_relative_to_the_file(task, tmp_path):
    read = task('activity = "A"\n[actions]\nrules = "a.decl"')
    assert (read.log.path, read.actions.rules) == (tmp_path / "logs/a.csv", tmp_path / "a.decl")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(task, encoding):
    assert task('activity = "Zurückgezogen"', encoding=encoding).outcome.activity == ("Zurückgezogen",)


def test_a_task_survives_its_bundle(task):
    read = task('longer_than = "P400D"', 'timezone = "Europe/Berlin"\ncase = ["a", "b"]')
    assert Task.model_validate_json(read.model_dump_json()) == read


@pytest.mark.parametrize(
    "written",
    [
        'due = "Due"',
        'longer_than = { a = "PT72H" }\nby = "x"\n'
        'clock = { hours = "Sat 9:00-13:00", holidays = ["2026-12-25"] }',
    ],
)
def test_a_deadline_is_stored_as_it_was_written(task, written):
    read = task(written)
    assert read.model_dump(mode="json")["outcome"].items() >= tomllib.loads(written).items()
    assert Task.model_validate_json(read.model_dump_json()) == read


def test_the_template_is_a_task():
    assert read_task(TEMPLATE).name == "loans"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"log": 'finish_when = ["A"]'}, "log: unknown key 'finish_when'; did you mean 'finished_when'?"),
        ({"log": "[feature]"}, "did you mean 'features'?"),
        ({"log": 'timezone = "Mars/Olympus"'}, "log.timezone"),
        ({"log": 'ends_at = "finish"'}, "needs finished_when"),
        ({"log": "case = Case ID"}, "line 4"),
        ({"outcome": ""}, "exactly one of"),
        ({"outcome": 'activity = "A"\nlonger_than = "P1D"'}, "exactly one of"),
        ({"outcome": 'attribute = "label"'}, "outcome.equals: Field required"),
        ({"outcome": "longer_than = 14"}, 'such as "P14D"'),
        ({"outcome": 'longer_than = "P0D"'}, "outcome.longer_than"),
        ({"outcome": 'attribute = "x"\nequals = 1\n[features]\nattributes = ["x"]'}, "cannot be a feature"),
        ({"outcome": 'longer_than = "P1D"\ndue = "Due"'}, "exactly one of"),
        ({"outcome": 'longer_than = "P1D"\nby = "x"'}, "by and a table of limits go together"),
        ({"outcome": 'longer_than = { a = "P1D" }'}, "by and a table of limits go together"),
        ({"outcome": 'longer_than = { a = "1 day" }\nby = "x"'}, "'1 day' must be an ISO 8601 duration"),
        ({"outcome": 'activity = "A"\nclock.stops = "B"'}, "clock does not go with activity"),
        ({"outcome": 'due = "Due"\nclock.pauses = "B"'}, "clock.pauses cannot move"),
        ({"outcome": f'{LIMIT}{{ starts = "A", stops = "A" }}'}, "'A' is in both starts and stops"),
        ({"outcome": f'{LIMIT}{{ hours = "Mon-Fri 09:00-17:00" }}'}, "write 'P1D' in hours"),
        ({"outcome": f'{LIMIT}{{ hours = "9 to 5" }}'}, "outcome.clock.hours: '9 to 5' must be spelt like"),
        ({"outcome": f'{LIMIT}{{ stop = "A" }}'}, "did you mean 'stops'?"),
        (
            {"outcome": f'{LIMIT}{{ starts = "A" }}', "log": 'finished_when = "A"\nends_at = "finish"'},
            "it would never run",
        ),
        ({"name": "../loans"}, "name: may hold only"),
    ],
)
def test_a_mistake_is_named(task, given, cause):
    with pytest.raises(InvalidTask) as caught:
        task(**given)
    assert cause in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidTask, match=r"none\.toml"):
        read_task(tmp_path / "none.toml")


@pytest.mark.parametrize(
    ("keys", "activities", "finished"),
    [
        ("", "ABC", True),
        ('finished_when = "Z"', "ABC", False),
        ('finished_when = "B"', "ABC", True),
        ('finished_when = "B"\nends_at = "finish"', "AB", True),
    ],
)
def test_where_a_case_ends(task, keys, activities, finished):
    closed = task(log=keys).log.close(Trace(tuple(map(Event, "ABC"))))
    assert (closed.activities, closed.finished) == (tuple(activities), finished)
