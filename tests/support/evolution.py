"""A small git repo with a bug, scripted agents for it, and cycles as the API takes them."""

import io
import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from selfimprove.client.api import Server
from tests.support.settings_files import write

REPO = "example.com/acme/sums"
BROKEN, MENDED = "add() { echo $(($1 - $2)); }\n", "add() { echo $(($1 + $2)); }\n"
TEST = """\
. ./sums.sh
[ "$(add 2 3)" = 5 ] || { echo "AssertionError: add 2 3 gave $(add 2 3)"; exit 1; }
echo "1 passed"
"""
CHECK = "sh test.sh"
DIFF = (
    "diff --git a/sums.sh b/sums.sh\nindex 1111111..2222222 100644\n--- a/sums.sh\n+++ b/sums.sh\n"
    f"@@ -1 +1 @@\n-{BROKEN}+{MENDED}"
)
SKILL = "---\nname: adding\ndescription: Use when adding numbers.\n---\n\nUse the plus sign.\n"


def writing(files):
    """An agent command that writes these files."""
    return " && ".join(
        f"mkdir -p \"$(dirname '{path}')\" && printf %s '{text}' > '{path}'"
        for path, text in files.items()
    )


REPAIRING = writing(
    {
        "sums.sh": MENDED,
        ".evolver/SUMMARY.md": "Add with a plus sign",
        ".evolver/LESSON.md": "Run test.sh after touching sums.sh.",
    }
)
IMPROVING = writing({"NOTES.txt": "It adds.\n"})


class Repo:
    def __init__(self, folder, env, code=BROKEN):
        if not shutil.which("git", path=env["PATH"]):
            pytest.skip("no git")
        self.folder, self.env = folder, env
        write(folder / "test.sh", TEST)
        write(folder / "README.txt", "Sums\n")
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", f"https://{REPO}.git")  # never contacted
        self.commit({"sums.sh": code})

    def git(self, *arguments):
        person = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
        command = ["git", *person, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().rstrip("\n")

    def commit(self, files):
        for path, text in files.items():
            write(self.folder / path, text)
        self.git("add", "--all")
        self.git("commit", "--message", "Work")

    def read(self, path):
        return (self.folder / path).read_text()

    def leave_work_uncommitted(self):
        write(self.folder / "staged.txt", "Staged\n")
        self.git("add", "staged.txt")
        write(self.folder / "README.txt", "Half a thought\n")
        write(self.folder / "untracked.txt", "Untracked\n")

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()

    def state(self):
        """Every file's bytes, git's own included."""
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


class InProcess(Server):
    """The client's way to the API, through Django's test client."""

    def __init__(self, api):
        super().__init__("http://testserver", api.token)
        self.api = api

    @contextmanager
    def _send(self, method, path, body, read_timeout):
        response = self.api.call(method, path.removeprefix("/api/v1"), body and json.loads(body))
        answer = io.BytesIO(response.content)
        answer.status = response.status_code
        yield answer


def begin(api, status=200, **fields):
    start = {"repo": REPO, "base": "a" * 40, "intent": "optimize"} | fields
    return api.expect(status, "POST", "/cycles", start)


def finish(api, cycle, status=200, **fields):
    result = {"outcome": "proposed", "summary": "Add up", "patch": DIFF, "verified": True} | fields
    return api.expect(status, "POST", f"/cycles/{cycle['id']}/finish", result)
