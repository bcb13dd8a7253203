import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import peers
from tests.support.installation import ROOT, Installation, Machine, Site
from tests.tools.fuzz.targets import SAMPLES

PARSERS = [target.__name__ for target in SAMPLES]
CHECKS = "not_a_server_error,response_schema_conformance,ignored_auth"


def fuzz_api(programs, folder, seconds):
    """Deleting the project, or its only person, would end the run early."""
    server = Installation(Path(folder, "server"))
    with server.serving(), server.console() as console:
        site = Site(Path(folder, "site"), server, console)
        site.api().post("/learnings", {"type": "error", "context": "c", "lesson": "l"})
        command = [programs / "schemathesis", "run", f"{site.url}/api/v1/openapi.json"]
        command += ["--header", f"Authorization: Bearer {site.token('admin')}", "--checks", CHECKS]
        command += ["--exclude-path-regex", "delete-project|erase-person", "--max-time", seconds]
        code = subprocess.run(command, cwd=site.home, env=site.env).returncode
    if "Traceback" in (log := server.log.read_text()):
        print(log)
        return 1
    return code


def fuzz_parser(name, programs, folder, seconds):
    machine = Machine(Path(folder, name))
    path = os.pathsep.join(map(str, [ROOT, *programs.parent.glob("lib/*/site-packages")]))
    command = [sys.executable, "-m", "tests.tools.fuzz.parser", name, seconds]
    return subprocess.run(
        command, cwd=machine.home, env=machine.env | {"PYTHONPATH": path}
    ).returncode


def main():
    options = argparse.ArgumentParser(prog="python -m tests.tools.fuzz")
    options.add_argument("names", nargs="*", default=["api", *PARSERS])
    options.add_argument("--seconds", default="60", help="for each; the API gets five times that")
    chosen = options.parse_args()
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen.names:
            print(f"== {name}", flush=True)
            if name == "api":
                programs = peers.install("schemathesis", folder, "schemathesis~=4.32")
                code = fuzz_api(programs, folder, str(5 * int(chosen.seconds)))
            else:
                programs = peers.install("atheris", folder, "atheris")
                code = fuzz_parser(name, programs, folder, chosen.seconds)
            failed += [name] if code else []
    sys.exit(f"Found something in: {', '.join(failed)}" if failed else 0)


main()
