"""What every kind of outcome can be asked. A kind states its meaning once, in `judge`."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

import numpy as np

from app.arrays import Floats, Ints
from app.eventlog.outcomes.standing import FINAL, Judgement, Standing, Timeline, judgements_of
from app.eventlog.sections import Names, Section
from app.eventlog.trace import Event, Trace, Value


class Outcome(Section):
    needs_times: ClassVar[bool] = False
    _timezone: ZoneInfo = ZoneInfo("UTC")
    _final_steps: Names = ()

    @abstractmethod
    def judge(self, timeline: Timeline) -> Standing:
        """What is settled at each moment."""

    @property
    def named(self) -> dict[str, tuple[Names, int]]:
        """The activities that it names and their role, by their key in [outcome]."""
        return {}

    @property
    def endings(self) -> Names:
        """The activities that settle it."""
        return ()

    @property
    def label_column(self) -> str | None:
        """The attribute that holds the outcome itself."""
        return None

    @property
    def limit_column(self) -> str | None:
        """The attribute that sets a case's deadline."""
        return None

    def as_number(self, value: Value) -> float:
        """A value of either column, for `Timeline.value`."""
        return math.nan

    def why_unlabelled(self, trace: Trace) -> str:
        return f"no value for {self.column!r}"

    def before(self, trace: Trace) -> Trace:
        """The trace without what gives the outcome away, which a model must never learn from."""
        return trace._replace(may_resume=trace.finished)

    def in_log(self, timezone: ZoneInfo, final_steps: Names) -> Self:
        """A copy that knows the task's timezone, and the steps that end a case for good."""
        outcome = self.model_validate(self.model_dump(exclude_defaults=True))
        outcome._timezone, outcome._final_steps = timezone, final_steps
        return outcome

    def label(self, trace: Trace) -> bool | None:
        """Whether the case was undesired, if it ends here; None if it does not tell."""
        return self.settled(trace._replace(finished=True, may_resume=False))

    def settled(self, trace: Trace) -> bool | None:
        """Whether the outcome is undesired; None while it is open."""
        return self.judgements([trace])[0].undesired

    def judgements(self, traces: Sequence[Trace]) -> list[Judgement]:
        """Many traces cost little more than one."""
        by_length = defaultdict(list)
        for index, trace in enumerate(traces):
            by_length[len(trace.events)].append(index)
        found: dict[int, Judgement] = {}
        for indices in by_length.values():
            standing = self.standing(self._timeline([traces[index] for index in indices]))
            found.update(zip(indices, judgements_of(standing), strict=True))
        return [found[index] for index in range(len(traces))]

    def open_lengths(self, trace: Trace) -> list[int]:
        """The lengths of the running prefixes that leave the outcome open."""
        length = np.arange(1, len(trace.events) + 1)
        none = np.zeros_like(length)
        prefixes = self._timeline([trace])._replace(
            trace=none, length=length, silence=0.0 * none, ended=none > 0
        )
        return [*length[~self.standing(prefixes).settled].tolist()]

    def standing(self, timeline: Timeline) -> Standing:
        return self.judge(timeline.until(timeline.since(FINAL)) if self._has_final_steps else timeline)

    def roles(self, activities: Sequence[str]) -> Ints:
        return np.fromiter(map(self._roles.get, activities, repeat(0)), np.int8, len(activities))

    def values(self, attributes: Sequence[Mapping[str, Value]]) -> Floats:
        if (name := self.column) is None:
            return np.full(len(attributes), np.nan)
        given = [each.get(name) for each in attributes]
        numbers = {
            value: math.nan if value is None else self.as_number(value) for value in dict.fromkeys(given)
        }
        return np.fromiter(map(numbers.get, given), float, len(given))

    @cached_property
    def column(self) -> str | None:
        return self.label_column or self.limit_column

    @property
    def activities(self) -> Names:
        return tuple(chain.from_iterable(names for names, _ in self.named.values()))

    @cached_property
    def _has_final_steps(self) -> bool:
        return bool(self._final_steps)

    @cached_property
    def _roles(self) -> dict[str, int]:
        roles = dict.fromkeys(self._final_steps, FINAL)
        for names, role in self.named.values():
            roles |= {name: roles.get(name, 0) | role for name in names}
        return roles

    def _timeline(self, traces: Sequence[Trace]) -> Timeline:
        """Of traces of one length, each at its end."""
        count, length = len(traces), len(traces[0].events)
        rows = (
            row
            for each in traces
            for row in (Event("", None, attributes=each.attributes), *(each.events or [Event("")]))
        )
        activities, timestamps, _, _, attributes = zip(*rows, strict=True)
        time = np.array(timestamps, float).reshape(count, -1)
        return Timeline(
            started_at=time[:, 1],
            gap=np.diff(time, prepend=np.nan),
            role=self.roles(activities).reshape(count, -1),
            value=self.values(attributes).reshape(count, -1),
            trace=np.arange(count),
            length=np.full(count, length),
            silence=np.array([trace.silence for trace in traces]),
            ended=np.array([trace.finished and not trace.may_resume for trace in traces]),
        )
