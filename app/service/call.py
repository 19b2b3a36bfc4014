"""One request, gathering what will be recorded of it."""

import time
from dataclasses import dataclass, field
from uuid import uuid7

from app.service.metrics import Decided
from app.service.models import Model, Models
from app.store.payloads import Payloads, batch_items, case_ids, of_answer, of_refusal
from app.store.records import AuditRow, Entry, LatestAnswer, Mention, Prediction, Submission


def new_request_id() -> str:
    """It begins with the time, so that the audit log's index grows at one end."""
    return uuid7().hex


@dataclass
class Call:
    path: str
    request_id: str = field(default_factory=new_request_id)
    time: float = field(default_factory=time.time)
    erases: bool = False
    """Of an erasure, nothing that the caller wrote is kept."""
    caller: str | None = None
    status: int = 200
    recorded: bool = False
    """Whether the route has written the record itself, along with a change."""
    body: bytes | None = None
    request: str | None = None
    """The body as compact JSON, if it is JSON."""
    idempotency_key: str | None = None
    fingerprint: str | None = None
    mentions: list[Mention] = field(default_factory=list)
    """The cases whose erasure must reach this record."""
    refused_positions: set[int] = field(default_factory=set)
    decisions: list[Decided] = field(default_factory=list)
    predictions: list[Prediction] = field(default_factory=list)
    latest: list[LatestAnswer] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)
    _models: dict[str | None, Model] = field(default_factory=dict)

    def model(self, models: Models, name: str | None) -> Model:
        """The same version and calibration for the whole of a batch."""
        if name not in self._models:
            model = models.get(name)
            self._models[name] = self._models.setdefault(model.bundle.name, model)
        return self._models[name]

    def answered(self, response: str) -> Entry:
        kept = of_answer(Payloads(self.request, response), self._named(), self.refused_positions)
        row = self._row(self.status, kept)
        if self.idempotency_key:
            row = row._replace(idempotency_key=self.idempotency_key, fingerprint=self.fingerprint)
        return Entry(row, self._mentions(), self.predictions, self.latest, self.submissions)

    def repeats(self, first: AuditRow) -> bool:
        """A batch loses its fingerprint with an erased case, and is then known by the cases that remain."""
        if first.erased_at is None:
            return first.fingerprint == self.fingerprint
        kept, sent = batch_items(first.request), batch_items(self.request)
        rest = [item for item, own in zip(sent, kept, strict=False) if own is not None]
        return len(sent) == len(kept) and case_ids(rest) == case_ids(kept)

    def replayed(self, first: AuditRow) -> Entry:
        row = self._row(first.status, Payloads(first.request, first.response))._replace(
            model=first.model, model_version=first.model_version, calibration=first.calibration
        )
        if first.erased_at is None:
            return Entry(row, self._mentions())
        remaining = {at for at, item in enumerate(batch_items(first.request)) if item is not None}
        mentions = [mention for mention in self.mentions if mention.position in remaining]
        return Entry(row._replace(erased_at=first.erased_at), mentions)

    def refused(self, status: int, response: str) -> Entry:
        kept = of_refusal(self.body, Payloads(self.request, response), self._named())
        return Entry(self._row(status, kept), self._mentions())

    def _mentions(self) -> list[Mention]:
        return [] if self.erases else self.mentions

    def _named(self) -> set[int | None]:
        return {mention.position for mention in self._mentions()}

    def _row(self, status: int, kept: Payloads) -> AuditRow:
        models = [model for name, model in self._models.items() if name]
        return AuditRow(
            request_id=self.request_id,
            time=self.time,
            caller=self.caller,
            path=self.path,
            status=status,
            model=",".join(model.bundle.name for model in models) or None,
            model_version=",".join(model.bundle.version for model in models) or None,
            calibration=",".join(model.calibration_name for model in models) or None,
            request=None if self.erases else kept.request,
            response=kept.response,
        )
