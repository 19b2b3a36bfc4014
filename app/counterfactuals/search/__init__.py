"""The default method: a search over edits."""
