"""Django's secret key, which signs sessions and queued tasks.

A worker drops a task that was signed with another key, so all machines must agree on one. The
database holds it. Each machine has a copy in a file, as settings are read before any database is.
"""

from django.conf import settings

from selfimprove.core import home
from selfimprove.server.models import Installation


def share() -> None:
    """Use the secret key in the database, after storing this machine's if there is none."""
    own = settings.SECRET_KEY_FILE.read_text()
    shared = Installation.objects.get_or_create(pk=1, defaults={"secret_key": own})[0].secret_key
    if shared != own:
        home.write(settings.SECRET_KEY_FILE, shared)
