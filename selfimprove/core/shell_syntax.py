"""The commands that a shell line runs, and where, from its syntax tree."""

from __future__ import annotations

import itertools
import posixpath
import re
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from selfimprove.core import shell

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_SEQUENCES = ("program", "compound_statement", "do_group", "subshell", "command_substitution")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_EXPANSIONS = (*_SUBSHELLS, "arithmetic_expansion", "expansion", "simple_expansion")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_PRINTED_HEREDOC = re.compile(r"""(?s)"?\$\(\s*cat\s*<<[^\n]*\n(.*)\n\s*\w+\s*\)"?""")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")
_PYTHON_SWITCH = re.compile(r"-[3BEIOSbqsu]+")
# A script inside a script inside a script is as far as anybody quotes.
_DEEPEST_SCRIPT = 4


@dataclass
class Command:
    """One simple command."""

    words: tuple[str, ...]  # unquoted, from the first wrapper on
    bare: tuple[str, ...]  # its arguments, with a pair of quotes for each quoted or expanded part
    folder: str | None  # where it runs, or None if only running the line would tell
    chain: int  # it runs only if the earlier commands of the same chain succeed
    variables: tuple[str, ...] = ()  # the NAME=value words before it
    stdin: str = ""  # a here-document or a here-string
    outputs: list[str] = field(default_factory=list)  # the files that it is redirected to
    has_fallback: bool = False  # the line goes on with `||` if it fails
    is_piped: bool = False  # the next command's exit code hides its own

    @cached_property
    def invocation(self) -> tuple[str, ...]:
        """The program that its wrappers run, with the arguments."""
        return self.words[shell.layers(self.words)[-1] :]

    @property
    def may_fail(self) -> bool:
        """Say whether the line allows for the command failing, by `||` or by hiding its output."""
        return self.has_fallback or "/dev/null" in self.outputs

    @cached_property
    def python_run(self) -> tuple[str, ...]:
        """What Python is told to run, as `-m module ...` or `-c code`, a here-document included."""
        if not re.fullmatch(r"py(?:thon[\d.]*)?", self.program):
            return ()
        words = tuple(itertools.dropwhile(_PYTHON_SWITCH.fullmatch, self.invocation[1:]))
        if self.stdin and words[:1] in ((), ("-",)):
            return "-c", self.stdin
        return words if words[1:] and words[0] in ("-c", "-m") else ()

    @cached_property
    def program(self) -> str:
        return posixpath.basename(next(iter(self.invocation), ""))


@lru_cache(maxsize=64)
def parse(line: str, cwd: str = "/") -> tuple[Command, ...]:
    """List a line's commands in the order they run, with those in `$(...)` and `sh -c`."""
    reader = _Reader(cwd)
    reader.read(line)
    return tuple(reader.commands)


def resolve(folder: str | None, path: str) -> str | None:
    """Make a path absolute, or give None if that takes running the line. `~` stays as it is."""
    if "$" in path or "`" in path:
        return None
    if path.startswith(("/", "~")):
        return posixpath.normpath(path)
    return None if folder is None else posixpath.normpath(posixpath.join(folder, path))


@cache
def _parser() -> Parser:
    import tree_sitter_bash  # takes as long as starting Python, and few hooks read a line
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


