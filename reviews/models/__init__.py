from reviews.models.cycle import Cycle, EvolverPause
from reviews.models.draft import Draft, DraftStep
from reviews.models.pattern import Pattern
from reviews.models.repo_question import RepoQuestion
from reviews.models.review import Attempt, Review
from reviews.models.suggestion import Suggestion

__all__ = [
    "Attempt",
    "Cycle",
    "Draft",
    "DraftStep",
    "EvolverPause",
    "Pattern",
    "RepoQuestion",
    "Review",
    "Suggestion",
]
