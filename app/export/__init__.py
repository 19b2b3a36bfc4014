"""The cases that the service has seen, as a log to train on."""
