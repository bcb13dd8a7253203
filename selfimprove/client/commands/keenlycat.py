"""The verbs of keenlycat's self-improving-agent, with its scripts' flags, words and exit codes."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.errors import ClientError
from selfimprove.client.git import repos
from selfimprove.core import limits
from selfimprove.core.text import clean, scrub
from selfimprove.core.vocabulary import LearningType, Severity, Trust

ICONS = {
    LearningType.ERROR: "❌",
    LearningType.CORRECTION: "✏️",
    LearningType.SUCCESS: "✅",
    LearningType.INSIGHT: "💡",
    LearningType.REQUEST: "🙋",
    Severity.CRITICAL: "🔴",
    Severity.HIGH: "🟠",
    Severity.MEDIUM: "🟡",
    Severity.LOW: "🟢",
}
PLURALS = ("Errors", "Corrections", "Successes", "Insights", "Requests")
TYPES, SEVERITIES = ", ".join(LearningType), ", ".join(Severity)


class Script(click.Command):
    """Fails as the scripts do: with a line on stdout and exit code 1."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments, and report a usage error in the scripts' own format."""
        ctx.meta["as_json"] = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise _failure(ctx, f"Unknown option: {error.option_name}", prefix="") from error
        except click.UsageError as error:
            raise _failure(ctx, error.format_message()) from error

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and report a client error in the scripts' own format."""
        try:
            return super().invoke(ctx)
        except ClientError as error:
            raise _failure(ctx, str(error)) from error


@click.command(cls=Script)
@click.option("--type", "kind", default="", help=f"Required. One of {TYPES}.")
@click.option("--context", default="", help="Required. What you were doing.")
@click.option("--lesson", default="", help="Required. What to do next time.")
@click.option("--severity", default=Severity.MEDIUM.value, help=f"One of {SEVERITIES}.")
@click.option("--issue", default="", help="What went wrong.")
@click.option("--correction", default="", help="What would have been right.")
@click.option("--tags", default="", help="Separated by commas.")
@click.option("--task-slug", default="", help="The task that it belongs to.")
@click.option("--repo", default="", help="Apply it only there: a remote, or a folder like '.'")
@json_option
def add_learning(kind: str, severity: str, repo: str, as_json: bool, **texts: str) -> None:
    """Record an error, a correction, a success or an insight, with its lesson."""
    for name, value in {
        "context": texts["context"],
        "lesson": texts["lesson"],
        "type": kind,
    }.items():
        if not value.strip():
            raise ClientError(f"--{name} is required")
    kind, severity = kind.strip().lower(), severity.strip().lower()
    if kind not in list(LearningType):
        raise ClientError(f"Invalid type. Use one of {TYPES}.")
    if severity not in list(Severity):
        raise ClientError(f"Invalid severity. Use one of {SEVERITIES}.")
    _require_leave()
    if repo and Path(repo).is_dir():
        repo = repos.identify(str(Path(repo).resolve()))
    report = {"type": kind, "severity": severity, "repo": repo} | texts
    report = {name: clean(text, limits.TEXT_LENGTH) for name, text in report.items()}
    server = Server.configured()
    answer = server.post("/learnings", report)
    if as_json:
        print_json(answer)
        return
    click.echo("✅ Learning captured successfully!\n\n📝 Summary:")
    for name in ("type", "severity", "context", "lesson", "tags"):
        _line(name.title(), report[name])
    if answer.get("waiting"):
        click.echo(f"\n📁 Stored in: {server.get('/me')['dashboard']}\n⏳ {answer['detail']}")
    else:
        click.echo(f"\n📁 Stored in: {answer['url']}")


