"""The workbench page and the training report."""
