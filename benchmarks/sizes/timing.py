"""The time that one caller waits for a route."""

from itertools import islice

import orjson

from benchmarks.load import Request, in_turn, percentile

REPEATS, SLOW_MS = 9, 200


def request(path, body=None):
    return Request(path, body and orjson.dumps(body))


def median_ms(server, requests):
    """The first request warms the route up, and only one follows it if it is slow."""
    requests = iter(requests)
    [first] = in_turn(server.port, [next(requests)])
    repeats = 1 if first.milliseconds > SLOW_MS else REPEATS
    return percentile(in_turn(server.port, list(islice(requests, repeats))), 50)


def shown(milliseconds):
    return f"{milliseconds:,.{int(milliseconds < 10)}f}"
