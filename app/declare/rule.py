"""A Declare template applied to activities."""

from typing import Literal, NamedTuple

from app.declare.automaton import Automaton, automaton
from app.declare.conditions import NO_CONDITIONS, Conditions
from app.declare.sentences import sentence
from app.declare.templates import TEMPLATES

Source = Literal["process", "outcome", "user"]


class Rule(NamedTuple):
    template: str
    """As `.decl` spells it, with any count: `Chain Response`, `Absence2`."""
    activities: tuple[str, ...]
    source: Source = "user"
    conditions: Conditions = NO_CONDITIONS

    @property
    def text(self) -> str:
        return f"{self.template}[{', '.join(self.activities)}]{self.bars if any(self.conditions) else ''}"

    @property
    def bars(self) -> str:
        """The conditions as `.decl` writes them. A rule about one activity has no bar for a target."""
        fields = self.conditions if TEMPLATES[self.template].arity == 2 else self.conditions[::2]
        return "".join(f" |{field}" for field in fields)

    @property
    def sentence(self) -> str:
        names = quoted(self.activities[0]), quoted(self.activities[-1])
        return sentence(TEMPLATES[self.template], names, self.conditions.parsed())

    @property
    def attributes(self) -> set[str]:
        """The names that its conditions read."""
        return {
            each.name for comparison in self.conditions.parsed().comparisons for each in comparison.attributes
        }

    @property
    def automaton(self) -> Automaton:
        return automaton(self.template, len(set(self.activities)) < len(self.activities))


def quoted(activity: str) -> str:
    return f"“{activity}”"
