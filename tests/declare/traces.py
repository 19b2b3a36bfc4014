from app.eventlog.trace import Event, Trace


def trace_of(activities, finished):
    return Trace(tuple(map(Event, activities)), finished=finished)
