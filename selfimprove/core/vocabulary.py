"""The product's words. Their values are stored and sent over the API, so they never change."""

from enum import StrEnum


class Role(StrEnum):
    AGENT = "agent"  # tokens only
    VIEWER = "viewer"
    OWNER = "owner"
    ADMIN = "admin"


class LearningType(StrEnum):
    ERROR = "error"
    CORRECTION = "correction"
    SUCCESS = "success"
    INSIGHT = "insight"
    REQUEST = "request"


MISTAKES = (LearningType.ERROR, LearningType.CORRECTION)


class Severity(StrEnum):
    """Listed from the worst down."""

    CRITICAL = "critical"  # breaks the system or risks data
    HIGH = "high"  # blocks the task
    MEDIUM = "medium"  # has a workaround
    LOW = "low"


class ErrorType(StrEnum):
    HALLUCINATION = "hallucination"
    USER_CORRECTION = "user-correction"
    LOGIC_ERROR = "logic-error"
    CODE_BUG = "code-bug"
    TOOL_MISUSE = "tool-misuse"
    SKILL_BREACH = "skill-breach"
    BEHAVIOR_DRIFT = "behavior-drift"
    MEMORY_GAP = "memory-gap"
    OMISSION = "omission"
    JUDGMENT_ERROR = "judgment-error"


class Status(StrEnum):
    RAW = "raw"
    REVIEWED = "reviewed"
    FIX_ATTEMPTED = "fix-attempted"
    FIXED = "fixed"
    ESCALATED = "escalated"
    RESOLVED = "resolved"
    DISMISSED = "dismissed"
    PROMOTED = "promoted"


class Trust(StrEnum):
    APPROVED = "approved"  # a person wrote or approved it, or the product's catalogue did
    OBSERVED = "observed"  # the same recovery in two sessions
    UNREVIEWED = "unreviewed"  # an agent or a model wrote it


class Category(StrEnum):
    """Of a memory entry, in strict priority."""

    BOND = "bond"
    RULES = "rules"
    PROJECTS = "projects"
    BEHAVIORS = "behaviors"
    FINANCE = "finance"
    RESEARCH = "research"


class MemoryTag(StrEnum):
    BOND = "Bond"
    RED_TEAM = "Red Team"
    EMBODIMENT = "Embodiment"
    PROJECT = "Project"
    BEHAVIOR = "Behavior"
    FINANCE = "Finance"
    RULE = "Rule"
    RESEARCH = "Research"


class Trigger(StrEnum):
    """What a person can say that is remembered without their asking."""

    RULE = "rule"
    PROJECT_STATUS = "project-status"
    CORRECTION = "correction"
    PRIORITY = "priority"
    HEALTH = "health"
    FINANCE = "finance"
    RELATIONSHIP = "relationship"


# Text that the product shows to an agent stands between these, and is never captured again.
BLOCK_START = "<selfimprove>"
BLOCK_END = "</selfimprove>"


# A hook names its runtime in this header. The Connect page shows it, and the answer is not held up.
HOOK_HEADER = "Selfimprove-Hook"
