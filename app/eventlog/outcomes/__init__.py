"""The task's [outcome]: which ending is undesired. Each kind is one class, listed in `kinds.py`."""
