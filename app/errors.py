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


class InvalidRequest(CounterflowError):
    code = "invalid_request"


class InvalidSettings(CounterflowError):
    code = "invalid_settings"


class NotFound(CounterflowError):
    code = "not_found"


class UnknownModel(NotFound):
    code = "unknown_model"


class Unavailable(CounterflowError):
    """Nothing is wrong with the request: it may succeed if it is sent again."""

    code = "unavailable"


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"


class Overloaded(Unavailable):
    code = "overloaded"


class IdempotencyConflict(CounterflowError):
    code = "idempotency_conflict"
