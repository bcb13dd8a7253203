"""Facts worth remembering in what a person typed, by wording rules that know only English.

A wrong fact is repeated to agents in every session, and a missed one can be said again. So in
doubt these rules find nothing. docs/keep-your-rules.md says what they find.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from selfimprove.core import limits
from selfimprove.core.corrections import is_rebuke
from selfimprove.core.facts import personal, prose, rules, work
from selfimprove.core.facts.signs import Sentence, index, preamble_length, vocabulary
from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import MemoryTag, Trigger

PERSONAL = tuple(personal.SIGNS)
TAGS = {
    Trigger.RULE: MemoryTag.RULE,
    Trigger.PROJECT_STATUS: MemoryTag.PROJECT,
    Trigger.CORRECTION: MemoryTag.BEHAVIOR,
    Trigger.PRIORITY: MemoryTag.PROJECT,
    Trigger.HEALTH: MemoryTag.EMBODIMENT,
    Trigger.FINANCE: MemoryTag.FINANCE,
    Trigger.RELATIONSHIP: MemoryTag.BOND,
}

# A sentence goes under the first trigger that it fits.
_SIGNS = {
    Trigger.PRIORITY: work.PRIORITY,
    Trigger.RULE: rules.RULE,
    **personal.SIGNS,
    Trigger.PROJECT_STATUS: work.STATUS,
    Trigger.CORRECTION: rules.CORRECTION,
}
_RANKED = [(trigger, sign) for trigger, signs in _SIGNS.items() for sign in signs]
_CUED = index(sign for _, sign in _RANKED)
# In a longer message, "never touch the schema" is a detail of one task unless it is called a rule.
_BRIEF_LENGTH = 800


class Fact(NamedTuple):
    text: str
    trigger: Trigger
    is_about_the_person: bool  # and so not bound to the repo in which they said it


class Found(NamedTuple):
    facts: list[Fact]
    with_consent: str = ""  # travels with a correction, and is remembered only if that is kept


def find(message: str, triggers: Collection[Trigger], *, corrects: bool) -> Found:
    """Find the facts in a message: redacted, whole, and each once.

    A hook cannot know whether the message `corrects` the agent. If it assumes so, it finds only
    facts that a scan finds too, and none that a scan holds back.
    """
    wanted = set(triggers) if corrects else set(triggers) - {Trigger.CORRECTION}
    typed = prose.typed(message) if wanted else ""
    if not any(_stated(typed, wanted)):
        return Found([])
    # Redaction is slow and needs the sentences around a secret, so it waits for a first find.
    stated = list(dict.fromkeys(_stated(redact(typed), wanted)))
    waiting = {Trigger.CORRECTION}
    if corrects and is_rebuke(message):
        waiting = set(Trigger) - set(PERSONAL)
    held = [fact for fact in stated if fact.trigger in waiting and Trigger.CORRECTION in wanted]
    return Found([fact for fact in stated if fact.trigger not in waiting], _one_entry(held))


def tag_of(text: str) -> MemoryTag | None:
    """Return the tag that a text's wording suggests, for one that somebody chose to remember."""
    stated = _stated(prose.typed(text), set(Trigger) - {Trigger.CORRECTION})
    return next((TAGS[fact.trigger] for fact in stated), None)


def _stated(typed: str, triggers: Collection[Trigger]) -> Iterator[Fact]:
    """Yield the facts in typed text that the switched-on triggers find."""
    is_brief = len(typed) <= _BRIEF_LENGTH
    cued = {place for word in vocabulary(typed) & _CUED.keys() for place in _CUED[word]}
    signs = [
        (trigger, sign)
        for trigger, sign in (_RANKED[place] for place in sorted(cued))
        if trigger in triggers and (is_brief or sign.explicit)
    ]
    if not signs:
        return
    for text, blanked in prose.sentences(typed):
        if len(text) > limits.MEMORY_LENGTH or text.endswith(":"):
            continue
        sentence = Sentence(blanked)
        if trigger := next((name for name, sign in signs if sign.is_in(sentence)), None):
            matters = personal.matters_in(Sentence(text))  # a quotation would leave with the rest
            if all(matter in triggers for matter in matters):
                is_theirs = bool(matters or re.search(rules.EVERYWHERE, sentence.words))
                yield Fact(text[preamble_length(text) :], trigger, is_theirs)


def _one_entry(facts: list[Fact]) -> str:
    """Join as many whole sentences as fit."""
    kept: list[str] = []
    for fact in facts:
        if len(" ".join([*kept, fact.text])) <= limits.MEMORY_LENGTH:
            kept.append(fact.text)
    return " ".join(kept)
