"""Handing lessons back to an agent, under the trust rules."""

from learnings.recall.answer import Answer, deliver
from learnings.recall.moments import Offer, at_session_start, on_failure, on_question, unrecovered
from learnings.recall.trust import Moment, RecallRequest
from learnings.search import Query

__all__ = [
    "Answer",
    "Moment",
    "Offer",
    "Query",
    "RecallRequest",
    "at_session_start",
    "deliver",
    "on_failure",
    "on_question",
    "unrecovered",
]
