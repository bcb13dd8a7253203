import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from selfimprove.core import shell_syntax
from selfimprove.core.guards import calls, matching, prefilter, triggers, wording
from selfimprove.core.guards.fields import NAMES, Guard
from selfimprove.core.guards.validation import InvalidGuard, validate
from selfimprove.core.guards.world import Changes, Facts

seeded = settings(derandomize=True, deadline=None, max_examples=150)
WORLD = Facts(checked_out="main", uncommitted=Changes(staged=["/repo/.env"]))
GUARDS = [
    validate(fields)
    for fields in [
        *({"command": it} for it in (
            "git push main", "git push --force", "git commit -n", "npm install", "npm i x",
            "pnpm run build", "rm -rf", "rm src/*", "pip* install", "gh pr --json=a", "gh pr b",
            "./run.sh", "sudo",
        )),
        *({"edits": it} for it in ("src/", "*.py", "/src/**/a.py", r"\[id\]", "//etc/a.py")),
        {"reads": ".env"}, {"reads": "src/[ab].py"}, {"writes": "to*do"}, {"message": "to-do"},
        {"staged": ".env"}, {"unquoted": "^["}, {"tool": "db/run-*"},
    ]
]  # fmt: skip
PATHS = ["src/a.py", "./src/b/../a.py", ".env", "[id]", "/etc/a.py", "a.py", "src/"]
STARTS = [
    "git push", "git commit", "git commit -m", "npm i", "npm install", "pnpm build", "rm",
    "pip3 install", "gh pr", "./run.sh", "cat", "echo to-do >", "echo x | tee", "sed -i s/a/todo/",
]  # fmt: skip
WORDS = [*PATHS, "-f", "-rf", "-n", "+x", "main", "x", "--json", "a", "a,b", "To-do"]
spelled = st.builds(
    lambda word, spell: spell(word),
    st.sampled_from(WORDS),
    st.sampled_from([str, shlex.quote, '"{}"'.format, lambda word: f"{word[0]}''{word[1:]}"]),
)
commands = st.builds(
    lambda start, words: " ".join([start, *words]),
    st.sampled_from(STARTS),
    st.lists(spelled, max_size=3),
)
WRAPPINGS = ["{}", "cd src && {}", "A=1 sudo {}", "true; ({})", "x=$({})", "if a; then {}; fi"]
shell_lines = st.builds(str.format, st.sampled_from(WRAPPINGS), commands)
tool_calls = st.one_of(
    st.tuples(st.just("Bash"), st.fixed_dictionaries({"command": shell_lines})),
    st.tuples(
        st.sampled_from(["Write", "Read", "edit", "mcp__db__run_sql"]),
        st.fixed_dictionaries({"path": st.sampled_from(PATHS), "content": spelled}),
    ),
)
noise = st.text(" \n\\'\"`$(){}[]<>|&;#=*!-~/.acd\0é", max_size=30)


def stopping(line):
    call = calls.shell(line, "/repo")
    return [guard for guard in GUARDS if matching.matches(guard, call, WORLD)]


@settings(seeded, max_examples=400)
@given(tool_calls, st.sampled_from(["/repo", "/repo/src"]))
def test_the_prefilter_never_clears_a_match(call, cwd):
    for guard in GUARDS:
        if matching.matches(guard, calls.read(*call, cwd), WORLD):
            assert prefilter.fires(triggers.before_call(guard), *call, cwd), guard


@seeded
@given(shell_lines)
def test_a_line_that_is_only_quoted_is_never_stopped(line):
    assert stopping(f"echo {shlex.quote(line)}") == []
    assert stopping(f"cat <<'END'\n{line}\nEND") == []


@seeded
@given(shell_lines)
def test_a_line_is_stopped_alike_inside_another_shell(line):
    assert stopping(f"bash -lc {shlex.quote(line)}") == stopping(line)


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    [command] = shell_syntax.parse(shlex.join(["run", *words]))
    assert command.words == ("run", *words)


@seeded
@given(st.sampled_from(["", *STARTS]), noise)
def test_any_line_gets_an_answer(start, rest):
    assert set(stopping(f"{start} {rest}")) <= set(GUARDS)


@seeded
@given(
    st.dictionaries(st.sampled_from(NAMES), noise | commands, min_size=1, max_size=2), tool_calls
)
def test_any_guard_is_refused_or_can_be_worded_stored_and_checked(fields, call):
    try:
        guard = validate(fields)
    except InvalidGuard:
        return
    assert wording.describe(guard).endswith(".")
    assert validate(guard.as_dict()) == Guard.from_dict(guard.as_dict()) == guard
    if matching.matches(guard, calls.read(*call, "/repo"), WORLD):
        assert prefilter.fires(triggers.before_call(guard), *call, "/repo")
