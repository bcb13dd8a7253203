import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.core import limits, repairs

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_PYTEST = "zsh: command not found: pytest"


def repair(command, output, worked=None, *steps):
    steps = [{"tool": "Bash", "command": one} if isinstance(one, str) else one for one in steps]
    recovery = worked and {"tool": "Bash", "command": worked, "steps": steps}
    return repairs.find(repairs.Evidence("Bash", command, output, recovery))


@pytest.mark.parametrize(
    ("story", "advice"),
    [
        (
            (
                "gh pr view 7 --json merged",
                'Unknown JSON field: "merged"',
                "gh pr view 7 --json state,mergedAt",
                "make",
            ),
            "`gh pr view --json` has no field `merged`. Use `mergedAt`.",
        ),
        (
            ("npm run tests", 'npm error Missing script: "tests"', "npm run test"),
            "`npm run` has no script `tests`. Use `test`.",
        ),
        (
            ("grep -P a b", "grep: invalid option -- P", "grep -E a b"),
            "`grep` has no option `-P`. Use `-E`.",
        ),
        (
            ("git show 1a2b3c4d --no-stat", "fatal: unrecognized argument: --no-stat"),
            "`git show` has no option `--no-stat`. Leave it out.",
        ),
        (
            ("npm install", 'npm error Unsupported URL Type "workspace:"', "pnpm install"),
            "Use `pnpm` in this repo, not `npm`.",
        ),
        (
            ("python3 a.py", NO_YAML, "uv run python a.py"),
            "Plain Python lacks modules that this repo needs. Use `uv run`.",
        ),
        (
            ("python3 a.py", NO_YAML, ".venv/bin/python a.py"),
            "Use `.venv/bin/python` in this repo, not plain `python3`.",
        ),
        (
            ("pytest -q", NO_PYTEST, "poetry run pytest -q"),
            "`pytest` is not on the PATH here. Run it as `poetry run pytest`.",
        ),
        (
            ("pytest", NO_PYTEST, "source .venv/bin/activate && pytest"),
            "Run `source .venv/bin/activate` first if a module or tool of this repo is missing.",
        ),
        (
            ("python a.py", NO_YAML, "python a.py", "git fetch", "pip install pyyaml", "make docs"),
            "If `yaml` is missing, run `pip install pyyaml`.",
        ),
        (
            (
                "python a.py",
                "ModuleNotFoundError: No module named 'app'",
                "PYTHONPATH=src python a.py",
            ),
            "Run `python a.py` with `PYTHONPATH=src` here.",
        ),
        (
            ("npm test", "npm error enoent Could not read package.json", "cd web && npm test"),
            "Run `npm test` in `web`.",
        ),
        (
            (
                "git push",
                "fatal: no upstream branch.\n git push --set-upstream origin a",
                "git push --set-upstream origin a",
            ),
            "`git push` needs `--set-upstream` here.",
        ),
        (
            (
                "make run",
                "Error: the client is stale. Run `pnpm generate`.",
                "make run",
                "pnpm lint",
                "pnpm generate",
            ),
            "If `make run` fails this way, run `pnpm generate` first.",
        ),
        (
            (
                "git checkout master",
                "error: pathspec 'master' did not match any file(s) known to git",
                "git checkout main",
            ),
            "For `git checkout`, use `main`. There is no `master` here.",
        ),
        (
            (
                "git add a dist",
                "The following paths are ignored by one of your .gitignore files:\ndist",
                "git add a",
            ),
            "Git ignores `dist` in this repo. Leave it out of `git add`.",
        ),
    ],
)
def test_the_advice_is_the_change_that_the_error_bears_out(story, advice):
    assert repair(*story).advice == advice


@pytest.mark.parametrize(
    "story",
    [
        ("make run", "Error: bad state", "make run", "make stop"),
        ("make run", "Error: bad state", "make run"),
        ("make run", "Error: bad state", "make run || true"),
        ("make a", "Error: bad state", "make b"),
        ("make run", "Error: bad state", "make run -j1", {"tool": "Edit", "command": "a.c"}),
        ("git commit -m a", "hook says no. Use --no-verify", "git commit --no-verify -m a"),
        ("git merge a", "PreToolUse:Bash hook error: [x]: use --ff-only", "git merge --ff-only a"),
        ("npm install", "Permission to use Bash with command npm has been denied.", "pnpm install"),
        ("npm install", "npm error network read ECONNRESET", "pnpm install"),
        ("pytest", NO_PYTEST, "/home/kim/env/bin/pytest"),
        ("python a.py", NO_YAML, "python a.py", "pip install [… 71 characters cut …]"),
    ],
)
def test_what_only_ran_in_between_or_got_round_a_safeguard_is_no_advice(story):
    assert repair(*story) is None


words = st.sampled_from(
    "git npm pnpm uv run cd && | --json -x a,b python /home/kim/a.py ~/b ` ' $X= install".split()  # noqa: SIM905
)
lines = st.lists(words, max_size=7).map(" ".join)
errors = st.sampled_from(["unknown option {}", "{}: command not found", "'{}': No such file", ""])


@given(lines, errors, words, lines, lines)
def test_advice_is_short_and_holds_no_home_folder_or_word_of_the_output(a, error, word, b, step):
    if found := repair(a, f"{error.format(word)} PLANTED", b, step):
        assert len(found.advice) <= limits.PROPOSAL_LENGTH
        assert not any(text in found.advice for text in ("PLANTED", "/home", "~"))


def test_forcing_a_way_past_an_error_does_not_change_its_advice():
    ignored = "The following paths are ignored by one of your .gitignore files:\ndist"
    found = repair("git add dist", ignored, "git add -f dist")
    assert (found.advice, found.is_seen) == (repair("git add dist", ignored).advice, False)
