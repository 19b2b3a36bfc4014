"""Recommendations, judged where the truth is known."""
