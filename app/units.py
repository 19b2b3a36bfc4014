"""Spans of time, in seconds."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365.2425 * DAY

YEARS = range(1900, 2200)
"""Those that a time may lie in."""
