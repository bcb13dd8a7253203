"""An export names people by username. Loading one gives nobody an account or any access."""

from functools import cache
from typing import Any

from selfimprove.core.vocabulary import Role
from selfimprove.projects import members
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Member, Project, User

# No username that a person can choose has a space, so nobody can come to own a stand-in.
SUFFIX = " (imported)"
NAME_LENGTH = 150


class Names:
    """What an export calls each person. A stand-in gets the name back that it stands for."""

    def __init__(self, project: Project) -> None:
        self._taken = set(project.members.values_list("user__username", flat=True))
        self.of = cache(self._of)

    def _of(self, model: Any, pk: int) -> str:
        """Return the name under which a user or member is exported."""
        person = model.objects.get(pk=pk)
        name: str = (person.user if model is Member else person).username
        return name if name.removesuffix(SUFFIX) in self._taken else name.removesuffix(SUFFIX)


class People:
    """Who each name of a file is here: the member of that name, or else an inactive stand-in."""

    def __init__(self, names: set[str], exporter: str, loader: Actor) -> None:
        self._project = loader.project
        found = User.objects.filter(memberships__project=loader.project)
        self._users = {user.username: user for user in found}
        if loader.user.username not in names:  # they may well have another username here
            self._users.setdefault(exporter, loader.user)
        self.strangers = sorted(names - set(self._users))
        self.pk = cache(self._pk)

    def is_user(self, name: str | None, user: User) -> bool:
        return self._users.get(name or "") == user

    def _pk(self, model: Any, name: str) -> int:
        """Return the id of the user or member for an exported name, or of a stand-in."""
        user = self._users.get(name) or _stand_in(name)
        return members.admit(self._project, user, Role.VIEWER).pk if model is Member else user.pk


def _stand_in(name: str) -> User:
    """Find or create the inactive account that stands for an exported name."""
    username = name.removesuffix(SUFFIX)[: NAME_LENGTH - len(SUFFIX)] + SUFFIX
    unusable = {"is_active": False, "password": "!"}
    return User.objects.get_or_create(username=username, defaults=unusable)[0]
