"""Join this machine to a server."""

import ipaddress
import os
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from selfimprove.client import config
from selfimprove.client.api import Server, base_url
from selfimprove.client.capture import spool
from selfimprove.client.errors import NotConnected, Refused
from selfimprove.client.setup import local_server
from selfimprove.core import client_config, limits
from selfimprove.core.vocabulary import Role

HOW_TO_JOIN = (
    "Make an agent token on the dashboard, or on the server's machine with "
    "`selfimprove token create --project SLUG --role agent`, and run `selfimprove connect URL`."
)


@dataclass(frozen=True)
class Identity:
    """Whom a token stands for."""

    project: str
    user: str
    role: str
    frame: str


def connect(url: str, token: str) -> Identity:
    """Save the address and the token, once the server has accepted them."""
    config.settings()  # a damaged file is reported, not replaced
    if not token:
        raise NotConnected(f"No token was given. {HOW_TO_JOIN}")
    server = Server(url, token, timeout=limits.CHECK_SECONDS)
    try:
        identity = identify(server)
    except Refused as error:
        advice = HOW_TO_JOIN if error.status == 401 else "Check the address."
        raise NotConnected(f"Nothing was saved. {server.url} said: {error} {advice}") from error
    spool.note_working(server)
    client_config.update(url=server.url, token=token, local=False)
    return identity


def current() -> Identity | None:
    """Ask whom this machine's token stands for. None if it has none that works."""
    try:
        return identify(Server.configured(timeout=limits.CHECK_SECONDS))
    except (NotConnected, Refused):
        return None


def move_to(project: str, ask_for_token: Callable[[], str]) -> None:
    """Make this machine feed that project. The server's own machine makes its token itself."""
    url, _ = config.address_and_token()
    if not url:
        raise NotConnected(f"This machine knows no server. {HOW_TO_JOIN}")
    if os.environ.get("SELFIMPROVE_TOKEN"):
        raise NotConnected(f"SELFIMPROVE_TOKEN is not a token of {project}. Change or unset it.")
    is_local = bool(config.settings().get("local")) and not os.environ.get("SELFIMPROVE_URL")
    if not (token := _make_token(project) if is_local else ask_for_token().strip()):
        raise NotConnected(f"This machine has no token of {project}. {HOW_TO_JOIN}")
    server = Server(url, token, timeout=limits.CHECK_SECONDS)
    if (found := identify(server).project) != project:
        raise NotConnected(f"Nothing was changed: that token is of {found}, not of {project}.")
    client_config.update(url=server.url, token=token, local=is_local)


def _make_token(project: str) -> str:
    options = (f"--project={project}", "--role=agent", "--name=The server's own machine")
    return local_server.run("token", "create", *options)


def identify(server: Server) -> Identity:
    """Ask the server for the token's project, user, role and working frame."""
    match server.get("/me"):
        case {"project": project, "user": user, "role": role, "frame": frame}:
            return Identity(project, user, role, frame)
    raise NotConnected(f"{server.url} is not a selfimprove server. Check the address.")


def exposure(url: str) -> str | None:
    """Say why this address is unsafe, if it is."""
    try:
        address = urlsplit(url)
    except ValueError:
        return None
    if address.scheme != "http" or _is_this_machine(address.hostname or ""):
        return None
    return f"The token and all that is captured travel to {address.hostname} unencrypted."


def misfit(role: str) -> str | None:
    """Say why an agent should not hold a token of this role, if it should not."""
    if role == Role.AGENT:
        return None
    if role == Role.VIEWER:
        return "A viewer's token cannot capture anything."
    return f"With an {role}'s token, agents on this machine can approve their own lessons."


def overrides(url: str, token: str) -> list[str]:
    """List the environment variables that would win over these saved settings."""
    saved = {"SELFIMPROVE_URL": base_url(url), "SELFIMPROVE_TOKEN": token}
    found = {name: base_url(os.environ.get(name, "").strip()) for name in saved}
    return [name for name in saved if found[name] not in ("", saved[name])]


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
