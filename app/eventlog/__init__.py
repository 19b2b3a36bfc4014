"""Traces, task files and the readers of event logs."""
