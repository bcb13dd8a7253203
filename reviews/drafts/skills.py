"""A failure's skill, from its own lesson, recoveries and evidence."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning
from reviews.drafts import markdown, naming
from reviews.fixes import catalogue, changes, proposals
from reviews.models import Attempt
from selfimprove.core import safety, search_terms, shell
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.formats import skill

# The latest events stand for the rest.
_SAMPLE = 200
_EXAMPLES = 3
_SHORT = 100
_WARNING = re.compile(r"(?i)\b(?:never|don.t|do not|avoid|instead of|rather than)\b[^.;,]*")


@dataclass(frozen=True)
class Way:
    """Something that got past the failure."""

    habit: str
    sessions: int
    keywords: list[str]
    call: str  # the failed call, if it was always the same one

    def is_said_in(self, text: str) -> bool:
        return self.habit in text or (any(self.keywords) and all(k in text for k in self.keywords))

    def __str__(self) -> str:
        where = f"in {self.sessions} sessions" if self.sessions > 1 else "once"
        after = f", when {markdown.code(self.call)} failed" if self.call else ""
        return f"Try {self.habit}. That worked {where}{after}."


class Material:
    """What there is to write down about one failure group."""

    def __init__(self, learning: Learning) -> None:
        self.learning = learning
        self.events = list(learning.events.exclude(key=None).order_by("-occurred_at")[:_SAMPLE])
        lesson = learning.lesson
        is_safe = lesson and (lesson.trust == Trust.APPROVED or not safety.objection(lesson.text))
        self.lesson = lesson if is_safe else None
        self.ways = [way for way in _ways(self.events) if not self._is_ruled_out(way)]
        self.advice = proposals.advice(learning)
        self.error = naming.error(learning)
        self.culprit = naming.culprit(learning, self.events)

    def _is_ruled_out(self, way: Way) -> bool:
        """An owner turned it down as a lesson, or the lesson warns against it."""
        versions = self.learning.lessons.filter(text__contains=way.habit)
        is_served = self.lesson and way.habit in self.lesson.text
        if versions and not (is_served or versions.filter(trust=Trust.APPROVED)):
            return True
        warnings = " ".join(_WARNING.findall(self.lesson.text if self.lesson else ""))
        words = set(search_terms.for_query(" ".join(way.keywords)))
        return bool(words) and 2 * len(words & set(search_terms.for_query(warnings))) > len(words)

    @property
    def is_enough(self) -> bool:
        return bool(self.lesson or self.ways)

    @property
    def name_words(self) -> str:
        words = search_terms.words(f"{self.culprit} {self.error}".casefold())
        return " ".join(
            dict.fromkeys(word for word in words if word not in search_terms.STOP_WORDS)
        )


def write(material: Material, name: str) -> str:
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


def _recognition(material: Material) -> str:
    lines = _commonest([event.headline for event in material.events])
    text = "The error, quoted from real runs:"
    text += f"\n\n{markdown.block(lines)}"
    calls = _commonest([event.command for event in material.events if _is_short(event.command)])
    if naming.in_shell(material.events) and calls:
        text += f"\n\nCalls that failed this way:\n\n{markdown.block(calls)}"
    return text


def _first_try(material: Material) -> str:
    if (lesson := material.lesson) is None:
        return material.advice or str(material.ways[0])
    parts = [lesson.text]
    if lesson.subjects:
        parts.insert(
            0, f"If what is missing is {' or '.join(map(markdown.code, lesson.subjects))}:"
        )
    attempt: Attempt | None = getattr(material.learning, "attempt", None)
    if attempt and lesson.source == attempt.source == lesson.Source.CATALOGUE:
        parts += [attempt.correct_version, f"From now on: {attempt.behaviour_change}"]
    return "\n\n".join(parts)


def _decision_tree(material: Material) -> str:
    said = _first_try(material)
    others = [way for way in material.ways if not way.is_said_in(said)][:_EXAMPLES]
    tree = ["- **Has the error changed?** Then this failure is behind you."]
    for title, remedy in _neighbours(material):
        tree.append(f"  - If it is now {markdown.code(title)}: {' '.join(remedy.split())}")
    tree.append("  - Look up any new error with selfimprove's `recall`.")
    if others:
        tree.append("- **Is it the same?** Then, in this order:")
        tree += [f"  {number}. {way}" for number, way in enumerate(others, start=1)]
    tree.append(
        f"- **Is it {'still ' if others else ''}the same?** Then stop, and tell the user the call, "
        "its error and what you tried. Do not force it, or switch a safeguard off."
    )
    return "\n".join(tree)


def _neighbours(material: Material) -> list[tuple[str, str]]:
    """Other failures of the same tool or program here, with the remedy that holds everywhere."""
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


def _ways(events: list[Event]) -> list[Way]:
    """The safe recoveries, the best attested first."""
    seen: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event.recovery and (habit := _habit(event)):
            seen[habit].append(event)
    ways = []
    for habit, sightings in seen.items():
        calls = {event.command for event in sightings}
        call = calls.pop() if len(calls) == 1 and shell.is_shell(sightings[0].tool) else ""
        keywords = [change.after for change in changes.in_recovery(sightings[0])]
        sessions = len({event.session or event.pk for event in sightings})
        ways.append(Way(habit, sessions, keywords, call if _is_short(call) else ""))
    return sorted(ways, key=lambda way: -way.sessions)


def _habit(event: Event) -> str:
    recovery, made = event.recovery, changes.in_recovery(event)
    habit = changes.in_words(made)
    if safety.objection("\n".join([habit, recovery["command"], *(one.line for one in made)])):
        return ""
    is_plain_retry = recovery["command"] == event.command and not recovery["steps"]
    return habit or ("making the same call again" if is_plain_retry else "")


def _is_short(command: str) -> bool:
    return len(command) <= _SHORT and "\n" not in command


def _commonest(texts: list[str]) -> list[str]:
    return [text for text, _ in Counter(filter(None, texts)).most_common(_EXAMPLES)]
