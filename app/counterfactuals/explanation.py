"""What /explain is asked, and what it answers."""

from typing import Literal, NamedTuple

from app.counterfactuals.edits import Edit
from app.declare.rulebook import Report
from app.eventlog.trace import Event
from app.prediction.answer import Answer, Decision, Notice

Method = Literal["search", "revised_plus"]


class Options(NamedTuple):
    count: int = 3  # type: ignore[assignment]  # The contract's name; it hides tuple.count.
    method: Method = "search"
    frozen_events: int | None = None
    """Leading events that cannot change. By default all of a running case and none of a finished one."""
    horizon: int = 5
    """Steps that may be added to a running case."""
    controllable: tuple[str, ...] | None = None
    coverage: float = 0.9
    budget: float = 2.0
    """Seconds left to answer in."""
    typical: bool = False
    """Whether all of a finished trace must become like training cases, and not only what is changed."""


class Counterfactual(NamedTuple):
    events: tuple[Event, ...]
    finished: bool
    """What to send with `events` to get `probability`."""
    probability: float
    decision: Decision
    distance: int
    edits: tuple[Edit, ...]
    only_give_aways: bool
    """Whether every edit touches a step that gives the outcome away."""
    summary: str
    density_percentile: float
    conformance: Report


class Explanation(NamedTuple):
    answer: Answer
    """What /predict says of the submitted trace, with the search's own warnings added."""
    method: Method
    truncated: bool
    conformance: Report
    counterfactuals: tuple[Counterfactual, ...]
    none_because: Notice | None
