"""Counterfactuals on the logs of the REVISED+ paper, and advice for running cases."""
