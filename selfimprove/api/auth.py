"""Tokens are checked, and roles too, before a request's body is looked at."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja.security import HttpBearer

from learnings.models import Learning
from selfimprove.core.vocabulary import HOOK_HEADER
from selfimprove.projects import late_writes, tokens
from selfimprove.projects.access import Actor, Permission


class Request(HttpRequest):
    auth: Actor


class Token(HttpBearer):
    def __init__(self, permission: Permission) -> None:
        super().__init__()
        self.permission = permission

    def authenticate(self, request: HttpRequest, token: str) -> Actor | None:
        if actor := tokens.authenticate(token.strip(), timezone.now(), hook_runtime(request)):
            actor.require(self.permission)
        return actor


READ = Token(Permission.READ)
RECORD = Token(Permission.RECORD)
DECIDE = Token(Permission.DECIDE)


def hook_runtime(request: HttpRequest) -> str:
    """Give the runtime whose hook sent this request, or "" if no hook did."""
    runtime = request.headers.get(HOOK_HEADER, "")
    return runtime if re.fullmatch(r"[a-z][a-z-]{0,19}", runtime) else ""


def with_late_writes(view: Callable[..., Any]) -> Callable[..., Any]:
    """Let a route answer a hook before its writes are done."""

    @wraps(view)
    def answering(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Call the view, allowing late writes if a hook sent the request."""
        with late_writes.allowed(bool(hook_runtime(request))):
            return view(request, *args, **kwargs)

    return answering


def own_learning(request: Request, pk: int) -> Learning:
    """Find a learning of the token's project, or answer 404."""
    return get_object_or_404(request.auth.project.learnings, pk=pk)
