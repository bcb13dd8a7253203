"""Where a workspace's block and skills go, so that each runtime that is used there loads them."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.errors import ClientError
from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions, Read, reader
from selfimprove.client.sync import block
from selfimprove.client.sync.skills import MANIFEST
from selfimprove.core import synced

DEFAULT_SKILLS = "skills/custom"
_GIT_PARTS = ("HEAD", "objects", "refs")  # a bare repository has any name


@dataclass
class Places:
    # The files that get the block, each with the number of its bytes that are sure to be loaded
    blocks: dict[str, int | None] = field(default_factory=dict)
    # Files whose block holds no lessons: nothing, or the line that includes the shared file
    others: dict[str, str] = field(default_factory=dict)
    skills: list[str] = field(default_factory=list)
    # The person's files that a shared file of ours hides from a runtime, so that it names them
    hidden: list[str] = field(default_factory=list)


def default_root(cwd: Path) -> Path:
    """Return the top of the checkout, unless `cwd` has agents' files of its own."""
    described = map(runtimes.loads, runtimes.NAMES)
    signs = [SHARED_FILE, DEFAULT_SKILLS, *(sign for one in described for sign in one.signs)]
    if _is_in_git_folder(cwd) or any((cwd / sign).exists() for sign in signs):
        return cwd
    top = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    return cwd if top == Path.home() else top


def require_workspace(root: Path) -> None:
    """Refuse to sync inside git's own folder."""
    if _is_in_git_folder(root):
        raise ClientError(
            f"{root} is inside git's own folder, where a new file would damage the repository. "
            "Run sync in the checkout."
        )


def find(root: Path, runtime: str | None) -> Places:
    """Work out the places for one runtime, or for every runtime that the workspace may serve.

    Any runtime may meet a clone, so all get the block. Skills go only to those that show a sign.
    """
    chosen = [runtimes.loads(name) for name in ([runtime] if runtime else runtimes.NAMES)]
    on_disk = reader(str(root))
    places = Places(others=_mends(on_disk))

    def read(name: str) -> str | None:
        """Read a file as it will be once its block is mended."""
        text = on_disk(name)
        return block.put(text, places.others[name]) if name in places.others else text

    if not runtime:
        places.blocks[SHARED_FILE] = None
        places.skills.append(DEFAULT_SKILLS)
    for one in chosen:
        loaded = one.files(read)
        target = SHARED_FILE if SHARED_FILE in loaded else loaded[0]
        is_used = bool(runtime) or any((root / sign).exists() for sign in one.signs)
        if is_used or target == SHARED_FILE:
            limits = filter(None, [places.blocks.get(target), one.limit])
            places.blocks[target] = min(limits, default=None)
        places.others |= {name: "" for name in loaded if name not in places.others}
        if _gets_skills(root, one, places.skills, is_used):
            places.skills.append(one.skill_folders[0])
    return replace(_without_links(root, places), hidden=_hidden(on_disk))


def _hidden(read: Read) -> list[str]:
    def has_own_text(name: str) -> bool:
        return bool(name and (_own_text(read(name)) or "").strip())

    fallbacks = {runtimes.loads(name).fallback_file for name in runtimes.NAMES}
    return [] if has_own_text(SHARED_FILE) else sorted(filter(has_own_text, fallbacks))


def _mends(read: Read) -> dict[str, str]:
    """Find the files that sync once created and that hide the shared file, with their new blocks.

    One that holds only the block goes. One that a person has added to includes the shared file.
    """
    mends = {}
    for one in map(runtimes.loads, runtimes.NAMES):
        for name in one.hiding_files:
            if not (text := read(name) or "").startswith(synced.BEGIN) or not block.is_intact(text):
                continue
            if block.fills(text):
                mends[name] = ""
            elif SHARED_FILE not in one.files(lambda it: _own_text(read(it))):
                mends[name] = one.include_line
    return mends


def _own_text(text: str | None) -> str | None:
    """Return a file's text without our block."""
    return text and synced.without_block(text)


def _gets_skills(root: Path, one: Instructions, chosen: list[str], is_used: bool) -> bool:
    """Say whether a runtime needs its own skills folder written."""
    if one.skill_folders[0] in chosen:
        return False
    was_synced = (root / one.skill_folders[0] / MANIFEST).exists()
    return was_synced or (is_used and set(chosen).isdisjoint(one.skill_folders))


def _without_links(root: Path, places: Places) -> Places:
    """Keep one name for each file, as CLAUDE.md is often a link to AGENTS.md."""
    names: dict[str, str] = {}
    blocks: dict[str, int | None] = {}
    for name, limit in places.blocks.items():
        first = names.setdefault(os.path.realpath(root / name), name)
        blocks[first] = min(filter(None, [blocks.get(first), limit]), default=None)
    others = {
        name: body
        for name, body in places.others.items()
        if os.path.realpath(root / name) not in names
    }
    skills = {os.path.realpath(root / name): name for name in reversed(places.skills)}
    return Places(blocks, others, sorted(skills.values()))


def _is_in_git_folder(folder: Path) -> bool:
    return any(
        one.name.casefold() == ".git" or all(os.path.exists(one / part) for part in _GIT_PARTS)  # noqa: PTH110 - Path.exists raises on a folder we may not enter
        for one in (folder, *folder.parents)
    )
