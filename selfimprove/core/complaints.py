"""Find the lines of an output in which a program or a shell names something that it refused.

Programs word this in a few ways, whatever they are: an adjective and a noun before the name
("unknown option --x"), or a verdict after it ("x: not found"). Nothing here knows a program.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from selfimprove.core import limits


class About(StrEnum):
    PROGRAM = "program"  # there is no program of this name
    SYNTAX = "syntax"  # an option, subcommand, script or field that the program does not have
    VALUE = "value"  # any other thing that it could not find: a branch, a label, a package
    MODULE = "module"
    PATH = "path"
    DIRECTORY = "directory"  # a folder where a file was expected
    IGNORED = "ignored"  # a path that version control ignores
    PROJECT = "project"  # the file that marks a project is not in this folder
    PATTERN = "pattern"  # the shell took a word for a pattern or for its own syntax
    ESCAPE = "escape"  # a backslash reached the program
    SIZE = "size"


NAMELESS = (About.PROJECT, About.PATTERN, About.ESCAPE, About.SIZE)  # may quote no word of the call


class Complaint(NamedTuple):
    about: About
    names: tuple[str, ...]  # what it may be about, the likeliest first
    signer: str  # the first word of its line, which is often the program that speaks


_KIND = (
    r"(?:(?:sub-? ?)?command|option|flag|switch|argument|parameter|field|script|task|target"
    r"|operation|choice|predicate|primary|recipe|phase|verb|column|table|key"
    r"|(?:file|resource) type)"
)
_NO_PROGRAM = (
    r"command not found|: not found$|is not recognized as|(?<=') not found,|executable file"
    r"|is currently not installed|^fish: unknown command|befehl nicht gefunden|kommando nicht gef"
    r"|commande introuvable|orden no encontrada|no se encontró la orden|comando não encontrado"
    r"|comando non trovato|команда не найдена|未找到命令|找不到命令|コマンドが見つかりません"
    r"|명령어를 찾을 수 없|ist entweder falsch geschrieben|n'est pas reconnu|no se reconoce como"
    r"|不是内部或外部命令|was not found; run without"
)
_NO_PATH = (
    r"no such file(?: or directory)?|can't cd to|cannot find (?:the )?(?:path|file)"
    r"|(?:file|path|directory) (?:does not exist|not found)|did not match any files?$"
    r"|datei oder verzeichnis nicht gefunden|aucun fichier ou dossier|no existe el (?:archivo|fich)"
    r"|arquivo ou diretório inexistente|file o directory non esistente|нет такого файла"
    r"|没有那个文件或目录|沒有此一檔案或目錄|そのようなファイルやディレクトリはありません"
    r"|그런 파일이나 디렉터리가 없"
)
# In lower case. The first to match a line is taken, so the narrow ones come first.
_WORDINGS = {
    About.SIZE: r"exceeds (?:the )?maximum allowed|file (?:is )?too (?:large|big)",
    About.PATTERN: (
        r"no matches found|no matches for wildcard|bad pattern|unknown file attribute"
        r"|syntax error near unexpected token `\('|\"\(\" unexpected|(?<=\d: )=+ not found"
    ),
    About.ESCAPE: (
        r"\\!|unexpected (?:character|token|invalid_character)(?=.*(?:\\|continuation|quoting))"
        r"|unrecognized token: \"\\|backslash not last character"
    ),
    About.IGNORED: r"paths are ignored by",
    About.PROJECT: (
        r"not a git repository|no makefile found|no configuration file provided"
        r"|(?:could ?n[o']t (?:find|read|locate)|can't find|\bno|unable to find|enoent.*open)\b.*?"
        r"\b(?:package\.json|cargo\.toml|pyproject\.toml|go\.mod|gemfile|justfile|pom\.xml"
        r"|composer\.json|pubspec\.yaml|mix\.exs|package\.swift)\b"
        r"|go\.mod file not found|cannot find main module|no pom in this directory"
        r"|does not contain (?:a )?(?:main module|gradle build|project)"
    ),
    About.DIRECTORY: r"\beisdir\b|is a directory",
    About.MODULE: r"no module named|cannot find (?:module|package)(?= '[^./])",
    About.PATH: _NO_PATH + r"|cannot find module",
    About.PROGRAM: _NO_PROGRAM,
    About.SYNTAX: (
        rf"\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unsupported|unexpected|bad(?! flag)|no such"
        rf"|missing(?= script)|has no|no(?= command)) (?:\w+ )?{_KIND}s?\b(?:\(s\))?"
        rf"(?: named| name)?|flag provided but not defined|no rule to make target"
        rf"|matches parameter name|(?:doesn't|does not) (?:accept argument|contain recipe)"
        rf"|doesn't have a resource type"
        rf"|is not (?:an? |in )[^.\n]{{0,30}}?\b(?:command|task|option)|wasn't expected"
        rf"|(?:doesn't|does not) exist on type|cannot query field|unbekannte option"
        rf"|ungültige option|option (?:invalide|non reconnue|inconnue)|opción (?:inválida|no recon"
        rf"ocida|desconocida)|opção (?:inválida|desconhecida)|无效的选项|未识别的选项|未知选项"
        rf"|無効なオプション|неверный ключ|нераспознанный параметр"
        rf"|\b{_KIND}(?= \S+ (?:was |is )?not (?:found|defined|supported|recogni[sz]ed))"
    ),
    About.VALUE: (
        r"not found|does not exist|d(?:id|oes) not match any|unknown revision|invalid value"
        r"|no such (?!container|host|job|object|process)\w+"  # these come and go
        r"|bad revision|couldn't find remote ref|not a valid object name"
        r"|could not resolve to an? \w+ with the name"
    ),
}
# Every wording has one of these. Looking for them is far quicker than a pattern.
_HINTS = (
    "no ", "not ", "n't ", "unknown", "unrecogni", "invalid", "illegal", "unsupported", "bad ",
    "unexpected", "missing", "exceeds", "too ", "directory", "eisdir", "ignored", "enoent", "\\!",
    "gefunden", "introuvable", "reconnu", "inconnu", "aucun", "non ", "unbekannt", "entweder",
    "ungültig", "invál", "desconhec", "não", "inexistente", "descono", "не", "找", "不是", "没有",
    "沒有", "选项", "ません", "無効", "없",
)  # fmt: skip
_COLOUR = r"\x1b\[[\d;]*m"
# What follows is advice, whose names are the right ones.
_ADVICE = r"(?i)\b(?:did you mean|maybe you meant|perhaps|choose from|available \w+:|note:)"
_QUOTES = "'\"`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
_QUOTED = rf"(?<!\w)[{_QUOTES}]([^{_QUOTES}\n]+)[{_QUOTES}]"
_WORD = rf"[^\s\uff1a{_QUOTES}]+"
_SENTENCE_LENGTH = 120  # a longer complaint has a colon, after its program or before its name
_LINE_LENGTH = 500  # a longer line is data, or has its complaint at one end


def find(output: str) -> Iterator[Complaint]:
    """Yield the complaints near the start and the end of an output, in order."""
    size = limits.BLAMED_LENGTH
    if len(output) > 2 * size:
        output = f"{output[:size]}\n{output[-size:]}"
    if not _has_hint(output):
        return
    lines = [line.strip() for line in re.sub(_COLOUR, "", output).splitlines()]
    for number, line in enumerate(lines):
        if len(line) > _LINE_LENGTH:
            line = line[-_LINE_LENGTH:]
        is_prose = len(line) > _SENTENCE_LENGTH and ":" not in line
        if (
            not is_prose
            and _has_hint(line)
            and (found := _read(line, lines[number + 1 : number + 2]))
        ):
            yield found


def _has_hint(text: str) -> bool:
    """Say whether a text has any word that a complaint could hold, as a quick first test."""
    lower = text.lower()
    return any(map(lower.__contains__, _HINTS))


def _read(line: str, following: list[str]) -> Complaint | None:
    """Read one line as a complaint, or return None if it is not one."""
    line = re.split(_ADVICE, line)[0].strip()
    lower = line.lower()
    for about, wording in _compiled():
        if cue := wording.search(lower):
            before, after = line[: cue.start()], line[cue.end() :]
            if line.endswith(":") and (about is About.IGNORED or after == ":"):
                after = " ".join(following)
            signer = line.split()[0].rstrip(":").rpartition("/")[2]
            return Complaint(about, _names(about, before, line[slice(*cue.span())], after), signer)
    return None


@cache
def _compiled() -> list[tuple[About, re.Pattern[str]]]:
    return [(about, re.compile(wording)) for about, wording in _WORDINGS.items()]


def _names(about: About, before: str, cue: str, after: str) -> tuple[str, ...]:
    """List the word after the cue, the word before it, and what else the line puts in quotes."""
    if about is About.PROJECT:
        return tuple(re.findall(r"(?i)\w+\.[a-z]{3,5}\b|\w+file\b|\bgit\b", cue)[-1:])
    if about is About.PROGRAM and cue.startswith("was"):  # Windows' stand-in for `python`
        return before.lower().strip(), f"{before.lower().strip()}3"
    if about is About.PATTERN:
        return (*after.lstrip(": ").split(" ")[:1], cue)
    after = re.sub(r"^[\s:\uff1a]*(?:-- )?", "", after)
    near = [*re.findall(_WORD, after)[:1], *re.findall(_WORD, before.rstrip(": "))[-1:]]
    quoted = [*re.findall(_QUOTED, after)[:1], *re.findall(_QUOTED, before)[-1:]]
    if about in (About.PATH, About.DIRECTORY):  # `tar: x.tar: Cannot open: No such file`
        near += before.split(": ")[1:-1]
        return tuple(filter(None, [*quoted, *(name.rstrip(":,") for name in near)]))
    if about is About.SYNTAX and after[:1] in ("", ".") and not quoted:
        near = near[-1:]
    names = [name.rstrip(":,;") if name.strip(".:,;") else "" for name in [*near, *quoted]]
    return tuple(filter(None, [name.removesuffix(".") for name in names]))
