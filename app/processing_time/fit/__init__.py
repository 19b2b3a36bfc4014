"""Fitting the forest: its steps, its quality and its global SHAP values."""
