"""Write six made-up Claude Code sessions, in which an agent repeats three mistakes.

Run `python -m tests.tools.tutorial.history FOLDER REPO` to follow the tutorial with them. They are
written into FOLDER, and took place in the checkout REPO.
"""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.transcripts import ClaudeSession


def _check_pull_request(session):
    fields = "Available fields:\n  mergeable\n  mergedAt\n  number\n  state"
    session.bash("gh pr view --json merged", f'Unknown JSON field: "merged"\n{fields}', 1)
    session.bash("gh pr view --json mergedAt", '{"mergedAt": null}')


def _seed(session):
    session.bash("python scripts/seed.py", "bash: python: command not found", 127)
    session.bash("python3 scripts/seed.py", "Seeded 40 products.")


def _check_types(session):
    session.bash("pnpm run check", " ERR_PNPM_NO_SCRIPT  Missing script: check", 1)
    session.bash("pnpm run typecheck", "Found 0 errors.")


TASKS = [
    ("Add a discount field to the cart", [_seed, _check_types]),
    ("Has the cart change been merged?", [_check_pull_request]),
    ("Show the stock on the product page", [_seed, _check_pull_request]),
    ("Round prices to whole cents", [_check_types, _check_pull_request]),
    ("Add a search box", [_seed]),
    ("Prepare the release notes", [_check_pull_request]),
]


def write(folder, repo):
    now = datetime.now(UTC)
    for number, (prompt, mistakes) in enumerate(TASKS):
        start = now - timedelta(days=len(TASKS) - number)
        session = ClaudeSession(f"example-{number + 1}", repo, start).say(prompt)
        session.bash("git status --short").bash("git log --oneline -3", "4f2a9c1 Add the cart")
        for make in mistakes:
            make(session)
        session.bash("pnpm test", "24 passed").reply("Done.")
        session.write(Path(folder) / f"{session.session}.jsonl")


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]).resolve())
