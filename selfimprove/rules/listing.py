"""A person's rules, as they see them and as their agents are given them. Nobody else sees any."""

from itertools import takewhile

from django.db.models import Count, F, Max, Q, QuerySet

from learnings.models import Lesson
from learnings.recall import blocks
from selfimprove.core import limits, search_terms
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.memory import access as memory_access
from selfimprove.memory.models import Memory
from selfimprove.projects.access import Actor
from selfimprove.rules.models import Quotation, Rule

State = Rule.State

# Its lesson now reaches everyone, this person included.
_ADOPTED = Q(state=State.SHARED, learning__lesson__trust=Trust.APPROVED)


def own(actor: Actor) -> QuerySet[Rule]:
    """List this person's rules in the project."""
    return actor.project.rules.filter(author=actor.user)


def counted(rules: QuerySet[Rule]) -> QuerySet[Rule]:
    """Annotate rules with the sessions in which each was said, and said again once in force.

    Those that were said most come first, then the latest.
    """
    again = Q(quotations__said_at__gt=F("active_since"))
    return rules.annotate(
        sessions=Count("quotations__session", distinct=True),
        said_again=Count("quotations__session", distinct=True, filter=again),
        last_said=Max("quotations__said_at"),
    ).order_by("-sessions", "-last_said", "-pk")


def pushable(actor: Actor, repo: str) -> QuerySet[Rule]:
    """The rules for this person's agents in a repo. A shared one stays until it is approved."""
    return counted(_in_force(actor).filter(repo__in=["", repo]))


def matching(actor: Actor, repo: str, query: str) -> list[Rule]:
    """List the rules in force that share a word with a query, those that share most first."""
    in_force = _in_force(actor)
    words = set(search_terms.for_query(query))
    shared = {
        rule: len(words.intersection(search_terms.for_index(rule.text)))
        for rule in (in_force.filter(repo__in=["", repo]) if repo else in_force)
    }
    return sorted(filter(shared.__getitem__, shared), key=lambda rule: -shared[rule])


def section(rules: list[Rule], room: int) -> tuple[list[Rule], blocks.Section]:
    """Lay out as many rules as fit, in order."""
    lines = blocks.Section("Rules that your user has given you before:", room)
    return list(takewhile(lambda rule: lines.add(f"- {rule.text}"), rules)), lines


def awaiting_decision(actor: Actor) -> QuerySet[Rule]:
    """List the rules that wait to be kept, or that go against a lesson of the project's."""
    changes_a_lesson = Q(state=State.ACTIVE, learning__isnull=False)
    return own(actor).filter(Q(state=State.WAITING) | changes_a_lesson)


def quoted_words(actor: Actor) -> set[str]:
    """Collect the words on which this person's rules rest, for `is_restated`."""
    quoted = Quotation.objects.filter(rule__in=own(actor).exclude(state=State.WAITING))
    return {_plain(words) for words in quoted.values_list("words", flat=True)}


def is_restated(entry: Memory, quoted: set[str]) -> bool:
    """Tell whether the wording rules picked a private entry out of words on which a rule rests."""
    if not (entry.is_private and entry.trigger == "rule"):
        return False
    text = _plain(entry.text)
    return any(text in words or (words in text and 2 * len(words) > len(text)) for words in quoted)


def known(actor: Actor, repo: str, *, private_memory: bool) -> list[dict[str, object]]:
    """List what the reviewer is shown, so that it can tell a new rule from one said again.

    Dropped rules are among them, or reading on through old sessions would bring them back.
    """
    rules = counted(own(actor).exclude(state=State.SUPERSEDED).exclude(_ADOPTED))
    lessons = lessons_in_force(actor).filter(Q(scopes=None) | Q(scopes__repo=repo))
    entries: QuerySet[Memory] = memory_access.pushable(actor, repo)
    # What the wording rules took for a rule is no reason for the reviewer not to write it.
    entries = (
        entries.exclude(trigger="rule") if private_memory else entries.exclude(is_private=True)
    )
    most = limits.REVIEWER_KNOWN
    return [
        *(_item("rule", rule.pk, rule.text) for rule in rules[:most]),
        *(_item("learning", it.learning_id, it.text) for it in lessons.order_by("-pk")[:most]),
        *(_item("memory", entry.pk, entry.text) for entry in entries[:most]),
    ][:most]


def lessons_in_force(actor: Actor) -> QuerySet[Lesson]:
    """The project's own approved lessons."""
    lessons = Lesson.objects.filter(
        current_for__project=actor.project, trust=Trust.APPROVED, learning__archived_at=None
    )
    return lessons.exclude(Q(source=Lesson.Source.CATALOGUE) | Q(learning__status=Status.DISMISSED))


def _in_force(actor: Actor) -> QuerySet[Rule]:
    return own(actor).filter(state__in=[State.ACTIVE, State.SHARED]).exclude(_ADOPTED)


def _item(kind: str, pk: int, text: str) -> dict[str, object]:
    """Lay out a known rule, lesson or memory entry for the reviewer."""
    return {"id": f"{kind} {pk}", "text": text[: limits.MEMORY_LENGTH]}


def _plain(text: str) -> str:
    """Normalise case, spacing and end punctuation, for comparing texts."""
    return " ".join(text.casefold().split()).strip(".!?")
