"""Mistakes that a user can mend. The command line prints them and the API maps them to statuses."""


class CounterflowError(Exception):
    """Its message names the cause, and `code` is stable for programs."""

    code = "error"


class InvalidTask(CounterflowError):
    code = "invalid_task"


class InvalidLog(CounterflowError):
    code = "invalid_log"


class InvalidRules(CounterflowError):
    code = "invalid_rules"


class InvalidTrace(CounterflowError):
    code = "invalid_trace"


class CannotTrain(CounterflowError):
    """The log was read, but no sound model can be learned from it."""

    code = "cannot_train"


class DamagedBundle(CounterflowError):
    code = "damaged_bundle"


class Unsupported(CounterflowError):
    """A well-formed question that this model cannot answer."""

    code = "unsupported"
