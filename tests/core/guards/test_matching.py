import pytest

from selfimprove.core.guards import calls, matching, paths
from selfimprove.core.guards.validation import validate
from selfimprove.core.guards.world import Changes, Facts


def stops(call, world=None, **fields):
    call = calls.shell(call, "/repo") if isinstance(call, str) else call
    return matching.matches(validate(fields), call, world or Facts())


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && CI=1 npm install left-pad 2>&1 | tail -3",
        "sudo -u deploy env A=1 /usr/bin/npm install",
        "bash -lc 'cd web; npm install'",
        "sh <<EOF\nnpm install\nEOF",
        "ls | xargs -n 1 npm install",
        "npm --prefix web i",
        'echo "$(npm install)"',
        "if true; then (npm 'install'); fi",
        "cat <<EOF > a && npm install\ntext\nEOF",
        "npm >log install",
        "tool=npm; $tool install",
        "npx cross-env CI=1 npm.cmd install",
        "conda run -n web corepack npm@10 install",
        "bash -c -- 'npm install'",
        r"find . -name package.json -execdir npm install \;",
        "ls *(.) && npm install",
        "true && " * 2000 + "npm install",
    ],
    ids=lambda line: line[:40],
)
def test_a_command_is_found_wherever_the_line_runs_it(line):
    assert stops(line, command="npm install")


@pytest.mark.parametrize(
    "line",
    [
        "echo npm install",
        "echo 'a; npm install'",
        "git commit -m \"$(cat <<'EOF'\nDon't\nnpm install\nEOF\n)\"",
        "cat > notes <<'EOF'\n$(npm install)\nnpm install\nEOF",
        "ls # npm install",
        "pnpm install",
        "npm view install",
        "npm run install",
        "command -v npm install",
        "grep -r 'npm install' .",
    ],
)
def test_a_mention_is_no_command(line):
    assert not stops(line, command="npm install")


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("git push --force", "git -C web push origin x -uf", True),
        ("git push --force", "git push origin +x", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git stash push", False),
        ("git commit --no-verify", "git commit -anm x", True),
        ("git commit -n", "git commit -mnothing", False),
        ("git commit --no-verify", "git commit -m --no-verify", False),
        ("rm -rf", "rm -f --recursive x", True),
        ("rm -rf", "rm -r x", False),
        ("rm build", "rm -r a ./build/", True),
        ("find -delete", "find . -depth -empty -ls", False),
        ("git add reports/*", "git add a ./reports/x.csv", True),
        ("kubectl delete --context prod", "kubectl --context=prod delete x", True),
        ("kubectl delete --context=prod", "kubectl --context prod delete x", True),
        ("kubectl delete --context=prod", "kubectl --context dev delete prod", False),
        ("pytest", "uv run --with x pytest -q", True),
        ("prisma db push", "npx -y prisma db push", True),
        ("prisma db push", "pnpm --filter db exec prisma db push", True),
        ("pytest", "uv run --project api pytest", True),
        ("pip install", "python3 -u -m pip install x", True),
        ("./deploy.sh", "bash -x deploy.sh", True),
        ("./deploy.sh", "bash -n deploy.sh", False),
        ("git add reports/*", "git add /repo/reports/x.csv", True),
        ("git add reports/*", "cd reports && git add x.csv", True),
        ("git add reports/*", "git add reports", True),
        ("git add reports/*", "git add /repo/src/reports/x.csv", False),
        ("npx prisma", "npx -y prisma db push", True),
        ("pip install", "python3 -m pip install x", True),
        ("python", "python3 x.py", False),
        ("sudo", "sudo ls", True),
        ("pnpm test", "pnpm --filter web run test", True),
        ("pnpm run build", "pnpm build", True),
        ("./deploy.sh", "./deploy.sh now", True),
        ("npm install\nyarn add", "yarn add x", True),
    ],
)
def test_a_pattern_knows_other_spellings(pattern, line, expected):
    assert stops(line, command=pattern) is expected


@pytest.mark.parametrize(
    ("branch", "line", "expected"),
    [
        ("feature", "git push origin main", True),
        ("feature", "git push origin HEAD:refs/heads/main", True),
        ("feature", "git checkout main && git merge feature && git push", True),
        ("feature", "git push --all", True),
        ("main", "git push", True),
        ("main", "git push -u origin HEAD", True),
        ("main", 'git push origin "$(git branch --show-current)"', True),
        ("main", "git checkout README.md && git push", True),
        ("main", "git push origin feature", False),
        ("main", "git push origin main:feature", False),
        ("main", "git push --tags", False),
        ("main", "git switch -c x && git push -u origin HEAD", False),
        ("feature", "git push", False),
    ],
)
def test_a_push_is_read_by_its_destination(branch, line, expected):
    assert stops(line, Facts(checked_out=branch), command="git push main") is expected


