"""An option in words, for a case worker. Only a recommendation is worded as an order."""

from app.declare.rule import quoted
from app.eventlog.trace import Event, as_text
from app.formatting import percent
from app.recommendations.results import Option


def name_of(event: Event, conditional: bool) -> tuple[str, str]:
    """As an order, and as the subject of a sentence."""
    step = quoted(event.activity)
    if not event.activity:
        return "Wait", "Waiting"
    if event.resource:
        order = f"When {step} comes, give it to" if conditional else f"Have {step} done now by"
        return f"{order} {event.resource}", f"{step} by {event.resource}"
    if event.attributes:
        ((column, value),) = event.attributes.items()
        order = f"When {step} comes, set" if conditional else f"Do {step} now, and set"
        return f"{order} {column} to {as_text(value)}", f"{step} with {column} {as_text(value)}"
    return f"Do {step} now", f"{step} now"


def recommending(order: str, option: Option, risk: float, priced: bool) -> str:
    return f"{order}: {_effect(option, risk, priced)}. {_evidence(option)}"


def putting_off(subject: str | None) -> str:
    """For waiting that pays only through later advice. `subject` is the step that would help already."""
    helps = f"{subject} would help, but a" if subject else "A"
    return f"Wait, and ask again after the next step. {helps}cting later is expected to gain more."


def describing(subject: str, option: Option, risk: float, priced: bool, least: float, clears: bool) -> str:
    """Only an option that `clears` the bar is said to do better, since no other would be recommended."""
    if option.gain_low <= 0 <= option.gain_high:
        return f"{subject} has no clear effect in the log. {_evidence(option)}"
    if clears:
        verdict = "does better than usual"
    elif abs(option.gain) <= least:
        verdict = "makes little difference"
    else:
        verdict = "may do better than usual" if option.gain > 0 else "does worse than usual"
    return f"{subject} {verdict}: {_effect(option, risk, priced)}. {_evidence(option)}"


def _effect(option: Option, risk: float, priced: bool) -> str:
    before, after = percent(risk), percent(option.probability)
    change = "falls" if option.probability < risk else "rises"
    risk_effect = (
        f"the risk stays at {before}" if before == after else f"the risk {change} from {before} to {after}"
    )
    if not priced:
        return risk_effect
    verb, sign = ("gains", 1) if option.gain > 0 else ("loses", -1)
    low, high = sorted((sign * option.gain_low, sign * option.gain_high))
    return (
        f"it {verb} about {_amount(abs(option.gain))} ({_amount(low)} to {_amount(high)}), and {risk_effect}"
    )


def _evidence(option: Option) -> str:
    return (
        f"About {_amount(option.evidence)} similar cases {'waited' if option.kind == 'wait' else 'had it'}."
    )


def _amount(value: float) -> str:
    """To two figures, which is all that an estimate deserves."""
    return f"{float(f'{value:.2g}'):,.12g}"
