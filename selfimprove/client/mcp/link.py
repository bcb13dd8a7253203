"""How a tool reaches the server: only with the user's leave, and with no secrets."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.core import limits
from selfimprove.core.text import clean

Folder = Annotated[str | None, Field(description="The folder you work in, as an absolute path.")]


@contextmanager
def connected(cwd: str | None) -> Iterator[Server]:
    """Yield the server for a tool call, and turn a client error into the tool's.

    Looked up for each call, so that `selfimprove connect` needs no restart of the agent.
    """
    try:
        _require_leave(cwd)
        yield Server.configured(timeout=limits.MCP_SECONDS)
    except ClientError as error:
        raise ToolError(str(error)) from error


def _require_leave(cwd: str | None) -> None:
    """Refuse a tool call while capture is paused or its folder is excluded.

    Even a query describes the work, so it stays on this machine whenever a prompt would.
    """
    if privacy.is_paused():
        raise ClientError("Nothing was sent: the user has paused capture. Carry on without it.")
    if privacy.is_excluded(_folder(None)) or privacy.is_excluded(_folder(cwd)):
        raise ClientError("Nothing was sent: the user excluded this repo. Carry on without it.")


def _folder(cwd: str | None) -> str:
    """Return the folder that a tool call is about.

    A gateway starts one server for all its workspaces, so the agent may name its own.
    """
    return os.path.realpath(os.path.expanduser(cwd or "."))  # noqa: PTH111 (it raises on `~nobody`)


def repo_of(cwd: str | None) -> str:
    return repos.identify(_folder(cwd))


def redacted(**fields: object) -> dict[str, Any]:
    """The fields that were given, with no secrets in them."""
    return {name: _cleaned(value) for name, value in fields.items() if value is not None}


def _cleaned(value: object) -> object:
    """Redact a string, or each string of a list."""
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value, limits.TEXT_LENGTH) if isinstance(value, str) else value
