"""Write what a project has approved into a workspace, and take out what no longer is approved."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from selfimprove.client import runtimes
from selfimprove.client.api import Server
from selfimprove.client.git import repos
from selfimprove.client.sync import approved, pages, patches, skills
from selfimprove.client.sync.workspace import Result, Workspace


class Places(NamedTuple):
    skills: Path
    rules: Path


DEFAULT_PLACES = Places(Path("skills/custom"), Path("AGENTS.md"))
LESSONS = Path("memory/KNOWLEDGE_BASE/LESSONS_LEARNED.md")


@dataclass(frozen=True)
class Report:
    repo: str
    results: list[Result]
    patches: list[patches.Result]
    left_out: int  # approved, but for other repos


def places_for(runtime: str) -> Places:
    """Return where a runtime loads skills and rules from the folder that it works in."""
    described = runtimes.get(runtime)
    return Places(Path(described.skills_folder), Path(described.rules_file))


def sync(
    server: Server,
    root: Path,
    places: Places,
    *,
    all_repos: bool,
    dry_run: bool,
    consent: patches.Consent = lambda name, patch: False,
) -> Report:
    """Nothing is touched until the server has given all of its answers."""
    workspace = Workspace(root, dry_run=dry_run)
    repo = repos.identify(str(workspace.root))
    everything = approved.fetch(server)
    # Like a recall that names no repo, a folder that is in none gets everything.
    all_repos = all_repos or not repos.is_in_one(str(workspace.root))
    items = [item for item in everything if all_repos or item.applies_in(repo)]

    # A patch was made for one repo's files, so no option takes it anywhere else.
    offered = {item.name: item.patch for item in items if item.patch and repo in item.repos}

    def of(kind: str) -> list[approved.Item]:
        return [item for item in items if item.kind == kind]

    with workspace.locked():
        applied = patches.sync(workspace, offered, consent)
        skills.sync(workspace, places.skills, of("skill"))
        pages.sync_rules(workspace, places.rules, of("rule"))
        pages.sync_lessons(workspace, LESSONS, of("lesson"), repo)
    return Report(repo, workspace.results, applied, left_out=len(everything) - len(items))
