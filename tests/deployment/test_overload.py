"""A search process that is paused stands for a search that takes long."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest

from tests.api.traces import answer, problem, trace
from tests.servers import Server, eventually


@pytest.fixture(scope="module")
def server(demo_models):
    with Server(demo_models, explain_queue=1, max_requests=6) as server:
        yield server


@pytest.fixture(scope="module")
def keyed_server(demo_models):
    with Server(demo_models, api_keys="a:score:slow,b:score:other", max_requests=10) as server:
        yield server


def search_process(server):
    children = psutil.Process(server.process.pid).children()
    return next(child for child in children if "--multiprocessing-fork" in child.cmdline())


def explain(server, budget_ms=60_000):
    return server.client.post("/explain", json=trace(budget_ms=budget_ms))


@contextmanager
def searches_held_up(server):
    """Three callers where there is room for two: yields the refusal, and the two that wait."""
    process = search_process(server)
    process.suspend()
    with ThreadPoolExecutor(3) as threads:
        try:
            asked = {threads.submit(explain, server) for _ in range(3)}
            refused = next(as_completed(asked))
            yield refused.result(), asked - {refused}
        finally:
            process.resume()


def test_long_searches_stall_nothing_else_and_their_queue_is_bounded(server):
    with searches_held_up(server) as (refused, waiting):
        assert problem(refused, 503)["code"] == "overloaded" and refused.headers["retry-after"]
        answer(server.client.post("/predict", json=trace()))
        answer(server.client.get("/healthz"))
        assert not any(each.done() for each in waiting)
    assert all(answer(each.result())["counterfactuals"] for each in waiting)


def test_the_budget_counts_the_time_spent_waiting(server):
    process = search_process(server)
    process.suspend()
    try:
        replies = [answer(explain(server, budget_ms=100)) for _ in ("running", "queued")]
    finally:
        process.resume()
    assert [(reply["truncated"], reply["none_because"]["code"]) for reply in replies] == [
        (True, "budget")
    ] * 2


def test_a_search_process_that_dies_is_replaced(server):
    search_process(server).kill()
    assert eventually(lambda: explain(server).json().get("counterfactuals"))


def test_requests_past_the_limit_are_shed_and_audited(server):
    def predict():
        return server.client.post("/predict", json=trace())

    def shed_after_one_more_slow_caller():
        caller = slow_callers.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        caller.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        return response if (response := predict()).status_code == 503 else None

    with ExitStack() as slow_callers:
        refused = eventually(shed_after_one_more_slow_caller)
        assert answer(server.client.get(f"/audit/{refused.headers['x-request-id']}"))["status"] == 503
        answer(server.client.get("/healthz"))
    eventually(lambda: predict().is_success)


def test_shutdown_answers_the_requests_in_progress(demo_models):
    def refuses_connections():
        try:
            httpx.get(f"{server.url}/healthz", trust_env=False)
        except httpx.TransportError:
            return True

    with Server(demo_models, explain_queue=1) as server:
        with searches_held_up(server) as (_, waiting):
            server.process.send_signal(signal.SIGTERM)
            eventually(refuses_connections)
        assert all(answer(each.result())["counterfactuals"] for each in waiting)
        assert server.process.wait(60) == 0


@pytest.mark.parametrize("size", [8 * 2**20, 99], ids=["large", "many"])
def test_a_key_that_stalls_its_uploads_holds_up_no_other(keyed_server, size):
    def predict(secret):
        return keyed_server.client.post("/predict", json=trace(), headers={"X-API-Key": secret})

    def shed_after_one_more_upload():
        caller = stalled.enter_context(socket.create_connection(("127.0.0.1", keyed_server.port)))
        head = f"POST /predict HTTP/1.1\r\nHost: a\r\nX-API-Key: slow\r\nContent-Length: {size}\r\n\r\n"
        caller.sendall(head.encode() + b" " * (size - 1))
        return predict("slow").status_code == 503

    eventually(lambda: predict("slow").is_success)
    with ExitStack() as stalled:
        eventually(shed_after_one_more_upload, seconds=20)
        answer(predict("other"))
