"""Approved patches in a real repo."""

import os
from unittest import mock

import pytest

from selfimprove.client import sync as syncing
from tests.support.evolution import BROKEN, DIFF, MENDED, InProcess, Repo, begin, finish
from tests.support.settings_files import write


@pytest.fixture
def repo(machine):
    with mock.patch.dict(os.environ, machine.env, clear=True):
        yield Repo(machine.home / "sums", machine.env)


def approve(team, diff=DIFF):
    [draft] = finish(team.agent, begin(team.agent), patch=diff)["drafts"]
    team.api.post(f"/drafts/{draft}/approve", revision=1)


def sync(team, folder, **options):
    options = {"all_repos": False, "dry_run": False, "consent": lambda *_: True} | options
    return syncing.sync(InProcess(team.agent), folder, **options)


def actions(*arguments, **options):
    return [result.action for result in sync(*arguments, **options).patches]


def test_a_patch_is_applied_once_and_not_again_after_a_revert(team, repo):
    approve(team)
    before = repo.state()
    assert actions(team, repo.folder, dry_run=True) == ["applied"]
    assert actions(team, repo.folder, consent=lambda *_: False) == ["skipped"]
    assert repo.state() == before

    (below := repo.folder / "below").mkdir()
    assert (actions(team, below), repo.read("sums.sh")) == (["applied"], MENDED)
    repo.git("revert", "--no-edit", "HEAD")
    assert (actions(team, repo.folder), repo.read("sums.sh")) == (["unchanged"], BROKEN)


def test_a_patch_that_came_in_another_way_is_not_offered(team, repo):
    approve(team)
    repo.commit({"sums.sh": MENDED})
    assert actions(team, repo.folder) == ["unchanged"]


@pytest.mark.parametrize("obstacle", ["committed", "unstaged", "staged", "detached"])
def test_a_conflict_is_reported_and_changes_nothing(team, repo, obstacle):
    approve(team)
    repo.git("config", "merge.autoStash", "true")
    write(repo.folder / "sums.sh", mine := BROKEN if obstacle == "detached" else "# Mine\n")
    commands = {"committed": "commit -am Mine", "staged": "add .", "detached": "switch --detach"}
    repo.git(*commands.get(obstacle, "status").split())
    before = repo.git("status", "--porcelain=2", "--branch", "--show-stash")

    assert actions(team, repo.folder) == ["conflict"]
    assert repo.git("status", "--porcelain=2", "--branch", "--show-stash") == before
    assert repo.read("sums.sh") == mine


def test_an_ignored_file_is_not_overwritten(team, repo):
    write(repo.folder / "new.txt", "Theirs\n")
    repo.git("add", "--intent-to-add", "new.txt")
    approve(team, repo.git("diff") + "\n")
    repo.git("reset")
    write(repo.folder / ".git/info/exclude", "new.txt\n")
    write(repo.folder / "new.txt", "Mine\n")
    assert (actions(team, repo.folder), repo.read("new.txt")) == (["conflict"], "Mine\n")


def test_crlf_and_names_with_spaces_and_accents_arrive_byte_for_byte(team, repo):
    name, text = "año uno.txt", b"one\r\ntwo \r\n\r\nno end"
    (repo.folder / name).write_bytes(text)
    repo.git("add", name)
    approve(team, repo.git("-c", "core.quotePath=false", "diff", "--cached") + "\n")
    repo.git("rm", "--force", name)
    repo.git("config", "apply.whitespace", "fix")
    assert (actions(team, repo.folder), (repo.folder / name).read_bytes()) == (["applied"], text)


def test_a_patch_goes_to_no_other_repo_whatever_the_options(team, repo):
    approve(team)
    repo.git("remote", "set-url", "origin", "https://example.com/acme/other")
    assert actions(team, repo.folder, all_repos=True) == actions(team, repo.folder.parent) == []
