from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema
from pydantic import SecretStr

from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.core import limits
from selfimprove.erasure import people, projects, purge
from selfimprove.projects import terms
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project, validate_retention

router = Router(auth=auth.Token(Permission.ADMINISTER))

Line = Annotated[str, Field(pattern=r"^[^\r\n\x00]*$")]


class Settings(Schema):
    retention_days: int
    thinned_at: datetime | None
    redaction_terms: list[str]

    @staticmethod
    def resolve_redaction_terms(project: Project) -> list[str]:
        return project.redaction_terms.splitlines()


class SettingsChange(Schema):
    retention_days: int | None = Field(None, description="0 keeps every event whole.")
    redaction_terms: list[Line] | None = Field(
        None, max_length=limits.LIST_ITEMS, description="The whole list."
    )


class Leak(Schema):
    secret: SecretStr


class Purged(Schema):
    rows: dict[str, int] = Field(description="How many were changed, without private ones.")
    files_rewritten: bool = Field(description="SQLite's file and its log hold no earlier text.")
    is_a_term: bool = Field(description="The project's redaction terms list it, and so keep it.")
    detail: str = (
        "Rotate the secret. It may still be in backups, exports, synced files, sent "
        "notifications, agents' transcripts and, on PostgreSQL, in dead rows until a vacuum."
    )


class Person(Schema):
    username: Line


class Confirmation(Schema):
    slug: str = Field(description="The project's own, to confirm.")


class Erased(Schema):
    erased: str


def with_project_terms(view: Callable[..., Any]) -> Callable[..., Any]:
    """Redact a route's input with the terms of its project, which is known once the token is."""

    @wraps(view)
    def redacting(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Call the view with its project's redaction terms applied."""

        def project() -> Project | None:
            actor: Actor | None = getattr(request, "auth", None)
            return actor.project if actor else None

        with terms.applied_lazily(project):
            return view(request, *args, **kwargs)

    return redacting


@router.get("/data", response=Settings)
def get_data_settings(request: Request) -> Project:
    return request.auth.project


@router.patch("/data", response=Settings)
def change_data_settings(request: Request, change: SettingsChange) -> Project:
    """Terms apply to what arrives from now on. Purge one to remove it from what is stored."""
    project = request.auth.project
    if change.retention_days is not None:
        try:
            validate_retention(change.retention_days)
        except ValidationError as error:
            raise Invalid(error.messages[0]) from error
        project.retention_days = change.retention_days
    if change.redaction_terms is not None:
        project.redaction_terms = terms.checked("\n".join(change.redaction_terms))
    project.save(update_fields=change.model_dump(exclude_none=True))
    return project


@router.post("/data/purge", response=Purged)
def purge_secret(request: Request, leak: Leak) -> purge.Outcome:
    """Replace it wherever the project holds it. This reads every row, and cannot be undone."""
    return purge.run(leak.secret.get_secret_value(), by=request.auth)


@router.post("/data/erase-person", response=Erased, auth=auth.READ)
def erase_person(request: Request, person: Person) -> dict[str, str]:
    """Your own data or, for an admin, anyone's. Not with an agent's token."""
    user = get_object_or_404(people.erasable(request.auth), username=person.username)
    people.erase(user, by=request.auth, now=timezone.now())
    return {"erased": user.username}


@router.post("/data/delete-project", response=Erased)
def delete_project(request: Request, confirmation: Confirmation) -> dict[str, str]:
    projects.delete(confirmation.slug, by=request.auth)
    return {"erased": request.auth.project.slug}
