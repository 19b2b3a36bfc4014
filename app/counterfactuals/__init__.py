"""The smallest realistic change that leads to a good ending."""
