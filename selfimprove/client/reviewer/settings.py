"""Whose transcripts the reviewer may read, who reviews them, and the daily budget."""

from selfimprove.client import config, runtimes
from selfimprove.client.errors import ClientError
from selfimprove.core import client_config, limits

MODEL = "model"  # the server's configured model, in place of an agent's program
OFF = "off"


def agents() -> list[str]:
    """List what can be a reviewer."""
    return [*(name for name in runtimes.NAMES if runtimes.get(name).has_one_shot), MODEL]


def choices() -> dict[str, str]:
    """Return the person's answer for each runtime that they were asked about: an agent, or OFF."""
    saved = config.settings().get("reviewer", {})
    if not (isinstance(saved, dict) and all(isinstance(one, str) for one in saved.values())):
        raise ClientError(
            f'"reviewer" is damaged in {client_config.path()}: '
            'expected an agent or "off" for each runtime. Mend it.'
        )
    return saved


def reviewers() -> dict[str, str]:
    """Map each runtime whose transcripts are reviewed in the background to its reviewer."""
    return {runtime: agent for runtime, agent in choices().items() if agent != OFF}


def choose(runtime: str, agent: str) -> None:
    """Save which reviewer reads a runtime's transcripts."""
    config.save(reviewer=choices() | {runtime: agent})


def daily_tokens() -> int:
    saved = config.settings().get("reviewer_tokens", limits.REVIEWER_DAILY_TOKENS)
    if not isinstance(saved, int):
        raise ClientError(f'"reviewer_tokens" in {client_config.path()} is not a number. Mend it.')
    return saved


def set_daily_tokens(tokens: int) -> None:
    config.save(reviewer_tokens=tokens)


def title(agent: str) -> str:
    """Return a reviewer's name as people read it."""
    return "the server's model" if agent == MODEL else runtimes.get(agent).title


def terms(runtime: str, agent: str) -> str:
    """Say what a yes means: what is sent, to whom, what is stored and whose quota pays."""
    if agent == MODEL:
        to_whom = "your selfimprove server, which passes it to the model that its admin configured"
        pays = "The project's model budget"
    else:
        to_whom = f"{title(agent)} on this machine, with no tools, and so to its model's provider"
        pays = f"Your {title(agent)} plan or key"
    return (
        f"The reviewer finds lasting rules in what you type to {title(runtime)}, "
        "when a session ends.\n"
        "  Sent:   your messages and the calls just before them, never those calls' output; your\n"
        "          rules, lessons and memory; and, in a separate question, failures that repeat.\n"
        "          Secrets are removed first.\n"
        f"  To:     {to_whom}.\n"
        "  Stored: each rule and the words that it rests on, on your selfimprove server. They are\n"
        "          private to you, though whoever runs the server can read its database.\n"
        f"  Cost:   {pays} pays, for at most {daily_tokens():,} tokens a day."
    )
