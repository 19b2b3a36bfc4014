"""Figures as a report shows them."""

from app.units import DAY, HOUR, MINUTE

UNITS = {"d": DAY, "h": HOUR, "min": MINUTE, "s": 1}


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def span(value: float | None) -> str:
    if value is None:
        return "-"
    unit = next((unit for unit, seconds in UNITS.items() if value >= seconds), "s")
    return f"{value / UNITS[unit]:.1f} {unit}"
