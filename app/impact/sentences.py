"""The comparison in a sentence."""

from app.eventlog.actions import Worth
from app.eventlog.task import Task
from app.impact.sequence import FEWEST, Gain

NO_CONTROL_GROUP = "This model has no control group. Set control_group under [actions], and train again."
TOO_FEW = f"It is too early to tell: each arm needs {FEWEST} cases that have ended and are old enough."


def summary(found: Gain, task: Task) -> str:
    gain, low, high = found
    if gain is None or low is None or high is None:
        return TOO_FEW
    is_priced = task.value != Worth() or bool(task.actions.costs)
    amount = _money if is_priced else _per_hundred
    if low > 0:
        unit = "gains {} a case" if is_priced else "saves {} in 100 cases"
        return f"Advice helps: it {unit.format(amount(gain))} (between {amount(low)} and {amount(high)})."
    unit = "loses {} a case" if is_priced else "loses {} in 100 cases"
    if high < 0:
        return f"Advice harms: it {unit.format(amount(-gain))} (between {amount(-high)} and {amount(-low)})."
    each = "a case" if is_priced else "in 100 cases"
    possible = f"lose up to {amount(-low)} {each}, or gain up to {amount(high)}"
    return f"No effect is shown so far: advice may {possible}."


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def _per_hundred(share: float) -> str:
    return f"{100 * share:.1f}"
