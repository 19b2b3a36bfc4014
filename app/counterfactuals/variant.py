"""The form in which both methods handle a trace."""

Variant = tuple[int, ...]
"""A trace's activities in order, each as its index in the model's list of activities."""
