"""The first admin, the first project, and this machine's own client."""

from django.db import transaction

from selfimprove.core import client_config
from selfimprove.core.vocabulary import Role
from selfimprove.projects import members, tokens
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Project, User


@transaction.atomic
def ensure_admin() -> None:
    """Make the first admin and project. The admin has no password, and gets in by link."""
    if not User.objects.exists():
        admin = User.objects.create_superuser("admin")
        members.create_project("default", admin)


def first_admin() -> User:
    if admin := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return admin
    raise Conflict("There is no active admin. Make one: selfimprove manage createsuperuser")


def connect_local_client(url: str) -> None:
    """Point this machine's client at this server, unless it was connected to another by hand."""
    saved = client_config.read()
    if not saved.get("token"):
        project = Project.objects.filter(is_demo=False).order_by("pk").first()
        admin = project and project.members.filter(role=Role.ADMIN).order_by("pk").first()
        if admin:
            token = tokens.issue(admin, Role.AGENT, "The server's own machine")
            client_config.update(url=url, token=token, local=True)
    elif saved.get("local"):
        client_config.update(url=url)  # the port may have changed; a revoked token stays revoked
