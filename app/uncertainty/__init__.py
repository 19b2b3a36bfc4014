"""Conformal quantiles, uncertainty profiles and Shapley values, on plain arrays."""
