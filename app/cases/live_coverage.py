"""Keeping the tallies compact, and their coverage in the metrics."""

from prometheus_client import Metric

from app.cases.monitoring import recent_tallies
from app.service.metrics import gauge
from app.service.service import PROBE_SECONDS, Component, Job
from app.store import tallies
from app.store.counters import COVERAGES

LABELS = ("model", "group")


class LiveCoverage(Component):
    def jobs(self) -> dict[Job, float]:
        return {self._compact: 2}

    async def gauges(self) -> list[Metric]:
        names = self.service.models.names
        recent = await self.service.storage.read(lambda db: recent_tallies(db, names), timeout=PROBE_SECONDS)
        groups = [
            ([name, group], tally.total(covered), labelled)
            for name, tally in recent.items()
            for group, (covered, whole) in COVERAGES.items()
            if (labelled := tally.total(whole))
        ]
        shares = [(labels, covered / labelled) for labels, covered, labelled in groups]
        sizes = [(labels, labelled) for labels, _, labelled in groups]
        return [
            gauge("live_coverage", "Share of recent predictions that held the truth.", LABELS, shares),
            gauge("live_coverage_predictions", "Predictions behind that share.", LABELS, sizes),
        ]

    async def _compact(self) -> None:
        await self.service.storage.write(tallies.compact, timeout=60)
