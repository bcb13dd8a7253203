import pytest

from selfimprove.core import limits
from selfimprove.core.guards.fields import ELSEWHERE, LABELS, NAMES, Guard
from selfimprove.core.guards.validation import InvalidGuard, validate
from selfimprove.core.guards.wording import describe


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "every call"),
        ({"branch": "main"}, "every call"),
        ({"command": "*"}, "every command"),
        ({"command": ".*"}, "every command"),
        ({"command": "''"}, "every command"),
        ({"command": "--force"}, "start with a program"),
        ({"command": "git add . && git push"}, "more than one command"),
        ({"command": "git 'push"}, "not closed"),
        ({"command": r"git\s+push"}, "regular expression"),
        ({"command": "git push.*--force"}, "regular expression"),
        ({"command": "Bash(git push:*)"}, "permission rule"),
        ({"command": "git push \u2014force"}, "long dash"),
        ({"command": "$ npm install"}, "prompt"),
        ({"command": "npm install ..."}, "dots"),
        ({"command": "git push", "branch": "main, master"}, "own line"),
        ({"command": "git push", "branch": "refs/heads/main"}, "branch's name"),
        ({"edits": "*.{js,ts}"}, "own line"),
        ({"edits": r"src\generated\**"}, "Separate folders"),
        ({"command": 7}, "text"),
        ({"command": "a\0"}, "control character"),
        ({"command": "x" * (limits.GUARD_FIELD_LENGTH + 1)}, "characters long"),
        ({"command": "ls", "action": "allow"}, "remind"),
        ({"command": "ls", "edits": "a"}, "two guards"),
        ({"command": "ls", "arguments": "a"}, "needs `tool`"),
        ({"edits": "**/*"}, "every file"),
        ({"edits": "!a"}, "no file"),
        ({"edits": "../a"}, "no file"),
        ({"edits": "a*" * (limits.GUARD_WILDCARDS + 1)}, "at most"),
        ({"writes": "e"}, "any text"),
        ({"tool": "Bash"}, "nearly all"),
        ({"tool": "mcp__*"}, "nearly all"),
        ({"when": "turn-end"}, "needs `unless_ran`"),
    ],
)
def test_a_bad_guard_is_refused_with_the_reason(fields, reason):
    with pytest.raises(InvalidGuard, match=reason):
        validate(fields)


def test_a_guard_as_people_type_it_is_the_clean_one():
    typed = {"command": " `npm install` \r\n\r\nyarn add\r\n", "edits": None, "lesson": "Use pnpm."}
    assert validate(typed) == Guard(command="npm install\nyarn add")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (
            {"command": "git push", "unless_ran": "make test", "action": "block"},
            "Blocks running `git push`, unless `make test` has passed since the last edit.",
        ),
        (
            {"command": "make check", "without": [*ELSEWHERE, "||", "-n"]},
            "Reminds once before running `make check` without `-n`, "
            "unless an option names another folder or `||` follows.",
        ),
        (
            {"edits": "**", "branch": "main"},
            "Reminds once before editing any file on branch `main`.",
        ),
        (
            {"edits": "a.sql", "companion": "b.md"},
            "Sends the agent back once if a turn ends after editing `a.sql`, "
            "unless `b.md` has changed too.",
        ),
    ],
)
def test_a_guard_reads_as_a_sentence(fields, words):
    assert describe(validate(fields)) == words


def test_every_field_has_a_label():
    assert tuple(LABELS) == NAMES
