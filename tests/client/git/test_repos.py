import os
import shutil
import subprocess

import pytest

from selfimprove.client.git.repos import identify, remember_worktrees, root
from tests.support import fake_secrets as fake


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("no git")
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def create(folder):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    return folder


@pytest.fixture
def repo(tmp_path):
    return create(tmp_path / "one" / "api")


def test_a_repo_is_known_by_its_origin_without_credentials(repo):
    git(repo, "remote", "add", "fork", "git@example.com:ann/api.git")
    git(repo, "remote", "add", "origin", f"https://ann:{fake.password()}@example.com/acme/api.git")

    assert identify(str(repo / "src")) == "example.com/acme/api"


def test_without_an_origin_the_first_remote_serves(repo):
    git(repo, "remote", "add", "fork", "git@example.com:ann/api.git")
    assert identify(str(repo)) == "example.com/ann/api"


def test_a_relative_remote_is_resolved(repo):
    git(repo, "remote", "add", "origin", "../upstream")
    assert identify(str(repo / "src")) == str(repo.parent / "upstream")


def test_folders_of_one_name_are_different_repos_and_a_worktree_is_not(repo, tmp_path):
    other, worktree = create(tmp_path / "two" / "api"), tmp_path / "topic"
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", str(worktree))

    assert (
        identify(str(repo / "src")) == identify(str(worktree)) == root(str(worktree)) == str(repo)
    )
    assert identify(str(other)) == str(other)


@pytest.mark.parametrize("cwd", ["", "/no/such/folder", "C:\\code\\api", "/nul\0"])
def test_a_folder_that_is_not_there_stands_for_itself(cwd):
    assert identify(cwd) == cwd


@pytest.mark.parametrize("place", [".worktrees/fix", "../api-fix"])
def test_a_removed_worktree_keeps_its_repo(repo, place, tmp_path, monkeypatch):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(tmp_path / "data"))
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "remote", "add", "origin", "git@example.com:Acme/API.git")
    git(repo, "worktree", "add", place)
    remember_worktrees(str(repo))
    git(repo, "worktree", "remove", place)
    gone = os.path.normpath(repo / place / "src")
    assert (identify(gone), root(gone)) == ("example.com/acme/api", str(repo))


def test_a_transcripts_remote_names_only_a_folder_that_is_gone(repo):
    assert identify(str(repo / "gone"), "https://example.com/a/b.git") == "example.com/a/b"
    assert identify(str(repo), "https://example.com/a/b.git") == str(repo)
