"""What `serve` says once it is running."""

from django.conf import settings
from django.db import connection
from django.utils import timezone

from selfimprove.projects import links
from selfimprove.server import first_run


def of_the_dashboard() -> str:
    """Write the dashboard's greeting: its address, its data and how to sign in."""
    admin = first_run.first_admin()
    if admin.has_usable_password():
        way_in = f"Sign in as {admin}, or get a link with `selfimprove login-link`."
    else:
        link = links.absolute(links.sign_in_path(admin, timezone.now()))
        way_in = f"\nSign in with this link, which works once:\n  {link}\n"
    data = settings.DATA_DIR if connection.vendor == "sqlite" else connection.display_name
    return (
        f"selfimprove is running at {links.absolute('/')}\n"
        f"Its data is in {data}. Ctrl-C stops it.\n{way_in}"
    )


def of_a_second_dashboard(url: str) -> str:
    return (
        f"selfimprove is running at {url}/\n"
        "Another `selfimprove serve` has the same data, and this machine's agents stay with it. "
        "Ctrl-C stops this one."
    )


def of_a_worker() -> str:
    """Write the greeting of a worker that runs without a dashboard."""
    greeting = "selfimprove's worker is running. Ctrl-C stops it."
    if settings.PUBLIC_URL or settings.ADDRESS_FILE.exists():
        return greeting
    return f"{greeting}\nSet SELFIMPROVE_PUBLIC_URL, or notifications' links will lead nowhere."
