"""The block in which the product speaks to an agent, and which it never captures again."""

import re

from selfimprove.core.vocabulary import BLOCK_END, BLOCK_START

REFUSAL = "A guard stopped this call before it ran."


def is_refusal(output: str) -> bool:
    """Tell whether a call's result is a guard's refusal, after the words that a runtime adds."""
    return re.match(rf"[^\n]{{0,100}}{BLOCK_START}\s*{re.escape(REFUSAL)}", output) is not None


def wrap(text: str) -> str:
    """Put text in a block that nothing inside it can close."""
    inert = re.sub(r"(?i)<(?=[\s/]*+selfimprove)", "&lt;", text)
    return f"{BLOCK_START}\n{inert}\n{BLOCK_END}"


def strip(text: str) -> str:
    """Remove the blocks that the product showed to the agent."""
    first, *others = text.split(BLOCK_START)
    return first + "".join(part.split(BLOCK_END, 1)[-1] for part in others)
