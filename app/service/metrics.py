"""Prometheus metrics. Labels hold route templates and model names, never anything that a caller chose."""

import collections
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from app.service.models import Model
from app.store.counters import BY_DECISION

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
LATENCY_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Decided(NamedTuple):
    model: str
    decision: str
    reason: str | None
    has_unknown_activity: bool


class Health(NamedTuple):
    """Gauges are read afresh for each scrape, so any worker gives the same values."""

    models: Iterable[Model]
    refused_bundles: int
    gauges: Sequence[Metric] | None
    """Those of the components; None while the database is down."""

    def collect(self) -> Iterator[Metric]:
        yield gauge("database_up", "Whether the database answers.", [], [([], self.gauges is not None)])
        yield gauge(
            "bundles_refused", "Bundles on disk that cannot be served.", [], [([], self.refused_bundles)]
        )
        ages = [
            ([model.bundle.name, model.bundle.version], _age(model.bundle.trained_at))
            for model in self.models
        ]
        yield gauge("model_age_seconds", "Time since training.", ["model", "version"], ages)
        yield from self.gauges or ()


class Metrics:
    def __init__(self) -> None:
        self.requests_in_progress = 0
        self._registry = CollectorRegistry()
        self._requests = self._counter("requests", "Requests answered.", "route", "status")
        self._decisions = self._counter("decisions", "Answers for real cases.", "model", "decision")
        self._abstentions = self._counter("abstentions", "Answers that abstained.", "model", "reason")
        self._unknown = self._counter(
            "unknown_activities", "Answers with an activity unseen in training.", "model"
        )
        self.audit_failures = self._counter("audit_failures", "Requests that could not be recorded.")
        self._latency = Histogram(
            "counterflow_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=LATENCY_BUCKETS,
            registry=self._registry,
        )

    def add_model(self, name: str) -> None:
        """A series that starts at zero lets `rate` see its first rise."""
        self._unknown.labels(name)
        for decision in BY_DECISION:
            self._decisions.labels(name, decision)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._latency.labels(route).observe(seconds)

    def count_decisions(self, decisions: Iterable[Decided]) -> None:
        for (model, decision, reason, unknown), count in collections.Counter(decisions).items():
            self._decisions.labels(model, decision).inc(count)
            if decision == "abstain":
                self._abstentions.labels(model, reason).inc(count)
            if unknown:
                self._unknown.labels(model).inc(count)

    def exposition(self, health: Health) -> bytes:
        """With several workers, the counters of all of them, read from their shared folder."""
        shared = SHARED_FOLDER in os.environ
        counters = MultiProcessCollector(None) if shared else self._registry  # type: ignore[no-untyped-call]
        return generate_latest(counters) + generate_latest(health)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"counterflow_{name}", meaning, labels, registry=self._registry)


def gauge(
    name: str, meaning: str, labels: Sequence[str], samples: Iterable[tuple[list[str], float]]
) -> Metric:
    family = GaugeMetricFamily(f"counterflow_{name}", meaning, labels=labels)
    for values, value in samples:
        family.add_metric(values, float(value))
    return family


def _age(trained_at: datetime) -> float:
    return time.time() - trained_at.timestamp()
