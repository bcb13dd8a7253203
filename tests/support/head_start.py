"""A migrated database and a compiled scanner, made once in a run and copied by each test server.

Making them takes most of a first start, which only the tests of that need to wait for.
"""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

PREPARE = """
from django.core.management import call_command
from selfimprove.server import startup
startup.load()
from selfimprove.inputs import redaction
redaction.warm_up()
call_command("migrate", verbosity=0, skip_checks=True)
"""


def folder(new_database):
    """The data folder, where `database-url` may name a template. None outside pytest."""
    if not (shared := os.environ.get("SELFIMPROVE_TEST_SHARED")):
        return None
    data = Path(shared, "head-start")
    with Path(shared, "head-start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (data / "database-url").exists():
            url = new_database()
            env = {"HOME": shared, "SELFIMPROVE_HOME": str(data), "DATABASE_URL": url}
            subprocess.run([sys.executable, "-c", PREPARE], env=env, cwd=shared, check=True)
            (data / "database-url").write_text(url)
    return data
