"""The configured model, and whether a project uses it."""

from django.conf import settings

from selfimprove.llm import endpoint
from selfimprove.llm.exchange import Question, Reply
from selfimprove.projects.models import Project


def is_on(project: Project) -> bool:
    """Say whether a model is configured, and the project uses it.

    A project opts out with a budget of nothing.
    """
    return bool(settings.MODEL and project.model_calls and project.model_tokens)


def configured() -> endpoint.Endpoint:
    """Return the configured endpoint, or raise `Unavailable` naming the wrong variable."""
    return endpoint.parse(settings.MODEL, settings.MODEL_URL, settings.MODEL_KEY)


def ask(question: Question) -> Reply:
    """Put a question to the configured model, or raise `Unavailable`."""
    chosen = configured()
    from selfimprove.llm import wire  # slow to import, and of no use without a model

    return wire.ask(chosen, question)
