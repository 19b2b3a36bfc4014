"""Accuracy and coverage on running cases, beside LightGBM."""
