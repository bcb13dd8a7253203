"""Tokens are checked, and roles too, before a request's body is looked at."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja.security import HttpBearer

from learnings.models import Learning
from selfimprove.projects import tokens
from selfimprove.projects.access import Actor, Permission


class Request(HttpRequest):
    auth: Actor


class Token(HttpBearer):
    def __init__(self, permission: Permission) -> None:
        super().__init__()
        self.permission = permission

    def authenticate(self, request: HttpRequest, token: str) -> Actor | None:
        if actor := tokens.authenticate(token.strip(), timezone.now()):
            actor.require(self.permission)
        return actor


READ = Token(Permission.READ)
RECORD = Token(Permission.RECORD)
DECIDE = Token(Permission.DECIDE)


def own_learning(request: Request, pk: int) -> Learning:
    """Find a learning of the token's project, or answer 404."""
    return get_object_or_404(request.auth.project.learnings, pk=pk)
