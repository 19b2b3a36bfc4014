"""What every kind of outcome can be asked."""

from abc import abstractmethod
from itertools import chain

from app.eventlog.sections import Names, Section
from app.eventlog.trace import Trace


class Outcome(Section):
    @abstractmethod
    def label(self, trace: Trace) -> bool | None:
        """Whether a finished case was undesired; None if it does not tell."""

    def settled(self, trace: Trace) -> bool | None:
        """Whether the outcome is undesired, if the trace tells already."""
        return None

    def due(self, trace: Trace) -> float | None:
        """When the deadline falls."""
        return None

    def open_lengths(self, trace: Trace) -> list[int]:
        """The lengths of the prefixes that leave the outcome open."""
        return list(range(1, len(self.before(trace).events) + 1))

    def before(self, trace: Trace) -> Trace:
        """The trace without what gives the outcome away, which a model must never learn from."""
        return trace

    @property
    def named(self) -> dict[str, Names]:
        """The activities that it names, by their key in [outcome]."""
        return {}

    @property
    def activities(self) -> Names:
        return tuple(chain.from_iterable(self.named.values()))

    @property
    def endings(self) -> Names:
        """The activities that settle it."""
        return ()

    @property
    def label_column(self) -> str | None:
        """The attribute that holds the outcome itself."""
        return None

    @property
    def columns(self) -> Names:
        """The attributes that it reads."""
        return (self.label_column,) if self.label_column else ()
