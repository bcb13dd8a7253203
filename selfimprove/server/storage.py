"""Which database this is, and how much room it takes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import connection

from selfimprove.server.backups import making


@dataclass(frozen=True)
class Storage:
    database: str
    database_bytes: int
    copies_bytes: int  # those kept from before upgrades and restores, on this machine
    free_bytes: int | None  # unknown for PostgreSQL, whose disk may be elsewhere


def measure() -> Storage:
    """Measure the database, its backups and the free disk space."""
    release = ".".join(map(str, connection.get_database_version()))
    name = f"{connection.display_name} {release}"
    copies = sum(path.stat().st_size for path in settings.DATA_DIR.glob(f"{making.FOLDER}/*.db"))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_database_size(current_database())")
            return Storage(name, cursor.fetchone()[0], copies, None)
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        folder = Path(connection.settings_dict["NAME"]).parent
        return Storage(name, cursor.fetchone()[0], copies, shutil.disk_usage(folder).free)
