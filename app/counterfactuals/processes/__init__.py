"""The child processes in which searches run."""
