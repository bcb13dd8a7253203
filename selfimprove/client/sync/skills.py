"""Skills, each in its own folder and exactly as it was approved.

A skill has no room for a mark of ours, so a manifest beside them holds the checksums of what sync
wrote. It names no machine, and goes wherever the folder is copied.
"""

import json
import re
from pathlib import Path

from selfimprove.client.install.files import File
from selfimprove.client.sync.approved import Item
from selfimprove.client.sync.workspace import Action, Clash, Workspace, checksum

MANIFEST = ".selfimprove-sync.json"
# The Agent Skills specification's rule, which leaves no way to name another folder.
_NAME = re.compile(r"(?=.{1,64}\Z)[^\W_]+(?:-[^\W_]+)*")

Checksums = dict[str, list[str]]


def sync(workspace: Workspace, folder: Path, skills: list[Item]) -> None:
    """Write the approved skills into a folder, and remove ours that no longer are."""
    wanted = _by_name(workspace, folder, skills)
    with workspace.attempt(folder / MANIFEST):
        manifest = workspace.read(folder / MANIFEST, within=folder)
        written = _load(manifest)
        ours: dict[str, File] = {}
        for name in sorted(wanted.keys() | written.keys()):
            with workspace.attempt(path := _path(folder, name)):
                file = workspace.read(path, within=folder)
                _require_ours(file.text, wanted.get(name), written.get(name))
                ours[name] = file

        # Both the old and the new text are listed first, so an interrupted sync disowns neither.
        coming = {
            name: sorted({*written.get(name, []), checksum(wanted[name])})
            for name in ours.keys() & wanted.keys()
        }
        _save(workspace, manifest, written | coming)
        for name, file in ours.items():
            with workspace.attempt(path := _path(folder, name)):
                _update(workspace, path, file, wanted.get(name))
            written[name] = [] if file.before is None else [checksum(file.before)]
        _save(workspace, manifest, written)


def _by_name(workspace: Workspace, folder: Path, skills: list[Item]) -> dict[str, str]:
    """Map each skill's name to its text, skipping bad and repeated names."""
    wanted: dict[str, str] = {}
    for skill in reversed(skills):
        if not _NAME.fullmatch(skill.name):
            reason = f"{skill.name!r} is no name for a skill. Rename it on the dashboard."
            workspace.note(folder, Action.SKIPPED, reason)
        elif skill.name in wanted:
            reason = f"two approved skills are called {skill.name}. Withdraw the older one."
            workspace.note(folder, Action.SKIPPED, reason)
        else:
            wanted[skill.name] = skill.text
    return wanted


def _require_ours(text: str | None, wanted: str | None, written: list[str] | None) -> None:
    """Raise `Clash` if a skill's file is not as sync wrote it."""
    if text is None:
        return
    if written is None:
        raise Clash(
            "a skill of this name exists, and sync did not write it. "
            "Rename one of the two to get the approved skill."
        )
    if checksum(text) in written or _is_same(text, wanted):
        return
    if wanted is None:
        raise Clash("it is no longer approved here, but was edited. Delete it or rename it.")
    raise Clash("it was edited since sync wrote it. Delete it to get the approved skill.")


def _update(workspace: Workspace, path: Path, file: File, wanted: str | None) -> None:
    """Write or delete a skill's file, and note the result."""
    action = _write(workspace, file, wanted)
    if wanted is not None or action is not Action.UNCHANGED:
        workspace.note(path, action)


def _write(workspace: Workspace, file: File, text: str | None) -> Action:
    """Write a file, unless it differs only in the line ends that git gave it."""
    return workspace.write(file, file.text if _is_same(file.text, text) else text)


def _is_same(text: str | None, wanted: str | None) -> bool:
    """Say whether two texts are equal but for their line endings."""
    return text is not None and wanted is not None and checksum(text) == checksum(wanted)


def _path(folder: Path, name: str) -> Path:
    return folder / name / "SKILL.md"


def _load(manifest: File) -> Checksums:
    """Parse the manifest. It comes with the workspace, so its names are checked."""
    if manifest.text is None:
        return {}
    try:
        saved = json.loads(manifest.text.encode())
    except (ValueError, RecursionError):
        saved = None
    if isinstance(saved, dict) and all(_is_entry(*entry) for entry in saved.items()):
        return saved
    raise Clash(
        "it is damaged, so no skill was synced. "
        "Restore it, or delete it together with the skills that it lists."
    )


def _is_entry(name: str, checksums: object) -> bool:
    """Say whether a manifest's entry is a skill's name with a list of checksums."""
    is_list = isinstance(checksums, list) and all(isinstance(one, str) for one in checksums)
    return is_list and _NAME.fullmatch(name) is not None


def _save(workspace: Workspace, manifest: File, written: Checksums) -> None:
    """Write the manifest, or delete it if it lists nothing."""
    listed = {name: checksums for name, checksums in sorted(written.items()) if checksums}
    _write(workspace, manifest, json.dumps(listed, indent=2) + "\n" if listed else None)
