"""Callers who keep asking while a test does something to the service."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from uuid import uuid4

import httpx
from sqlalchemy import select

from app.store.database import Database
from app.store.tables import audit
from tests.api.traces import trace
from tests.servers import eventually

CALLERS = 6


class Traffic:
    """`with Traffic(url) as traffic`: `responses` grows, with None for each broken connection."""

    def __init__(self, url):
        self.responses = []
        self._client = httpx.Client(base_url=url, timeout=60, trust_env=False)
        self._threads, self._done = ThreadPoolExecutor(CALLERS), Event()

    @property
    def statuses(self):
        return {response and response.status_code for response in self.responses}

    @property
    def answers(self):
        return [response.json() for response in self.responses if response and response.is_success]

    def wait_for(self, status, count=30):
        """Until this many more responses have had the status."""
        seen = len(self.responses)
        eventually(
            lambda: [each and each.status_code for each in self.responses[seen:]].count(status) >= count
        )

    def __enter__(self):
        self._callers = [self._threads.submit(self._ask) for _ in range(CALLERS)]
        return self

    def __exit__(self, *_):
        self._done.set()
        for caller in self._callers:
            caller.result()
        self._threads.shutdown()
        self._client.close()

    def _ask(self):
        while not self._done.wait(0.005):
            try:
                self.responses.append(self._client.post("/predict", json=trace(case_id=uuid4().hex)))
            except httpx.TransportError:
                self.responses.append(None)


def unrecorded(answers, database_url):
    """The answers that the audit log does not hold."""
    with closing(Database(database_url)) as database, database.reading() as connection:
        recorded = set(connection.scalars(select(audit.c.request_id).filter_by(status=200)))
    return [answer for answer in answers if answer["request_id"] not in recorded]