# A word such as --no-verify is something to look for.
@click.command(cls=Script, context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1)
@click.option("--tag", default="", help="Any part of a tag.")
@click.option("--type", "kind", default="", help=f"One of {TYPES}.")
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True)
@json_option
def search_learnings(
    words: tuple[str, ...], tag: str, kind: str, limit: int, as_json: bool
) -> None:
    """Show the last learnings that hold all these words, oldest first."""
    kind, limit = kind.strip().lower(), min(limit, limits.PAGE_ITEMS)
    server = Server.configured()
    if kind in ("", *LearningType):
        query = clean(" ".join(words), limits.TEXT_LENGTH)
        found = server.get("/learnings/latest", q=query, tag=scrub(tag), type=kind, limit=limit)
    else:
        click.echo(f"No learning has that type. The types are {TYPES}.", err=True)
        found = server.get("/learnings/latest", limit=0) | {"count": 0}
    if as_json:
        print_json(found)
        return
    click.echo(f"📚 Searching learnings...\n   Total learnings: {found['total']}\n")
    if not found["count"]:
        click.echo("📭 No matching learnings found.")
        return
    click.echo(f"📋 Results (showing last {len(found['items'])} of {found['count']}):")
    for learning in found["items"]:
        _show(learning)


@click.command(cls=Script)
@click.option("--days", type=click.IntRange(0), default=7, show_default=True)
@click.option("--tag", default="", help="Any part of a tag.")
@json_option
def review_learnings(days: int, tag: str, as_json: bool) -> None:
    """Sum up the last days: counts, key lessons and the commonest tags."""
    summary = Server.configured().get("/learnings/summary", days=days, tag=scrub(tag))
    if as_json:
        print_json(summary)
        return
    click.echo(f"📊 Learning Review\n   Period: Last {days} days (since {_time(summary['since'])})")
    if not summary["total"]:
        click.echo("\n🎉 No learnings in this period! Keep it up!")
        return
    click.echo("\n📈 Summary:")
    for kind, label in zip(LearningType, PLURALS, strict=True):
        if (count := summary["by_type"][kind]) or kind is not LearningType.REQUEST:
            _line(label, str(count))
    _line("Total", str(summary["total"]))
    if summary["lessons"]:
        click.echo("\n🎯 Key Lessons:")
    for learning in summary["lessons"]:
        _show(learning)
    if summary["tags"]:
        click.echo("\n🏷️ Top Tags:")
    for name, count in summary["tags"].items():
        click.echo(f"   {' '.join(name.split())} ({count})")


def _require_leave() -> None:
    """Refuse to send anything while capture is paused or this folder is excluded."""
    rules = privacy.Rules()
    if rules.paused:
        raise ClientError("Nothing was sent: capture is paused. `selfimprove resume` ends that.")
    if rules.excludes(str(Path.cwd())):
        raise ClientError("Nothing was sent: this folder is excluded from capture.")


def _show(learning: dict[str, Any]) -> None:
    """Print a learning in the scripts' format."""
    icons = f"{ICONS[learning['type']]} {ICONS[learning['severity']]}"
    click.echo(f"\n{icons} [{_time(learning['last_seen'])}]")
    _line("Context", learning["context"] or learning["title"])
    lesson = None if learning["archived_at"] else learning["lesson"]
    _line("Lesson", lesson["text"] if lesson else "")
    if lesson and lesson["trust"] != Trust.APPROVED:
        _line("Trust", f"{lesson['trust']}, so only a hint")
    _line("Tags", ",".join(learning["tags"]))


def _line(label: str, text: str) -> None:
    """Print a labelled value.

    Further lines are indented deeper, so that none can pass for a line of ours.
    """
    click.echo(f"   {label}: " + "\n      ".join(scrub(text).splitlines()))


def _time(moment: str) -> str:
    """Format an ISO time as UTC, to the second."""
    return f"{datetime.fromisoformat(moment).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _failure(ctx: click.Context, reason: str, prefix: str = "❌ Error: ") -> click.exceptions.Exit:
    """Print an error as JSON or text, and return the exit to raise."""
    if ctx.meta["as_json"]:
        print_json({"detail": reason})
    else:
        click.echo(scrub(prefix + reason))
    return click.exceptions.Exit(1)
