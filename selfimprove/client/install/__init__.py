"""Put our hooks, MCP server and skill into a runtime's settings, and take them out again."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from selfimprove.client import connection, runtimes
from selfimprove.client.api import Server
from selfimprove.client.errors import ClientError
from selfimprove.client.install import files
from selfimprove.client.install.files import File
from selfimprove.client.install.layout import Layout
from selfimprove.client.install.ledger import Ledger
from selfimprove.client.install.parts import Part
from selfimprove.core import client_config, limits


@dataclass(frozen=True)
class Report:
    changed: list[File]
    notes: list[str]  # what is left for the user to do or know


def install(runtime: str, repo: Path | None, *, dry_run: bool) -> Report:
    frame, notes = _project_frame()
    layout, ledger = runtimes.layout(runtime, repo, frame), Ledger.read()
    opened = _open(layout.parts, ledger)
    for part in layout.parts:
        file = opened[part.path]
        before = file.text
        part.add(file)
        if file.text != before:
            file.changes.append(f"+ {part.describe()}")

    notes += [f"{note} Delete it to get ours." for note in _users_own(layout, opened)]
    for switch in [*layout.hook_switches, *layout.mcp_switches]:
        if switch.is_off(opened.get(switch.path) or File.read(switch.path, ledger.made)):
            notes.append(f"{switch.explain()} Change that setting.")
    notes += layout.advice(opened)
    if repo:
        ledger.repos.add((runtime, repo))
        notes.append("These settings name paths on this machine: keep them out of your commits.")
    return Report(_finish(opened.values(), ledger, dry_run), [*notes, layout.next_step])


def uninstall(runtime: str, repo: Path | None, *, dry_run: bool) -> Report:
    layout, ledger = runtimes.layout(runtime, repo, None), Ledger.read()
    opened = _open(layout.parts, ledger)
    for part in reversed(layout.parts):
        file = opened[part.path]
        before = file.text
        part.remove(file)
        if file.text != before:
            file.changes.insert(0, f"- {part.name}")

    notes = _users_own(layout, opened)
    if repo:
        ledger.repos.discard((runtime, repo))
    return Report(_finish(opened.values(), ledger, dry_run), notes)


def _project_frame() -> tuple[str | None, list[str]]:
    """Fetch the project's working frame, with notes that name the project or what is missing."""
    try:
        identity = connection.identify(Server.configured(timeout=limits.CHECK_SECONDS))
    except ClientError as error:
        return None, [f"{error} Then repeat this install, to get your project's working frame."]
    feeds = f"This machine feeds the project {identity.project}, as {identity.user}."
    if client_config.path().exists():
        return identity.frame, [feeds]
    return identity.frame, [
        feeds,
        "The server is known only from this shell's environment. "
        "Run `selfimprove connect URL` so that agents started elsewhere find it too.",
    ]


def _users_own(layout: Layout, opened: dict[Path, File]) -> list[str]:
    """Write a note on each thing that a person made under the name of one of ours."""
    mcp, skill = layout.mcp, layout.skill
    return [
        f"{name} is your own, so it stays."
        for name, part in ((f"`{mcp.name}` in {mcp.path}", mcp), (str(skill.path), skill))
        if part.is_the_users(opened[part.path])
    ]


def _open(parts: list[Part], ledger: Ledger) -> dict[Path, File]:
    """Read each file that the parts go in, once."""
    return {path: File.read(path, ledger.made) for path in dict.fromkeys(p.path for p in parts)}


def _finish(opened: Iterable[File], ledger: Ledger, dry_run: bool) -> list[File]:
    """Save the changed files and the ledger, unless this is a dry run, and return the files."""
    changed = [file for file in opened if file.changed]
    if not dry_run:
        ledger.require_room()
        files.save(changed)
        ledger.save()
    return changed
