"""From a task file to a fitted bundle and its quality report."""