def test_a_branch_is_the_one_checked_out_where_and_when_the_command_runs():
    on_main, rule = Facts(checked_out="main"), {"command": "git commit", "branch": "main"}
    assert stops("git commit -m x", on_main, **rule)
    assert stops("(cd /other); git commit -m x", on_main, **rule)
    assert not stops("git checkout -b x && git commit -m x", on_main, **rule)
    assert not stops("git -C /other commit -m x", on_main, **rule)
    assert not stops("git commit -m x", Facts(checked_out="x"), **rule)


PATCH = "*** Begin Patch\n*** Update File: src/generated/a.ts\n@@\n-x\n+debugger\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": "/repo/src/generated/a.ts", "content": "debugger"}),
        ("MultiEdit", {"file_path": "src/generated/a.ts", "edits": [{"new_string": "debugger"}]}),
        ("edit", {"path": "x/../src/generated/a.ts", "edits": [{"newText": "debugger;"}]}),
        ("apply_patch", {"command": PATCH}),
        ("apply_patch", PATCH),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("exec_command", '{"cmd": "echo debugger >> a.ts", "workdir": "src/generated"}'),
        ("Bash", {"command": "cd src && cat > generated/a.ts <<EOF\ndebugger\nEOF"}),
        ("Bash", {"command": "echo debugger | tee -a src/generated/a.ts"}),
        ("exec", {"command": "sed -i '' 's/x/debugger/' src/generated/a.ts"}),
    ],
)
def test_an_edit_is_the_same_in_every_runtime(tool, arguments):
    call = calls.read(tool, arguments, "/repo")
    assert stops(call, edits="src/generated/**")
    assert stops(call, edits="*.ts", writes="debugger")
    assert not stops(call, edits="/generated/**")
    assert not stops(call, edits="*.ts\n!a.ts")
    assert not stops(call, writes="debug")


def test_a_generator_and_a_reader_edit_nothing():
    for line in ("protoc x > src/generated/a.ts", "sed -n 1p src/generated/a.ts"):
        assert not stops(line, edits="src/generated/**")


def test_words_that_were_there_already_are_not_written():
    edit = {"file_path": "a.ts", "old_string": "a; debugger", "new_string": "b; debugger"}
    assert not stops(calls.read("Edit", edit, "/repo"), writes="debugger")


@pytest.mark.parametrize("tool", ["mcp__db__run_sql", "db__run_sql", "db.run_sql"])
def test_an_mcp_tool_matches_by_name_and_arguments(tool):
    call = calls.read(tool, {"query": "DROP TABLE x", "to": {"env": "prod"}}, "/repo")
    assert stops(call, tool="db/run_sql", arguments="query=drop *\nto.env=prod")
    assert stops(call, tool="mcp__db__*")
    assert stops(call, tool="run_sql", without="dry_run")
    assert not stops(call, tool="other/run_sql")
    assert not stops(call, tool="run_sql", arguments="query=drop *\nto.env=dev")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m x -m 'co-authored-by: y'", True),
        ('git commit -m "$(cat <<\'EOF\'\nIt\'s "x"\n\nCo-Authored-By: y\nEOF\n)"', True),
        ("git commit -F - <<EOF\nCo-Authored-By: y\nEOF", True),
        ("cat > m <<EOF\nCo-Authored-By: y\nEOF\ngh pr create --body-file m", True),
        ("gh pr create --title x --body='Co-Authored-By: y'", True),
        ("git log --grep Co-Authored-By && git commit -m x", False),
    ],
)
def test_words_in_a_message(line, expected):
    assert stops(line, message="Co-Authored-By") is expected


@pytest.mark.parametrize(
    ("line", "changes", "expected"),
    [
        ("git commit -m x", Changes(staged=["/repo/a/.env"]), True),
        ("git commit -m .env", Changes(modified=["/repo/.env"]), False),
        ("git commit -am x", Changes(modified=["/repo/.env"]), True),
        ("git add -A && git commit -m x", Changes(untracked=["/repo/.env"]), True),
        ("git add src && git commit -m x", Changes(untracked=["/repo/.env"]), False),
        ("git add -f .env && git commit -m x", Changes(), True),
        ("git restore --staged .env && git commit -m x", Changes(staged=["/repo/.env"]), False),
        ("git status", Changes(staged=["/repo/.env"]), False),
    ],
)
def test_files_in_a_commit(line, changes, expected):
    assert stops(line, Facts(uncommitted=changes), staged=".env") is expected


def test_a_commit_needs_its_companion():
    world = Facts(uncommitted=Changes(staged=["/repo/src/a.py"], modified=["/repo/NEWS"]))
    assert stops("git commit -m x", world, staged="src/", companion="NEWS")
    assert not stops("git commit -am x", world, staged="src/", companion="NEWS")


