"""Figures as a report shows them."""

from app.units import DAY, HOUR, MINUTE

UNITS = {"d": DAY, "h": HOUR, "min": MINUTE, "s": 1}


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def percent(probability: float) -> str:
    return "under 1%" if probability < 0.005 else f"{probability:.0%}"


def span(value: float | None) -> str:
    if value is None:
        return "-"
    unit = next((unit for unit, seconds in UNITS.items() if value >= seconds), "s")
    return f"{value / UNITS[unit]:.1f} {unit}"


def in_words(seconds: float) -> str:
    """A span as a sentence says it: "27 days", "1.5 hours"."""
    words = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
    word = next((word for word, size in words.items() if seconds >= size), "second")
    count = seconds / words[word]
    shown = f"{count:,.0f}" if count >= 10 else f"{count:.2g}"
    return f"{shown} {word}{'' if shown == '1' else 's'}"
