"""Counterflow: predictive process monitoring with counterfactuals and uncertainty."""
