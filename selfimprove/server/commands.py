"""The commands that run on the server's machine. Each loads Django only when it is run."""

from pathlib import Path

import click

from selfimprove.core.vocabulary import Role
from selfimprove.server import file_locks
from selfimprove.server.opening import installation, plain_messages


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--web-only", is_flag=True, help="Run no worker: one runs elsewhere.")
@click.option("--worker-only", is_flag=True, help="Run no dashboard, and listen on no port.")
@click.option(
    "--hung-after",
    "patience",
    envvar="SELFIMPROVE_HUNG_SECONDS",
    type=click.IntRange(min=2),
    default=40,  # longer than a wait for SQLite's write lock, with room for a machine under load
    show_default=True,
    metavar="SECONDS",
    help="Replace a process that has been silent for this long.",
)
def serve(host: str, port: int, web_only: bool, worker_only: bool, patience: int) -> None:
    """Run the dashboard and its worker."""
    from selfimprove.server import serving

    if web_only and worker_only:
        raise click.UsageError("Give --web-only or --worker-only. With neither, both run.")
    if worker_only:
        serving.work(patience)
    else:
        serving.serve(host, port, patience, with_worker=not web_only)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write all data to one private file. The server may be running."""
    from django.template.defaultfilters import filesizeformat
    from django.utils import timezone

    from selfimprove.server import startup

    with plain_messages("No backup was made"), file_locks.in_use():
        startup.load()
        from selfimprove.server import backups

        size = backups.back_up(file, timezone.now())
        click.echo(f"Backed up {filesizeformat(size)} to {file}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Replace all data with a backup, and keep a copy of what was there. Stop the server first."""
    from django.utils import timezone

    from selfimprove.server import startup

    with plain_messages("Nothing was restored"):
        startup.load()
        from selfimprove.server import backups

        kept = backups.restore(file, timezone.now())
        click.echo(f"Restored {file}. Start the server with `selfimprove serve`.")
        if kept:
            click.echo(f"What was there before is kept in {kept}")


@click.command()
def login_link() -> None:
    """Print a one-time sign-in link for the first admin."""
    with installation():
        from django.utils import timezone

        from selfimprove.projects import links
        from selfimprove.server import first_run

        click.echo(links.absolute(links.sign_in_path(first_run.first_admin(), timezone.now())))


@click.group()
def project() -> None:
    """Manage projects, on the server's machine."""


@project.command("create")
@click.argument("slug")
def create_project(slug: str) -> None:
    """Create a project, with the first admin as its admin."""
    with installation():
        from selfimprove.projects import links, members
        from selfimprove.server import first_run

        created = members.create_project(slug, first_run.first_admin())
        click.echo(f"Created {slug}: {links.absolute(created.get_absolute_url())}")


@project.command("zone")
@click.argument("slug")
@click.argument("zone")
def set_zone(slug: str, zone: str) -> None:
    """Set the time zone of a project's nightly review, such as Europe/Berlin."""
    with installation():
        from selfimprove.projects.forms import ZoneForm
        from selfimprove.projects.models import Project

        if not (found := Project.objects.filter(slug=slug).first()):
            raise click.ClickException(f"There is no project {slug}.")
        if not ZoneForm({"time_zone": zone}, instance=found).is_valid():
            raise click.ClickException(f"{zone} is no time zone. Give one such as Europe/Berlin.")
        found.save(update_fields=["time_zone"])
        click.echo(f"The review of {slug} now goes by the time in {zone}.")


@click.group()
def token() -> None:
    """Manage API tokens, on the server's machine."""


@token.command("create")
@click.option("--project", "slug", required=True, metavar="SLUG")
@click.option("--role", required=True, type=click.Choice([role.value for role in Role]))
@click.option("--user", metavar="NAME", help="Made a member if need be. Default: the first admin.")
@click.option("--name", default="", help="What the token is for.")
def create_token(slug: str, role: str, user: str | None, name: str) -> None:
    """Print a new token. It cannot be shown again."""
    with installation():
        from selfimprove.projects import members, tokens
        from selfimprove.server import first_run

        member = members.enrol(slug, user or first_run.first_admin().username, Role(role))
        click.echo(tokens.issue(member, Role(role), name))


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from selfimprove.server import startup

    startup.manage(["selfimprove manage", *arguments])
