"""The trace that the service keeps of each case."""
