"""The answers of /explain and /conformance."""

import asyncio

from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Counterfactual, Options
from app.counterfactuals.processes.pool import Explainers
from app.counterfactuals.schemas import CounterfactualOut, ExplanationOut
from app.declare.decl import parse_decl
from app.declare.rulebook import Report, RuleBook
from app.eventlog.as_json import event_json
from app.prediction.endings import BEYOND_EVENTS
from app.prediction.predictor import Predictor
from app.prediction.questions import Submitted
from app.recommendations.reasons import CONTROL_GROUP
from app.recommendations.replies import advice_for, advised_reply
from app.service.call import Call
from app.service.service import Service
from app.why.factors import has_causes, why


async def explain_case(service: Service, call: Call, asked: Submitted, options: Options) -> ExplanationOut:
    """The keys of /predict, and those that /explain adds. The rest is computed while the search runs."""
    question, explainers = asked.question, service.component(Explainers)
    explanation, causes = await asyncio.gather(
        explainers.explain(question, options),
        explainers.threads.run(lambda: why(question.model.bundle, question.trace)),
    )
    if (answer := question.concluded(explanation.answer)) is not explanation.answer:
        explanation = explanation._replace(answer=answer, counterfactuals=(), none_because=BEYOND_EVENTS)
    found = explanation.counterfactuals
    shown, advice = await explainers.threads.run(
        lambda: ([_counterfactual(each, asked) for each in found], advice_for(question, answer))
    )
    return {
        **advised_reply(call, question, explanation.answer, advice),
        "recommendation": advice.recommendation,
        "no_recommendation_because": advice.none_because,
        "why": causes if has_causes(explanation.answer) else None,
        "method": explanation.method,
        "truncated": explanation.truncated,
        "conformance": asked.report(explanation.conformance),
        "counterfactuals": shown,
        # Even where the search ran out of time before it could say so.
        "none_because": CONTROL_GROUP if advice.none_because == CONTROL_GROUP else explanation.none_because,
    }


def conformance_report(asked: Submitted, decl: str | None) -> Report:
    """Against the text of a .decl file, or else the model's rules."""
    bundle, trace = asked.question.model.bundle, asked.question.trace
    rules = bundle.part(Explainer).rules
    if decl is not None:
        known = {*bundle.part(Predictor).encoding.activities, *trace.activities}
        rules = RuleBook(parse_decl(decl, known), bundle.task.log.resource)
    return asked.report(rules.report(trace))


def _counterfactual(found: Counterfactual, asked: Submitted) -> CounterfactualOut:
    return {
        "events": [event_json(event) for event in found.events],
        "finished": found.finished,
        "probability": found.probability,
        "decision": found.decision,
        "distance": found.distance,
        "edits": [edit.as_json(asked.position) for edit in found.edits],
        "only_give_aways": found.only_give_aways,
        "summary": found.summary,
        "density_percentile": found.density_percentile,
        "conformance": found.conformance,
    }
