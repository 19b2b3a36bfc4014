"""The answer of /recommend."""

from app.prediction.answer import Answer, Notice
from app.prediction.queue import Question
from app.prediction.replies import Reply
from app.recommendations.recommender import advise
from app.recommendations.results import Advice, NextStep, Option


class RecommendationOut(Reply):
    options: list[Option]
    recommendation: Option | None
    none_because: Notice | None
    next: list[NextStep]


def advice_for(question: Question, answer: Answer) -> Advice:
    return advise(question.model.bundle, [question.trace], [answer], question.coverage)[0]
