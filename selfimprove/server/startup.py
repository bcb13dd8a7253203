"""What has to happen before Django's models can be used."""

import gc
import os
import secrets

import django
from django.core.management import call_command, execute_from_command_line
from django.db import connection

from selfimprove.core import home
from selfimprove.server import file_locks, locks


def configure() -> None:
    """Make the private data folder and the secret key, and point Django at the settings."""
    os.umask(0o077)
    key_file = home.folder() / "secret-key"
    if not key_file.exists():
        with file_locks.starting():
            if not key_file.exists():
                home.write(key_file, secrets.token_urlsafe(50))
    # Not setdefault: the variable may be left over from work on another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "selfimprove.settings"


def load() -> None:
    """Configure and load Django."""
    configure()
    gc.disable()  # what is imported stays, so looking through it for garbage is wasted
    django.setup()
    gc.freeze()
    gc.enable()


def prepare() -> None:
    """Load Django and bring the database up to date. The first run also fills it."""
    load()
    from django.utils import timezone

    from learnings import totals
    from learnings.groups.key_upgrades import upgrade_keys
    from learnings.models import Learning
    from learnings.search import index
    from reviews.nightly import withdrawals
    from selfimprove.server import first_run, schema, secret_key

    with locks.alone():
        schema_state = schema.inspect(connection)
        if schema_state.pending or schema_state.unknown:  # which `migrate` refuses
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        secret_key.share()
        first_run.ensure_admin()
        upgrade_keys()
        totals.catch_up()
        withdrawals.withdraw(Learning.objects.filter(churn=True), timezone.now())
        index.refresh_all(index.outdated(Learning.objects.all()))


def manage(arguments: list[str]) -> None:
    """Run a Django management command, holding off any restore."""
    configure()
    with file_locks.in_use():
        execute_from_command_line(arguments)
