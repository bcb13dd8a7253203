"""How an install stands now, found by trying it again in memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.install import program
from selfimprove.client.install.files import File, Unusable
from selfimprove.client.install.layout import Layout, Switch
from selfimprove.client.install.ledger import Ledger
from selfimprove.client.install.parts import Entry, Hook, Part


def installs(frame: str | None) -> Iterator[tuple[str, Path | None, Layout]]:
    """Yield each runtime, and repo, where any of our parts is found."""
    places: list[tuple[str, Path | None]] = [(runtime, None) for runtime in runtimes.NAMES]
    for runtime, repo in [*places, *sorted(Ledger.read().repos)]:
        layout = runtimes.layout(runtime, repo, frame)
        if any(map(_is_known_to_be_there, layout.parts)):
            yield runtime, repo, layout


def is_current(part: Part) -> bool:
    return not _would_change(part, part.add)


def is_missing(part: Part) -> bool:
    return not is_current(part) and not _would_change(part, part.remove)


def lost_program(part: Part) -> str | None:
    """Return the program that the part names, if it can no longer be run."""
    named = part.program(_read(part.path)) if isinstance(part, Hook | Entry) else None
    return named if named and not program.is_runnable(named) else None


def has_own_skill(layout: Layout) -> bool:
    """Say whether the skill's file is one that the user wrote or edited."""
    return layout.skill.is_the_users(_read(layout.skill.path))


def switched_off(switches: list[Switch]) -> str | None:
    """Explain the first setting that keeps selfimprove from running, if there is one."""
    return next((it.explain() for it in switches if it.is_off(_read(it.path))), None)


def untrusted(layout: Layout) -> list[str]:
    """The events whose hooks wait for the user's trust."""
    hooks = (part for part in layout.hooks if isinstance(part, Hook))
    return [hook.event for hook in hooks if not layout.is_trusted(hook)]


def _is_known_to_be_there(part: Part) -> bool:
    try:
        return _would_change(part, part.remove)
    except Unusable:  # the settings of a runtime that we were never in are not our concern
        return False


def _would_change(part: Part, edit: Callable[[File], None]) -> bool:
    """Say whether an edit would change the part's file, by trying it in memory."""
    edit(file := _read(part.path))
    return file.changed


def _read(path: Path) -> File:
    return File.read(path, made=set())
