"""Say what to do about a failed call, where its error or the call that worked after it shows that.

Only a change that the error bears out counts: what else ran in between is no fix. The advice is
our own wording around words from the agent's calls, and never holds text from their output.
"""

import re
from dataclasses import replace

from selfimprove.core import limits, refusals, safety, shell
from selfimprove.core.fingerprint import Fingerprint
from selfimprove.core.repairs import changes, diagnoses
from selfimprove.core.repairs.evidence import Evidence, Repair, holds

__all__ = ["Evidence", "Repair", "find", "for_repeat"]

# The most exact first. One that sees the call that worked says more than the error alone can.
_RULES = (
    changes.other_program,
    changes.through_runner,
    changes.replaced_word,
    changes.other_folder,
    changes.suggested_option,
    changes.remedy,
    diagnoses.rejected_word,
    diagnoses.ignored_path,
    diagnoses.escaped_negation,
    diagnoses.empty_variable,
    diagnoses.known_cause,
    diagnoses.missing_program,
    changes.only_change,
)


def find(evidence: Evidence) -> Repair | None:
    """Return the advice for one failure, or None if nothing is known or it would not be safe."""
    is_command = not evidence.tool or shell.is_shell(evidence.tool) or evidence.names_its_tool
    if not is_command or refusals.is_refusal(evidence.output):
        return None
    if evidence.danger:  # that recovery teaches nothing, but the error still may
        evidence = replace(evidence, recovery=None)
    if evidence.kind.churn or evidence.kind.is_passing:
        return None
    for rule in _RULES:
        if repair := rule(evidence):
            is_fit = len(repair.advice) <= limits.PROPOSAL_LENGTH
            return repair if is_fit and not safety.danger(repair.advice) else None
    return None


def for_repeat(earlier: Evidence, again: Fingerprint) -> str:
    """Return what mended an earlier failure, if it also fits this one of the same kind."""
    repair = find(earlier)
    if not (repair and repair.is_seen):
        return ""
    if earlier.kind.headline == again.headline or repair.subject == again.subject != "":
        return repair.advice
    # Advice that quotes what the earlier error blamed is about that word alone.
    quoted = re.findall("`([^`]+)`", repair.advice)
    is_apart = any(earlier.names(word) and not holds(again.headline, word) for word in quoted)
    return repair.general if is_apart or repair.subject else repair.advice
