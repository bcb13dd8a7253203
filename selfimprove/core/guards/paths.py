"""Path patterns: as in `.gitignore`, from the repo's top. `//` starts one from the disk's root."""

import posixpath
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from selfimprove.core.guards.fields import lines

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_OUTSIDE = ("//", "~/")
_BRACKETS = r"(?<!\\)[\[\]]"


def matches(patterns: str, path: str, top: str, home: str = "~") -> bool:
    """Tell whether an absolute path is one of a field's, or inside one."""
    inside, outside = compiled(patterns, home)
    path = expand(path, home)
    if outside.match_file(path.lstrip("/")):
        return True
    name = relative(path, top)
    return name is not None and name != "." and inside.match_file(name)


def literal(path: str, top: str) -> str:
    """Make the pattern for one absolute path."""
    name = relative(path, top)
    pattern = f"/{name}" if name else path if path.startswith("~") else f"/{path}"
    return re.sub(r"[\\*?\[\]]", r"\\\g<0>", pattern)


def locate(name: str, top: str, home: str = "~") -> str:
    """Give the absolute path that a field names: from the top, or as `literal` wrote it."""
    name = re.sub(r"\\(.)", r"\1", name)
    if name.startswith(_OUTSIDE):
        return expand(name.removeprefix("/"), home)
    return posixpath.normpath(f"{top.rstrip('/')}/{name.lstrip('/')}")


def relative(path: str, top: str) -> str | None:
    """Give a path from the top, or None if it is outside."""
    if path == top:
        return "."
    prefix = top.rstrip("/") + "/"
    return path.removeprefix(prefix) if path.startswith(prefix) else None


def expand(path: str, home: str) -> str:
    """Replace a leading `~` with the home folder."""
    return home + path[1:] if path == "~" or path.startswith("~/") else path


@lru_cache(maxsize=1024)
def compiled(patterns: str, home: str = "~") -> "tuple[GitIgnoreSpec, GitIgnoreSpec]":
    """Compile the patterns inside the repo, and those outside. Raises ValueError for a bad one."""
    from pathspec import GitIgnoreSpec  # slow to import, and most guards have no paths

    inside = [re.sub(r"^\./", "/", it) for it in lines(patterns) if not it.startswith(_OUTSIDE)]
    # Web frameworks name files `[id].tsx`, which whoever writes the pattern does not escape.
    inside = [it for line in inside for it in (line, re.sub(_BRACKETS, r"\\\g<0>", line))]
    outside = ["/" + expand(it, home).lstrip("/") for it in lines(patterns) if it[:2] in _OUTSIDE]
    return GitIgnoreSpec.from_lines(inside), GitIgnoreSpec.from_lines(outside)
