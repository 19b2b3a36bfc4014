"""The model on disk: write, verify, load."""