def test_a_command_must_have_passed_since_the_last_edit():
    world, rule = Facts(), {"command": "git push", "unless_ran": "pnpm test"}
    assert stops("git push", world, **rule)
    assert stops("pnpm test; git push", world, **rule)
    assert stops("pnpm test || git push 2>&1", world, **rule)
    assert stops("pnpm test 2>&1 | tail && git push", world, **rule)
    assert not stops("set -o pipefail; pnpm test | tail && git push", world, **rule)
    assert not stops("pnpm test && git push", world, **rule)
    assert not stops("set -eu\npnpm test\ngit push", world, **rule)
    world.succeeded(calls.shell("cd web && pnpm test", "/repo"))
    world.succeeded(calls.edit("/tmp/notes.md", "/repo"))
    assert not stops("git push", world, **rule)
    world.succeeded(calls.edit("a.ts", "/repo"))
    assert stops("git push", world, **rule)


def test_a_companion_is_owed_at_the_end_of_a_turn():
    guard, world = validate({"edits": "schema.sql", "companion": "migrations/"}), Facts()
    assert not matching.is_owed(guard, world)
    call = calls.edit("schema.sql", "/repo")
    assert not matching.matches(guard, call, world)
    world.succeeded(call)
    assert matching.is_owed(guard, world)
    world.uncommitted = Changes(untracked=["/repo/migrations/2.sql"])
    assert not matching.is_owed(guard, world)


def test_a_missing_program_matches_only_where_it_would_be_missed():
    rule = {"command": "python", "unless_installed": "python"}
    assert stops("cd x && timeout 5 python a.py", **rule)
    assert not stops("python a.py", Facts(installed={"python"}), **rule)
    for line in ("uv run python", ".venv/bin/python", ". v/activate; python", "PATH=x python"):
        assert not stops(line, **rule), line


@pytest.mark.parametrize("path", ["/repo/app/[id]/a.ts", "/etc/a.ts"])
def test_a_missing_path_matches_until_it_exists(path):
    rule = dict.fromkeys(("reads", "unless_exists"), paths.literal(path, "/repo"))
    assert stops(calls.read("Read", {"file_path": path}, "/repo"), **rule)
    assert stops(f"grep -A 3 x '{path}'", **rule)
    assert not stops(f"make && cat '{path}'", **rule)
    assert not stops(f"grep '{path}' notes", **rule)
    assert not stops(f"cat '{path}'", Facts(existing={path}), **rule)


def test_a_file_may_be_read_in_part():
    rule = {"reads": "big.json", "tool": "Read", "without": "limit\noffset"}
    assert stops(calls.read("Read", {"file_path": "big.json"}, "/repo"), **rule)
    assert not stops(calls.read("Read", {"file_path": "big.json", "limit": 9}, "/repo"), **rule)
    assert not stops("head big.json", **rule)


def test_a_folder_is_where_the_command_runs():
    assert stops("cargo build", command="cargo", folder=".")
    assert not stops("cd rust && cargo build", command="cargo", folder=".")
    assert not stops('cd "$X" && cargo build', command="cargo", folder=".")


def test_a_quoting_fault_is_text_outside_quotes():
    assert stops("git add app/(auth)/a.ts", unquoted="/(")
    assert stops("grep -r x --include=*.ts", unquoted="--include=*")
    assert stops("echo ===", unquoted="^==")
    assert not stops("git add 'app/(auth)/a.ts'", unquoted="/(")
    assert not stops("grep -r x --include='*.ts'", unquoted="--include=*")


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        ("git checkout Makefile", True),
        ("git checkout --theirs LICENSE", True),
        ("git checkout release/1.x", False),
        ("git switch --create=fix", False),
        ("git branch -m fix", False),
        ("gh pr checkout 12", False),
    ],
)
def test_restoring_a_file_stays_on_the_branch_and_any_switch_leaves_it(first, expected):
    world = Facts(checked_out="main", existing={"/repo/Makefile"})
    assert stops(f"{first} && git commit", world, command="git commit", branch="main") == expected


@pytest.mark.parametrize(
    ("otherwise", "expected"), [("exit 1", False), ("{ echo no; exit 1; }", False), ("true", True)]
)
def test_a_script_that_exits_on_failed_tests_has_run_them(otherwise, expected):
    line = f"pnpm test || {otherwise}\ngit push"
    assert stops(line, command="git push", unless_ran="pnpm test") == expected


@pytest.mark.parametrize(
    "line", ["echo $?", "echo exit=$? ${a[0]} $(date) $((1+2))", "diff <(ls) <(ls a)"]
)
def test_an_expansion_is_not_an_unquoted_character(line):
    assert not stops(line, unquoted="?\n[\n(")
    assert stops(f"{line} $host/a?b", unquoted="?")


def test_brackets_in_a_path_also_stand_for_themselves():
    assert stops(calls.edit("app/[id]/page.tsx", "/repo"), edits="app/[id]/page.tsx")
    assert stops(calls.edit("a.c", "/repo"), edits="*.[ch]")


def test_a_group_that_is_redirected_edits_the_file():
    assert stops("{ echo a; echo b; } >> CHANGELOG.md", edits="CHANGELOG.md")
