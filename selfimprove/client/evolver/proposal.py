"""What the agent made, held to the limits."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.evolver.worktree import ANSWERS, Worktree
from selfimprove.client.git.process import GitError
from selfimprove.core import limits
from selfimprove.core.text import clean
from selfimprove.formats import patch, skill

FORBIDDEN = (
    # Secrets
    ".env", ".env.*", ".envrc", ".ssh", "*.pem", "*.key",
    # What runs by itself, in CI or in git
    ".github/workflows", ".gitlab-ci.yml", ".circleci", ".husky", ".githooks",
    ".pre-commit-config.yaml", ".gitattributes", ".gitmodules",
    # An agent's permissions and standing orders. A rule goes through the gate as a rule.
    *(path for name in runtimes.NAMES for path in runtimes.get(name).repo_settings),
    "AGENTS.md", ".selfimprove-sync.json",
)  # fmt: skip
_UTF8_BYTES = 4  # of a character, at most


class Unfit(Exception):
    """Why the agent's work is not taken."""


@dataclass(frozen=True)
class Proposal:
    patch: str = ""
    skill: str = ""
    rule: str = ""
    summary: str = ""
    lesson: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.patch or self.skill or self.rule)


def collect(worktree: Worktree, settings: Settings) -> Proposal:
    """Read the agent's patch and answer files into a proposal, or raise `Unfit`."""
    answers = worktree.folder / ANSWERS
    try:
        diff = worktree.changes()
        changes = patch.loads(diff) if diff else []
        if new_skill := _answer(answers / "SKILL.md", limits.DRAFT_LENGTH):
            skill.loads(new_skill)
    except (patch.InvalidPatch, skill.InvalidSkill) as error:
        raise Unfit(str(error)) from error
    except GitError as error:
        raise Unfit(f"Git cannot read the agent's changes: {error}") from error
    _require_within_limits(changes, settings)
    paths = ", ".join(change.path for change in changes)
    plainly = f"Change {paths}" if paths else f"Propose a {'skill' if new_skill else 'rule'}"
    return Proposal(
        patch=diff,
        skill=new_skill,
        rule=_answer(answers / "RULE.md", limits.DRAFT_LENGTH),
        summary=_answer(answers / "SUMMARY.md", limits.TEXT_LENGTH).lstrip("# ") or plainly,
        lesson=_answer(answers / "LESSON.md", limits.LESSON_LENGTH),
    )


def matches(path: str, pattern: str) -> bool:
    """Tell whether a path matches a pattern.

    A pattern names a file or a folder at any depth, or with a leading slash at the top.
    """
    anywhere = "" if pattern.startswith(("/", "./")) else "*"
    name = pattern.removeprefix("./").removeprefix("**/").removesuffix("/**").strip("/")
    return fnmatchcase(f"/{path}/".casefold(), f"{anywhere}/{name}/*".casefold())


def _require_within_limits(changes: list[patch.Change], settings: Settings) -> None:
    for change in changes:
        if any(matches(change.path, one) for one in (*FORBIDDEN, *settings.forbidden)):
            raise Unfit(f"The patch changes {change.path}, which is a forbidden path.")
    for noun, count, limit in (
        ("files", len(changes), settings.max_files),
        ("lines", sum(change.lines for change in changes), settings.max_lines),
    ):
        if count > limit:
            raise Unfit(f"The patch changes {count:,} {noun}, and the limit is {limit:,}.")


def _answer(path: Path, limit: int) -> str:
    """Read one of the agent's answer files, refusing a link or one that is too long."""
    name = f"{ANSWERS}/{path.name}"
    if path.is_symlink() or path.parent.is_symlink():
        raise Unfit(f"{name} is a link, which could lead to any file.")
    if not path.is_file():
        return ""
    too_long = Unfit(f"{name} is longer than {limit:,} characters.")
    if path.stat().st_size > _UTF8_BYTES * limit:
        raise too_long
    try:
        text = clean(path.read_text(encoding="utf-8-sig"), 2 * limit).strip()
    except (OSError, UnicodeDecodeError) as error:
        raise Unfit(f"{name} cannot be read as UTF-8 text.") from error
    if len(text) > limit:
        raise too_long
    return text
