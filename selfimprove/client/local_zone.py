"""This machine's time zone, in which its person types and reads times."""

import tzlocal


def name() -> str | None:
    """Return this machine's time zone, such as Europe/Berlin, or None if it names none."""
    try:
        return tzlocal.get_localzone_name()
    except (LookupError, OSError, ValueError):
        return None


def field() -> dict[str, str]:
    """Give the `zone` of a request. Without one, the server goes by the project's."""
    return {"zone": zone} if (zone := name()) else {}
