"""A Declare template applied to activities."""

from typing import Literal, NamedTuple

from app.declare.automaton import Automaton, automaton
from app.declare.templates import TEMPLATES

Source = Literal["process", "outcome", "user"]


class Rule(NamedTuple):
    template: str
    """As `.decl` spells it, with any count: `Chain Response`, `Absence2`."""
    activities: tuple[str, ...]
    source: Source = "user"

    @property
    def text(self) -> str:
        return f"{self.template}[{', '.join(self.activities)}]"

    @property
    def sentence(self) -> str:
        return TEMPLATES[self.template].sentence.format(
            a=quoted(self.activities[0]), b=quoted(self.activities[-1])
        )

    @property
    def automaton(self) -> Automaton:
        return automaton(self.template, len(set(self.activities)) < len(self.activities))


def quoted(activity: str) -> str:
    return f"“{activity}”"
