"""From a log's traces to the labelled cases that every capability learns from."""
