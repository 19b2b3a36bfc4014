"""Measurements of speed and quality, each beside a baseline."""
