"""Write what a project has approved into a workspace, and take out what no longer is approved."""

from dataclasses import dataclass
from pathlib import Path

from selfimprove.client.api import Server
from selfimprove.client.git import repos
from selfimprove.client.runtimes.instructions import SHARED_FILE
from selfimprove.client.sync import approved, listing, pages, patches, places, skills
from selfimprove.client.sync.workspace import Action, Result, Workspace
from selfimprove.core import synced


@dataclass(frozen=True)
class Report:
    repo: str
    results: list[Result]
    patches: list[patches.Result]
    left_out: int  # approved, but for other repos
    rules_over_budget: int  # on the page, as the block is full
    was_current: bool  # no file had to change, and every block could be checked


def sync(
    server: Server,
    root: Path,
    *,
    runtime: str | None = None,
    all_repos: bool,
    dry_run: bool,
    consent: patches.Consent = lambda name, patch: False,
) -> Report:
    """Bring a workspace up to date. Nothing is touched until the server has given every answer."""
    workspace = Workspace(root, dry_run=dry_run)
    places.require_workspace(workspace.root)
    repo = repos.identify(str(workspace.root))
    everything = approved.fetch(server)
    # Like a recall that names no repo, a folder that is in none gets everything.
    takes_all = all_repos or not repos.is_in_one(str(workspace.root))
    items = [item for item in everything if takes_all or item.applies_in(repo)]

    # A patch was made for one repo's files, so no option takes it anywhere else.
    offered = {item.name: item.patch for item in items if item.patch and repo in item.repos}

    def of(kind: str) -> list[approved.Item]:
        """List the approved items of one kind."""
        return [item for item in items if item.kind == kind]

    loaded = [one for one in of("lesson") if all_repos or one.applies_in(repo)]
    with workspace.locked():
        applied = patches.sync(workspace, offered, consent)
        where = places.find(workspace.root, runtime)
        for folder in where.skills:
            skills.sync(workspace, Path(folder), of("skill"))
        for name, limit in where.blocks.items():
            own_text = synced.without_block(workspace.peek(Path(name)))
            hidden = where.hidden if name == SHARED_FILE else []
            block = listing.for_block(of("rule"), loaded, repo, workspace.root, own_text, hidden)
            pages.sync_block(workspace, Path(name), block, limit)
        for name, body in where.others.items():
            pages.replace_block(workspace, Path(name), body)
        pages.sync_page(workspace, listing.for_page(of("rule"), of("lesson"), repo, workspace.root))
    was_current = all(
        action is Action.UNCHANGED or (action is Action.SKIPPED and path not in where.blocks)
        for path, action, _ in workspace.results
    )
    left_out, over = len(everything) - len(items), len(listing.divide_rules(of("rule"))[1])
    return Report(repo, workspace.results, applied, left_out, over, was_current)
