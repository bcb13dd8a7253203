"""A failure's skill, from its own lesson and evidence."""

from collections import Counter

from learnings.lessons.scope import Scope
from learnings.models import Learning, Lesson
from reviews.drafts import markdown, naming
from reviews.fixes import catalogue
from selfimprove.core import safety, search_terms
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.formats import skill

# The latest events stand for the rest.
_SAMPLE = 200
_EXAMPLES = 3
_SHORT = 100
_NEIGHBOUR = "  - If it is now "


class Material:
    """What there is to write down about one failure group."""

    def __init__(self, learning: Learning) -> None:
        self.learning = learning
        self.events = list(learning.events.exclude(key=None).order_by("-occurred_at")[:_SAMPLE])
        lesson = learning.lesson
        is_safe = lesson and (lesson.trust == Trust.APPROVED or not safety.objection(lesson.text))
        self.lesson = lesson if is_safe else None
        self.error = naming.error(learning)
        self.culprit = naming.culprit(learning, self.events)

    @property
    def is_enough(self) -> bool:
        """Whether it has a lesson of the project's own to write down."""
        return self.lesson is not None and self.lesson.source != Lesson.Source.CATALOGUE

    @property
    def name_words(self) -> str:
        """Say when to use the skill, since Codex shows its model nothing but the name."""
        culprit = search_terms.words(self.culprit.casefold())
        said = {*culprit, "error", "fails", "failed", "the", "a", "an"}
        error = [word for word in search_terms.words(self.error.casefold()) if word not in said]
        return " ".join(["when", *(culprit or ["command"]), "fails", *dict.fromkeys(error)])


def write(material: Material, name: str) -> str:
    """Write the skill file for a failure."""
    culprit = markdown.code(material.culprit) if material.culprit else "a shell command"
    error = f'"{material.error}"' if material.error else "the error that this skill quotes"
    sections = [
        f"# When {culprit} fails" + (material.error and f" with {markdown.code(material.error)}"),
        "## How to recognise it",
        _recognition(material),
        "## What to try first",
        _first_try(material),
        "## If that fails",
        _decision_tree(material),
    ]
    description = f"What to do when {culprit} fails with {error}. Use it before trying again."
    return skill.dumps(skill.Skill(name, description, "\n\n".join(sections)))


def says_more(content: str) -> bool:
    """Tell whether a skill as it was drafted gives advice beyond its lesson."""
    return _NEIGHBOUR in content


def _recognition(material: Material) -> str:
    """Write the skill's section that quotes the error and the calls that failed."""
    lines = _commonest([event.headline for event in material.events])
    text = "The error, quoted from real runs:"
    text += f"\n\n{markdown.block(lines)}"
    calls = _commonest([event.command for event in material.events if _is_short(event.command)])
    if naming.in_shell(material.events) and calls:
        text += f"\n\nCalls that failed this way:\n\n{markdown.block(calls)}"
    return text


def _first_try(material: Material) -> str:
    """Write the skill's section on what to try first."""
    if (lesson := material.lesson) is None:
        return "Look the error up with selfimprove's `recall`."
    parts = [lesson.text]
    if lesson.subjects:
        parts.insert(
            0, f"If what is missing is {' or '.join(map(markdown.code, lesson.subjects))}:"
        )
    return "\n\n".join(parts)


def _decision_tree(material: Material) -> str:
    """Write the skill's list of what to do next, by how the first try went."""
    tree = ["- **Has the error changed?** Then this failure is behind you."]
    for title, remedy in _neighbours(material):
        tree.append(f"{_NEIGHBOUR}{markdown.code(title)}: {' '.join(remedy.split())}")
    tree.append("  - Look up any new error with selfimprove's `recall`.")
    tree.append(
        "- **Is it the same?** Then stop, and tell the user the call, "
        "its error and what you tried. Do not force it, or switch a safeguard off."
    )
    return "\n".join(tree)


def _neighbours(material: Material) -> list[tuple[str, str]]:
    """List the same tool's other failures here, each with a remedy that holds everywhere."""
    if not material.culprit:
        return []
    learning = material.learning
    siblings = learning.project.learnings.filter(area=learning.area, reported=False, churn=False)
    siblings = siblings.exclude(area="").exclude(pk=learning.pk).exclude(status=Status.DISMISSED)
    found = []
    for sibling in siblings.order_by("-count", "pk")[: 3 * _EXAMPLES]:
        lesson = None if sibling.archived_at else sibling.lesson
        if fix := catalogue.find(sibling):
            found.append((naming.error(sibling) or sibling.title, fix.correct_version))
        elif lesson and lesson.trust == Trust.APPROVED and Scope.of(lesson) == Scope():
            found.append((naming.error(sibling) or sibling.title, lesson.text))
    return found[:_EXAMPLES]


def _is_short(command: str) -> bool:
    return len(command) <= _SHORT and "\n" not in command


def _commonest(texts: list[str]) -> list[str]:
    return [text for text, _ in Counter(filter(None, texts)).most_common(_EXAMPLES)]