class _Reader:
    def __init__(self, cwd: str) -> None:
        self.commands: list[Command] = []
        self.folder: str | None = cwd
        self.earlier_folder: str | None = None
        self.variables: dict[str, str] = {}
        self.chain = self.chains = self.depth = 0
        self.stops_on_error = self.pipes_fail = False

    def read(self, line: str) -> None:
        """Collect a line's commands from its syntax tree, or by plain splitting if that fails."""
        root = _parser().parse(line.encode(errors="replace")).root_node
        start, folder = len(self.commands), self.folder
        if not root.has_error:
            try:
                return self.visit(root)
            except RecursionError:  # hundreds of commands in one chain
                del self.commands[start:]
                self.folder = folder
        # Another shell's syntax, or a quoting fault: the words still say what was meant.
        unquoted = shell.outside_quotes(line.partition("<<")[0]).split()[1:]
        bare = tuple(word for word in unquoted if "$" not in word)
        for words in shell.segments(line):
            self.run(Command(tuple(words), bare, self.folder, self.chain))
        return None

    def visit(self, node: Node) -> None:
        if node.type == "command":
            self.command(node, [])
        elif node.type == "redirected_statement":
            self.redirected(node)
        elif node.type == "variable_assignment":
            self.visit_children(node)
            name, _, value = self.text(node).partition("=")
            self.variables[name] = value
            if name == "PATH":
                self.commands.append(Command(("export", "PATH"), (), self.folder, self.chain))
        elif _gives_up(node):
            self.visit(node.children[0])
            chain = self.chain
            self.visit(node.children[-1])
            self.chain = chain
        elif node.type in _SUBSHELLS:
            outside = self.folder, self.chain
            self.visit_children(node)
            self.folder, self.chain = outside
        else:
            self.visit_children(node)

    def visit_children(self, node: Node) -> None:
        previous = None
        for child in node.children:
            follows = child.is_named and node.type in _SEQUENCES and previous
            self.note_operator(child)
            is_checked = self.stops_on_error or (follows and previous and _gives_up(previous))
            if child.type in ("||", "else_clause") or (follows and not is_checked):
                self.chain = self.chains = self.chains + 1
            if child.is_named:
                previous = child
                self.visit(child)

    def note_operator(self, operator: Node) -> None:
        """Mark the commands before a `|` or a `||`."""
        if operator.type in ("|", "|&") and self.commands and not self.pipes_fail:
            self.commands[-1].is_piped = True
        for command in reversed(self.commands) if operator.type == "||" else ():
            if command.chain != self.chain or command.has_fallback:
                break
            command.has_fallback = True

    def redirected(self, node: Node) -> None:
        """Visit a statement that has redirections.

        The grammar hangs a redirection on a whole list, though it is the last command's.
        """
        body = node.child_by_field_name("body")
        redirects = [child for child in node.children if child.type in _REDIRECTS]
        while body and body.type in ("list", "pipeline", "negated_command"):
            *before, body = body.named_children
            for child in before:
                self.visit(child)
            if body.prev_sibling:
                self.note_operator(body.prev_sibling)
            if body.prev_sibling and body.prev_sibling.type == "||":
                self.chain = self.chains = self.chains + 1
        if body and body.type == "command":
            self.command(body, redirects)
            return
        start = len(self.commands)
        for child in [body, *redirects] if body else redirects:
            self.visit(child)
        for command in self.commands[start:]:  # `{ echo a; echo b; } > file`
            command.outputs += [self.text(it) for it in map(_output_of, redirects) if it]

    def command(self, node: Node, redirects: list[Node]) -> None:
        """Build a command from its node and redirections, and add it."""
        command = Command((), (), self.folder, self.chain)
        words: list[Node] = []
        later: list[Node] = []  # what runs after it, but is parsed inside its redirections
        for child in [*node.named_children, *redirects]:
            if child.type in _REDIRECTS:
                self.redirect(child, command, words, later)
            elif child.type == "variable_assignment":
                command.variables += (self.text(child),)
                self.visit_children(child)
            else:
                words.append(child)
        for word in words:
            self.visit(word)
        command.words = tuple(map(self.text, words))
        command.bare = tuple(map(_bare, words[1:]))
        self.run(command)
        for child in later:
            self.visit(child)

    def redirect(self, node: Node, command: Command, words: list[Node], later: list[Node]) -> None:
        """Apply a redirection. The grammar puts whatever follows one on its line inside it."""
        if node.type == "herestring_redirect":
            command.stdin = self.text(node.named_children[-1])
        elif node.type == "file_redirect":
            targets = node.children_by_field_name("destination")
            words += targets[1:]
            later += targets[:1]
            if output := _output_of(node):
                command.outputs.append(self.text(output))
        else:
            arguments = node.children_by_field_name("argument")
            words += arguments
            for child in node.named_children:
                if child.type in _REDIRECTS:
                    self.redirect(child, command, words, later)
                elif child not in arguments:
                    later.append(child)
                if child.type == "heredoc_body":
                    command.stdin = _source(child)

    def run(self, command: Command) -> None:
        """Add a command, and follow its effect: a change of folder, `set -e` or an inner script."""
        if not command.words:
            return
        self.commands.append(command)
        arguments = command.invocation[1:]
        if command.program in ("cd", "pushd", "popd"):
            self.change_folder(command.program, arguments)
        elif command.program == "set":
            self.stops_on_error |= any(re.match(r"-[a-z]*e", word) for word in arguments)
            self.pipes_fail |= "pipefail" in arguments
        elif self.depth < _DEEPEST_SCRIPT and (script := _script_of(command)):
            outside = self.folder, self.chain
            self.depth += 1
            self.read(script)
            self.depth -= 1
            self.folder, self.chain = outside

    def change_folder(self, program: str, arguments: tuple[str, ...]) -> None:
        target = next((word for word in arguments if not re.fullmatch(r"--|-[LP]", word)), "~")
        goes_back = program == "popd" or target == "-"
        folder = self.earlier_folder if goes_back else resolve(self.folder, target)
        self.earlier_folder, self.folder = self.folder, folder

    def text(self, node: Node) -> str:
        """A word as its program gets it, as far as the line itself tells."""
        source = _source(node)
        if printed := _PRINTED_HEREDOC.fullmatch(source):
            return printed[1]
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self.text, node.children))
        if node.type == "ansi_c_string":
            return source[2:-1].replace("\\n", "\n")
        if node.type == "raw_string":
            return source[1:-1]
        known = {"HOME": "~", "PWD": self.folder} | self.variables
        text = _VARIABLE.sub(lambda it: known.get(it[1] or it[2]) or it[0], shell.unquote(source))
        # Variables that double each other must not fill the memory.
        return text if len(text) <= len(source) + 4096 else source


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _gives_up(node: Node) -> bool:
    """Tell whether a statement ends in `|| exit`, so that what follows needs it to succeed."""
    if node.type != "list" or node.children[1].type != "||":
        return False
    return bool(
        re.fullmatch(r"(?s)(?:\{.*[;\n])?\s*exit(?: \S+)?[;\s}]*", _source(node.children[-1]))
    )


def _output_of(redirect: Node) -> Node | None:
    """Return the file that a redirection writes to, or None if it writes none."""
    writes = any(it.type in (">", ">>", ">|", "&>", "&>>") for it in redirect.children)
    return redirect.child_by_field_name("destination") if writes else None


def _bare(word: Node) -> str:
    """Return a word with its quoted parts and expansions blanked out."""
    if word.type == "concatenation":
        return "".join(map(_bare, word.children))
    return "''" if word.type in _EXPANSIONS else shell.outside_quotes(_source(word))


def _script_of(command: Command) -> str:
    """The shell text that a command runs in its turn."""
    arguments = command.invocation[1:]
    if command.program == "eval":
        return " ".join(arguments)
    if command.program == "find":
        starts = [index for index, word in enumerate(arguments) if word in ("-exec", "-execdir")]
        return " ".join(arguments[starts[0] + 1 :]) if starts else ""
    if command.program not in shell.SHELLS:
        return ""
    for flag, script in itertools.pairwise(word for word in arguments if word != "--"):
        if _SCRIPT_FLAG.fullmatch(flag):
            return script
    return command.stdin if all(word.startswith("-") for word in arguments) else ""
