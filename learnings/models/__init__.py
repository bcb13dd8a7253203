from learnings.models.calls import CallCount
from learnings.models.event import Event, GroupKey, PendingCorrection
from learnings.models.guard import Guard, GuardRecord, GuardTest
from learnings.models.learning import Activity, Learning, SearchEntry, Tag
from learnings.models.lesson import Delivery, Feedback, Lesson, ScopeRepo, Subject
from learnings.models.merge import Merge
from learnings.models.passage import Passage
from learnings.models.thinned import ThinnedEvent
from learnings.models.totals import TOTALS, LearningTotal, LessonTotal, ProjectTotal, VariantTotal

__all__ = [
    "TOTALS",
    "Activity",
    "CallCount",
    "Delivery",
    "Event",
    "Feedback",
    "GroupKey",
    "Guard",
    "GuardRecord",
    "GuardTest",
    "Learning",
    "LearningTotal",
    "Lesson",
    "LessonTotal",
    "Merge",
    "Passage",
    "PendingCorrection",
    "ProjectTotal",
    "ScopeRepo",
    "SearchEntry",
    "Subject",
    "Tag",
    "ThinnedEvent",
    "VariantTotal",
]
