"""Changing a rule's state, and with it that of its guard. The caller holds the project's lock."""

import re
from datetime import datetime

from learnings.guards import learned
from learnings.models import Guard
from selfimprove.core import safety
from selfimprove.core.redaction import MARK
from selfimprove.rules.models import Rule
from selfimprove.rules.schemas import FindingIn

State = Rule.State

_RULE_IS_OFF = "Its rule is not active."
_ADDRESS = re.compile(
    r"\b[a-z][a-z+]+://\S+|\bwww\.\S+|[\w.+-]+@[a-z][\w-]*[.:][\w./-]+|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|\b[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|ai|app|co|cloud|xyz|info|me|biz|site|online|"
    r"example|internal|cn|ru|de|uk|jp|fr)\b(?!\.\w)",
    re.IGNORECASE | re.ASCII,
)


def objection(finding: FindingIn) -> str:
    """Say why a model's words may not reach an agent before their person has read them, or "".

    The reviewer also sees an agent's calls, and those can repeat what a web page or a file said.
    """
    owed = finding.guard.fields.get("unless_ran", "") if finding.guard else ""
    told = f"{finding.text}\n{owed}"
    if address := _ADDRESS.search(told):
        return f"It holds an address, {address[0].rstrip('.,`')}."
    if danger := safety.danger(told):
        return f"It holds `{danger}`, which can do harm."
    if finding.unfounded:
        return f"It names `{finding.unfounded}`, which is not in your words or in the call."
    return "Part of it was redacted." if MARK in told else ""


def move(rule: Rule, state: State, now: datetime) -> None:
    """Save a rule in a state. Being active ends the one that it supersedes, until it is dropped."""
    was_active = rule.state == State.ACTIVE and rule.active_since is not None
    rule.state, rule.revision = state, rule.revision + 1
    rule.dropped_at = now if state == State.DROPPED else None
    if state == State.ACTIVE and not was_active:
        rule.active_since = now
    rule.save()
    align_guard(rule)
    if old := rule.supersedes:
        if state in (State.ACTIVE, State.SHARED) and old.state in (State.ACTIVE, State.WAITING):
            move(old, State.SUPERSEDED, now)
        elif state == State.DROPPED and old.state == State.SUPERSEDED:
            move(old, State.ACTIVE if old.active_since else State.WAITING, now)


def align_guard(rule: Rule) -> None:
    """Give a private guard its rule's words and scope, and let it act only while the rule does.

    A guard that its person has switched off stays off.
    """
    guard = rule.guard
    if guard is None or guard.learning_id:
        return
    guard.refresh_from_db()
    guard.text, guard.repo = rule.text, rule.repo
    guard.revision += 1
    is_waiting_for_rule = guard.state == Guard.State.OFF and guard.note == _RULE_IS_OFF
    if rule.state != State.ACTIVE and guard.state != Guard.State.OFF:
        guard.state, guard.note, guard.asks = Guard.State.OFF, _RULE_IS_OFF, False
    elif rule.state == State.ACTIVE and is_waiting_for_rule:
        guard.state, guard.note = Guard.State.ON, ""
    guard.save()
    learned.apply_tests(guard)
