"""Splitting a shell command line into words, to name and group it.

Any text gives an answer: an unclosed quote or heredoc runs to the end of the text, because stored
commands are cut short. For what a whole line will do, and where, see `shell_syntax`.
"""

import re
from collections.abc import Iterator, Sequence

_SHELL_TOOLS = frozenset({
    "bash", "exec", "exec_command", "execute_bash", "execute_command", "local_shell",
    "powershell", "run_shell_command", "run_terminal_cmd", "sh", "shell", "shell_command",
    "terminal", "zsh",
})  # fmt: skip
SHELLS = frozenset({"bash", "dash", "ksh", "sh", "zsh"})

_QUOTED = r"""
      '[^']*+'?
    | "(?:[^"\\$]++ | \\. | \$\(cat\ <<.*?(?:\n[ \t]*+\)|\Z) | \$)*+"?  # may hold a commit message
    | \\.?
"""
_WORD = rf"""(?:
      [^\s;&|<>()'"\\`$]++ | {_QUOTED}
    | \$\((?:[^()]++|\([^()]*+\)?)*+\)? | `[^`]*+`? | \$
)++"""
_TOKEN = re.compile(
    rf"""
      \\\n | \#[^\n]*
    | (?<!<)<<(?!<)-?[ \t]*+(?P<heredoc>{_WORD})
    | (?:\d?[<>]++[&|]?|&>++)[ \t]*+(?:{_WORD})?
    | (?P<separator>[;&|()\n])
    | (?P<word>{_WORD})
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(_QUOTED, re.VERBOSE | re.DOTALL)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\([\\"$`])')
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_DURATION = re.compile(r"[\d.]+[smhd]?")
_VERSIONED = re.compile(r"(python|pip)[\d.]*")

# Words that run the command after them, each with those of its options that take a value.
_KEYWORDS = ("!", "{", "do", "elif", "else", "if", "then", "until", "while")
_RUNNERS = ("bundle exec", "pdm run", "pipenv run", "pipx run", "pnpm dlx", "pnpm exec", "yarn dlx")
_UV_OPTIONS = "-p --directory --env-file --extra --from --group --package --project --python --with"
_WRAPPERS = {
    **dict.fromkeys((*_KEYWORDS, *_RUNNERS, "bunx", "exec", "nohup", "poetry run", "time"), ""),
    **dict.fromkeys(("gtimeout", "timeout"), "-k -s"),
    **dict.fromkeys(("npm exec", "npx"), "-p --package"),
    **dict.fromkeys(("uv run", "uvx"), _UV_OPTIONS),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix"),
    **dict.fromkeys(("dotenv", "hatch run", "pixi run"), "-e"),
    **dict.fromkeys(("caffeinate", "corepack", "cross-env", "mise exec", "setsid", "stdbuf"), ""),
    **dict.fromkeys(("doas", "sudo"), "-g -u"),
    "env": "-C -u",
    "nice": "-n",
    "xargs": "-I -L -P -d -n",
}
# Commands that set the scene for another. They name a command line only when it has no other.
_PREPARATION = frozenset({
    ".", ":", "[", "[[", "}", "case", "cd", "done", "echo", "esac", "export", "fi", "for", "popd",
    "printf", "pushd", "pwd", "set", "sleep", "source", "test", "true", "unset",
})  # fmt: skip
# File tools and filters, which give way to any other program on the line.
UTILITIES = frozenset({
    "awk", "cat", "chmod", "cp", "cut", "diff", "find", "grep", "head", "jq", "ln", "ls", "mkdir",
    "mv", "rg", "rm", "sed", "sort", "stat", "tail", "tee", "touch", "tr", "uniq", "wc", "which",
})  # fmt: skip
_RIVALS = ({"bun", "npm", "pnpm", "yarn"}, {"conda", "pdm", "pip", "pipenv", "poetry", "uv"})


def is_shell(tool: str) -> bool:
    """Whether this is some runtime's name for the tool that runs a command line."""
    return tool.lower() in _SHELL_TOOLS


def has_rivals(program: str) -> bool:
    """Say whether a program is one of several package managers for a language."""
    return any(program in rivals for rivals in _RIVALS)


def are_rivals(one: str, other: str) -> bool:
    """Tell whether these are two package managers for one language, of which a repo uses one."""
    return one != other and any({one, other} <= rivals for rivals in _RIVALS)


def segments(command: str) -> list[list[str]]:
    """The simple commands of a command line as unquoted words, without heredocs or redirections."""
    found: list[list[str]] = [[]]
    delimiters: list[str] = []
    position = 0
    while token := _TOKEN.search(command, position):
        position = token.end()
        if token["word"]:
            found[-1].append(unquote(token["word"]))
        elif token["heredoc"]:
            delimiters.append(unquote(token["heredoc"]))
        elif token["separator"]:
            found.append([])
            while token["separator"] == "\n" and delimiters:
                position = _end_of_heredoc(command, position, delimiters.pop(0))
    return [words for words in found if words]


def invocations(command: str) -> list[list[str]]:
    """What a command line runs: each program's bare name, followed by its arguments.

    Variable assignments, `sh -c` and wrappers such as `sudo` or `uv run` are looked through.
    """
    return [words for segment in segments(command) for words in _invoked_by(segment)]


def principals(calls: list[list[str]]) -> list[list[str]]:
    """The invocations that a command line is about: `git push` in `cd app && git push | tail`."""
    working = [call for call in calls if call[0] not in _PREPARATION]
    return [call for call in working if call[0] not in UTILITIES] or working or calls[-1:]


def program(command: str) -> str:
    """The name of the first program that a command line is about, or "" if it runs none."""
    return next((call[0] for call in principals(invocations(command))), "")


def outside_quotes(text: str) -> str:
    """Replace each quoted or escaped part of a text with a pair of quotes."""
    return _QUOTING.sub("''", text)


def unquote(word: str) -> str:
    return _QUOTING.sub(_content, word)


def _content(quoted: re.Match[str]) -> str:
    """Return the text inside a quotation, or after a backslash."""
    mark, text = quoted[0][0], quoted[0][1:]
    if mark == "\\":
        return text.strip("\n")
    text = text.removesuffix(mark)
    return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", text) if mark == '"' else text


def _end_of_heredoc(command: str, position: int, delimiter: str) -> int:
    while (end := command.find("\n", position)) != -1:
        if command[position:end].strip() == delimiter:
            return end + 1
        position = end + 1
    return len(command)


def _invoked_by(segment: list[str]) -> Iterator[list[str]]:
    """Yield the program and arguments that a simple command runs, past wrappers and `sh -c`."""
    words = segment[layers(segment)[-1] :]
    match words:
        case [path, flags, script, *_] if program_name(path) in SHELLS and flags in {
            "-c",
            "-ec",
            "-lc",
        }:
            yield from invocations(script)
        case [path, *arguments] if name := program_name(path):
            yield [name, *arguments]


def layers(words: Sequence[str]) -> list[int]:
    """Find where each wrapper starts in a simple command, and lastly the program that they run."""
    index = 0
    starts = []
    options_with_values: str | None = None
    while index < len(words):
        word = words[index]
        if (pair := " ".join(words[index : index + 2])) in _WRAPPERS:
            options_with_values = _WRAPPERS[pair]
            starts.append(index)
            index += 2
        elif (name := program_name(word)) in _WRAPPERS:
            options_with_values = _WRAPPERS[name]
            starts.append(index)
            index += 1
        elif options_with_values is not None and (word[:1] == "-" or _DURATION.fullmatch(word)):
            index += 2 if word in options_with_values.split() else 1
        elif _ASSIGNMENT.match(word):
            index += 1
        else:
            break
    return [*starts, index]


def program_name(path: str) -> str:
    """Return a program's name without its folder or version: `python` for `/bin/python3`."""
    name = path.rstrip("/").rpartition("/")[2]
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name
