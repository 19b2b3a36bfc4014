"""Writing a backdated history, as if the cases had been asked about at the time."""

import time
from collections.abc import Sequence
from contextlib import closing

from app.bundle.bundle import Bundle
from app.cases import outcomes
from app.cases.monitoring import horizons, uncertainty_rows
from app.cases.outcomes import OutcomeReport
from app.cases.recalibration import recalibrate
from app.demo.advised import Adviser, Choice
from app.eventlog.as_json import trace_json
from app.eventlog.trace import Trace
from app.prediction.predictor import Predictor
from app.prediction.queue import Question
from app.recommendations.recommender import advise
from app.recommendations.replies import advised_reply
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


def adviser_of(bundle: Bundle) -> Adviser:
    """What the simulated staff are told."""

    def choices(traces: list[Trace]) -> list[Choice | None]:
        advised = advise(bundle, traces, bundle.part(Predictor).predict(traces))
        options = (advice.recommendation for advice in advised)
        return [(option.activity, option.resource) if option else None for option in options]

    return choices


def _entries(model: Model, asked: Sequence[tuple[float, Trace]]) -> list[Entry]:
    models = Models()
    models.put(model)
    questions = [Question(model, trace) for _, trace in asked]
    traces = [question.trace for question in questions]
    answers = model.bundle.part(Predictor).predict(traces)
    advised, entries = advise(model.bundle, traces, answers), []
    for (at, trace), question, answer, advice in zip(asked, questions, answers, advised, strict=True):
        call = Call("/recommend", time=at, caller=CALLER)
        call.model(models, model.bundle.name)
        call.request = to_json({"model": model.bundle.name, **trace_json(trace)})
        call.mentions = [Mention(trace.case_id, model.bundle.name, None)] if trace.case_id else []
        entry = call.answered(to_json({**advised_reply(call, question, answer, advice), **advice._asdict()}))
        entries.append(entry._replace(submissions=()))  # Only /events makes the demo's stored cases.
    return entries
