"""Writing a backdated history, as if the cases had been asked about at the time."""

import time
from collections.abc import Sequence
from contextlib import closing

from app.bundle.bundle import Bundle
from app.cases import outcomes
from app.cases.monitoring import horizons, uncertainty_rows
from app.cases.outcomes import OutcomeReport
from app.cases.recalibration import recalibrate
from app.errors import CounterflowError
from app.eventlog.as_json import trace_json
from app.eventlog.trace import Trace
from app.prediction.queue import Question, answer_all
from app.prediction.replies import reply_to
from app.service.call import Call
from app.service.models import Model, Models
from app.service.serialise import to_json
from app.settings import Settings
from app.store import journal
from app.store.database import Database
from app.store.migrate import migrate
from app.store.records import Entry, Mention

CALLER = "replay"


def replay(
    settings: Settings,
    bundle: Bundle,
    asked: Sequence[tuple[float, Trace]],
    ended: Sequence[tuple[float, str, bool]],
) -> None:
    """Do nothing if the model has been asked anything in the last day.

    `asked` holds each trace with the moment to record it at. `ended` holds each finished case's end,
    on the clock of its events, with its id and whether its outcome was undesired.
    """
    with closing(Database(settings.database_url)) as database:
        migrate(database)
        with database.writing() as connection:
            if not asked or uncertainty_rows(connection, horizons([Model(bundle)])):
                return
            journal.append(connection, _entries(Model(bundle), asked))
            for finished_at, case_id, undesired in ended:
                outcomes.report(
                    connection, OutcomeReport(bundle.name, case_id, undesired, finished_at, time.time())
                )
        recalibrate(database, bundle)


def _entries(model: Model, asked: Sequence[tuple[float, Trace]]) -> list[Entry]:
    models = Models()
    models.put(model)
    questions = [Question(model, trace) for _, trace in asked]
    entries = []
    for (at, trace), question, answer in zip(asked, questions, answer_all(questions), strict=True):
        if isinstance(answer, CounterflowError):
            raise answer
        call = Call("/predict", time=at, caller=CALLER)
        call.model(models, model.bundle.name)
        call.request = to_json({"model": model.bundle.name, **trace_json(trace)})
        call.mentions = [Mention(trace.case_id, model.bundle.name, None)] if trace.case_id else []
        entry = call.answered(to_json(reply_to(call, question, answer)))
        entries.append(entry._replace(submissions=()))  # Only /events makes the demo's stored cases.
    return entries
