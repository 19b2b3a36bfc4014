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
from app.eventlog.trace import Trace, Value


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
        alike = defaultdict(list)
        for index, trace in enumerate(traces):
            alike[len(trace.events).bit_length()].append(index)  # Padding at most doubles a trace.
        found: dict[int, Judgement] = {}
        for indices in alike.values():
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
        """Each trace at its end. The shorter ones are padded."""
        events = [event for trace in traces for event in trace.events]
        length = np.array([len(trace.events) for trace in traces])
        is_event = np.arange(length.max(initial=1) + 1) <= length[:, None]
        is_event[:, 0] = False
        (time, value), role = np.full((2, *is_event.shape), np.nan), np.zeros(is_event.shape, np.int8)
        time[is_event] = [event.timestamp for event in events]
        role[is_event] = self.roles([event.activity for event in events])
        if self.column:
            value[:, 0] = self.values([trace.attributes for trace in traces])
            value[is_event] = self.values([event.attributes for event in events])
        return Timeline(
            started_at=time[:, 1],
            gap=np.diff(time, prepend=np.nan),
            role=role,
            value=value,
            trace=np.arange(len(traces)),
            length=length,
            silence=np.array([trace.silence for trace in traces]),
            ended=np.array([trace.finished and not trace.may_resume for trace in traces]),
        )
