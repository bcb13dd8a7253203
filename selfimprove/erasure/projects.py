"""Deleting a project and all that it holds. People's accounts belong to the server, and stay."""

from django.db import transaction

from selfimprove.erasure import batches, residue
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project, Token


def delete(typed_slug: str, *, by: Actor) -> None:
    """Delete a project with all that it holds.

    Its members go last, so that an admin can finish a deletion that was interrupted.
    """
    by.require(Permission.ADMINISTER)
    project = by.project
    if typed_slug.strip() != project.slug:
        raise Invalid(f"Nothing was deleted. To delete this project, type {project.slug}")
    Token.objects.filter(member__project=project).delete()  # nothing more comes in
    batches.delete(project.events.all(), project)
    batches.delete(project.learnings.all(), project)
    with transaction.atomic():
        residue.disarm(project.jobs.all())
        Project.objects.select_for_update().get(pk=project.pk).delete()
    residue.clear()
