"""Conformal prediction, profiles, the quantile forest, ICE, PDP and SHAP."""
