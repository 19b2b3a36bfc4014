"""The answer of /recommend."""

from app.prediction.answer import Answer, Notice
from app.prediction.queue import Question
from app.prediction.replies import Reply, reply_to
from app.recommendations.given import Given
from app.recommendations.recommender import advise
from app.recommendations.results import Advice, NextStep, Option
from app.service.call import Call


class RecommendationOut(Reply):
    options: list[Option]
    recommendation: Option | None
    none_because: Notice | None
    next: list[NextStep]


def advised_reply(call: Call, question: Question, answer: Answer, advice: Advice) -> Reply:
    """The keys of /predict. The recommendation is stored with the prediction."""
    given = Given.of(advice.recommendation, question.trace)
    return reply_to(call, question, answer, advice=given.as_json() if given else None)


def advice_for(question: Question, answer: Answer) -> Advice:
    return advise(question.model.bundle, [question.trace], [answer], question.coverage)[0]
