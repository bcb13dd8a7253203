from learnings.models.event import Event, GroupKey, PendingCorrection
from learnings.models.guard import Guard, GuardRecord, GuardTest
from learnings.models.learning import Activity, Learning, SearchEntry, Tag
from learnings.models.lesson import Delivery, Feedback, Lesson, ScopeRepo, Subject
from learnings.models.merge import Merge
from learnings.models.passage import Passage
from learnings.models.thinned import ThinnedEvent

__all__ = [
    "Activity",
    "Delivery",
    "Event",
    "Feedback",
    "GroupKey",
    "Guard",
    "GuardRecord",
    "GuardTest",
    "Learning",
    "Lesson",
    "Merge",
    "Passage",
    "PendingCorrection",
    "ScopeRepo",
    "SearchEntry",
    "Subject",
    "Tag",
    "ThinnedEvent",
]
