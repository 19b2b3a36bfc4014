"""Scoring a whole log offline."""
