"""Advice from what differs between a failed call and the one that worked."""

import posixpath
import re
from difflib import SequenceMatcher, get_close_matches

from selfimprove.core import search_terms, shell
from selfimprove.core.repairs import diagnoses, folders
from selfimprove.core.repairs.evidence import MOST_WORDS, Call, Evidence, Repair, holds, is_quotable

_RUNNER = re.compile(r"\w+ (?:run|exec|dlx)|npx|bunx|uvx|python[\d.]* -m")
_NOT_FOUND = re.compile(
    r"(?i)not found|no such|not exist|n't exist|did not match|could ?n[o']t (?:resolve|find|read)"
    r"|cannot find|can't open|ENOENT|not a git repo|no \S+ (?:file )?(?:was )?found|NO_\w*MANIFEST"
)
_THING = re.compile(
    r"(?i)\b(branch|bucket|container|context|database|image|namespace|package|profile|remote"
    r"|repository|role|scheme|service|workspace)\b"
)
_QUOTED = re.compile(r"""['"`]([^\s'"`]+)['"`]""")
_ATOM = re.compile(r"-{0,2}[\w@$][\w@.+-]*")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z\d_]*=")
_INSTALLS = re.compile(
    r"(?:apk|apt|apt-get|brew|bun|bundle|cargo|composer|conda|dnf|gem|go|mise|npm|pdm|pip|pipx|pnpm"
    r"|poetry|uv|yarn|yum)(?: \w+)? (?:install|add|get|i|ci|sync|tidy)(?: |$)|yarn$"
)
_ACTIVATES = re.compile(r"(?:source|\.) \S*(?:activate|env)$|(?:nvm|fnm|sdk) use|conda activate")
# Errors, each with the commands that are known to mend them.
_REMEDIES = [
    (re.compile(error, re.IGNORECASE), re.compile(step))
    for error, step in {
        r"no such (?:table|column)|relation .* does not exist|pending migr": r"\bmigrat|db:",
        r"connection refused|ECONNREFUSED|is the .* running": r" (?:up|start)\b",
        r"is locked|already in use|EADDRINUSE": r" (?:stop|down)\b",
        r"permission denied": r"^chmod u?\+x ",
        r"non-fast-forward|fetch first": r"^git pull\b",
        r"not logged in|permission denied|unauthori[sz]ed|credentials|token .*expired": r" login\b",
    }.items()
]
_VAGUE = frozenset(search_terms.in_order("run error file failed make build test check start exec"))


def other_program(evidence: Evidence) -> Repair | None:
    """Advise the package manager that did the job, or the stand-in for a missing program."""
    failed, worked = evidence.failed, evidence.worked
    if not (failed and worked and is_quotable(failed.program, worked.program)):
        return None
    if shell.are_rivals(failed.name, worked.name):
        return Repair(f"Use `{worked.program}` in this repo, not `{failed.program}`.")
    if evidence.kind.subject != failed.program or failed.program == worked.program:
        return None
    if _runner(worked) != _runner(failed) or worked.only_looks != failed.only_looks:
        return None
    return Repair(
        f"`{failed.program}` is not on the PATH here. Use `{worked.program}`.",
        subject=failed.program,
    )


def through_runner(evidence: Evidence) -> Repair | None:
    """Advise the repo's own runner, if what was missing was found through it."""
    failed, worked, kind = evidence.failed, evidence.worked, evidence.kind
    if not (failed and worked and (kind.subject or kind.headline.startswith("ImportError"))):
        return None
    runner, is_python = _runner(worked), "Python" in kind.signature or not kind.subject
    if "/" in worked.program and "/" not in failed.program and is_quotable(worked.program):
        return Repair(f"Use `{worked.program}` in this repo, not plain `{failed.program}`.")
    if not runner or runner == _runner(failed) or not is_quotable(runner, failed.program):
        return None
    if not is_python:
        advice = f"`{failed.program}` is not on the PATH here. Run it as `{runner} {worked.name}`."
        general = f"Run this repo's tools through `{runner}`. They are not on the PATH."
        return Repair(advice, subject=kind.subject, general=general)
    extra = ", with `--with PACKAGE` for any that it does not declare" * ("--with" in worked.prefix)
    return Repair(f"Plain Python lacks modules that this repo needs. Use `{runner}`{extra}.")


def replaced_word(evidence: Evidence) -> Repair | None:
    """Advise the word that worked in place of the one that the error names."""
    if rejection := diagnoses.find_rejection(evidence):
        worked = evidence.counterpart(rejection.call)
        new = worked and _successor(rejection.word, rejection.call, worked)
        return Repair(f"{rejection} Use `{new}`.") if new and is_quotable(new) else None
    failed, worked, line = evidence.failed, evidence.worked, evidence.kind.headline
    if not (failed and worked and _NOT_FOUND.search(line)) or evidence.kind.subject:
        return None
    swaps = {old: new for old, new in _swaps(failed, worked).items() if evidence.names(old)}
    thing = _THING.search(line)
    if swaps and thing and "not a git repo" not in line:
        quoted = (
            name for name in _QUOTED.findall(line) if not swaps.keys().isdisjoint(_atoms(name))
        )
        old = next(quoted, next(iter(swaps)))
        new = _ATOM.sub(lambda atom: swaps.get(atom[0], atom[0]), old)
        is_own = set(_atoms(old)) <= set(_atoms(evidence.command))
        if is_own and is_quotable(old, new, failed.name):
            noun = thing[1].lower()
            return Repair(
                f"`{failed.name}` finds no {noun} `{old}`. Use `{new}`.",
                is_one_off=noun == "branch",
                general=f"For `{failed.name}`, the {noun} here is `{new}`. Do not guess its name.",
            )
    return _moved_path(evidence, failed, worked) or _renamed(swaps, failed, worked)


def other_folder(evidence: Evidence) -> Repair | None:
    """Advise the folder in which a path that was not found did work."""
    failed, worked = evidence.failed, evidence.worked
    if not (failed and worked and _NOT_FOUND.search(evidence.kind.headline)):
        return None
    moves = [call.arguments[0] for call in evidence.steps if call.name == "cd" and call.arguments]
    named = [word for word in failed.arguments if "/" in word[1:] and evidence.names(word)]
    relative = [path for path in named if not path.startswith(("/", "~", "$"))]
    went_back = moves and moves[-1].startswith("/") and set(relative) & set(worked.arguments)
    if went_back or any(_is_absolute(path, worked) for path in relative):
        return Repair(folders.ADVICE)
    if not moves or failed.arguments != worked.arguments or len(moves) < len(evidence.steps):
        return None
    folder = posixpath.normpath(moves[-1])
    if (
        evidence.has_edits
        or folder.startswith(("/", ".."))
        or not is_quotable(folder, failed.action)
    ):
        return None
    return Repair(f"Run `{failed.action}` in `{folder}`.", is_one_off=bool(relative))


def suggested_option(evidence: Evidence) -> Repair | None:
    """Advise the option or variable that the output asks for, if it then worked."""
    failed, worked = evidence.failed, evidence.worked
    if not (failed and worked and failed.name == worked.name):
        return None
    for word in worked.words:
        name = word.partition("=")[0]
        is_variable = bool(_ASSIGNMENT.match(word))
        is_new = not holds(evidence.command, name) and (is_variable or name.startswith("--"))
        if is_new and holds(evidence.output, name) and is_quotable(name, failed.action):
            need = f"`{name}` to be set" if is_variable else f"`{name}`"
            return Repair(f"`{failed.action}` needs {need} here.")
    return None


def remedy(evidence: Evidence) -> Repair | None:
    """Advise running first the command that the error asks for, or that supplied the lack."""
    failed, subject = evidence.failed, evidence.kind.subject
    if not (failed and evidence.worked) or (evidence.has_edits and not subject):
        return None
    steps = {" ".join(step.words): step for step in evidence.steps if step.name != "cd"}
    fitting = [line for line, step in steps.items() if _answers(step, evidence)]
    if subject and len(fitting) > 1:
        fitting = [line for line in fitting if subject.lower() in line.lower()] or fitting
    if len(fitting) != 1 or not is_quotable(line := fitting[0], failed.action):
        return None
    if subject and (_ACTIVATES.match(line) or _installs_all(steps[line])):
        return Repair(f"Run `{line}` first if a module or tool of this repo is missing.")
    if subject and is_quotable(subject):
        return Repair(f"If `{subject}` is missing, run `{line}`.", subject=subject)
    return Repair(f"If `{failed.action}` fails this way, run `{line}` first.")


def only_change(evidence: Evidence) -> Repair | None:
    """Advise the one option, variable or program that changed, though the error gives no cause."""
    failed, worked = evidence.failed, evidence.worked
    if not (failed and worked) or evidence.steps or evidence.has_edits:
        return None
    opcodes = SequenceMatcher(None, failed.words, worked.words).get_opcodes()
    changed = [code[1:] for code in opcodes if code[0] != "equal"]
    if len(changed) != 1:
        return None
    start, end, new_start, new_end = changed[0]
    old, new = " ".join(failed.words[start:end]), " ".join(worked.words[new_start:new_end])
    is_about_how = start <= len(failed.prefix) or (new or old).startswith("-")
    if not is_about_how or not is_quotable(*filter(None, [old, new]), failed.action):
        return None
    how = f"with `{new}` in place of `{old}`" if old and new else f"with `{new}`"
    return Repair(
        f"Run `{failed.action}` {how if new else f'without `{old}`'} here.", is_borne_out=False
    )


def _runner(call: Call) -> str:
    """Return the runner in front of a call's program, or "" if it has none."""
    return found[0] if (found := _RUNNER.search(" ".join(call.prefix))) else ""


def _atoms(text: str) -> list[str]:
    return _ATOM.findall(text)[:MOST_WORDS]


def _swaps(failed: Call, worked: Call) -> dict[str, str]:
    """Return the words that were replaced one for one, also inside an argument."""
    old, new = (_atoms(" ".join(call.arguments)) for call in (failed, worked))
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {
        before: after
        for change, start, end, new_start, new_end in opcodes
        if change == "replace" and end - start == new_end - new_start
        for before, after in zip(old[start:end], new[new_start:new_end], strict=True)
    }


def _successor(word: str, failed: Call, worked: Call) -> str:
    """Return what took a rejected word's place: one that is spelled like it, or its only change."""
    old, new = ([*call.arguments, *_atoms(" ".join(call.arguments))] for call in (failed, worked))
    if word in new:
        return ""
    peers = [one for one in new if one.startswith("-") == word.startswith("-") and "," not in one]
    longer = [one for one in peers if one.startswith(word)]
    added = [one for one in peers if one not in old]
    if alike := longer or get_close_matches(word, added, n=1, cutoff=0.7):
        return min(alike, key=lambda one: (len(one), one))
    changed = [
        pair for pair in zip(failed.arguments, worked.arguments, strict=False) if len(set(pair)) > 1
    ]
    is_all = len(failed.arguments) == len(worked.arguments) and len(changed) == 1
    if is_all and changed[0][0] == word and changed[0][1] in added:
        return changed[0][1]
    swapped = _swaps(failed, worked).get(word, "")
    return swapped if is_all and swapped in added else ""


def _moved_path(evidence: Evidence, failed: Call, worked: Call) -> Repair | None:
    """Advise the path that worked, if it has the name of the one that was not found."""
    for old in filter(evidence.names, failed.arguments):
        stem = posixpath.basename(old).partition(".")[0]
        for new in worked.arguments:
            is_it = stem and posixpath.basename(new).partition(".")[0] == stem
            is_new = new not in failed.arguments and not new.startswith("/")
            if is_it and is_new and old not in worked.arguments and is_quotable(old, new):
                return Repair(f"There is no `{old}` in this repo. Use `{new}`.", is_one_off=True)
    return None


def _renamed(swaps: dict[str, str], failed: Call, worked: Call) -> Repair | None:
    """Return advice if the name that was not found is all that changed."""
    if len(swaps) != 1 or [swaps.get(w, w) for w in failed.arguments] != list(worked.arguments):
        return None
    [(old, new)] = swaps.items()
    action = " ".join(word for word in failed.action.split() if word != old)
    if not is_quotable(old, new, action):
        return None
    return Repair(f"For `{action}`, use `{new}`. There is no `{old}` here.", is_one_off=True)


def _is_absolute(path: str, worked: Call) -> bool:
    """Say whether the call that worked has this path as an absolute one."""
    return any(word.startswith("/") and word.endswith(f"/{path}") for word in worked.arguments)


def _answers(step: Call, evidence: Evidence) -> bool:
    """Say whether a step supplies what the error lacks, or does what it asks for."""
    line, error = " ".join([step.name, *step.arguments]), evidence.kind.headline
    if evidence.kind.subject:
        return bool(_INSTALLS.match(line) or _ACTIVATES.match(line))
    if " " in step.action and holds(evidence.output, step.action):
        return True
    if any(wording.search(error) and cure.search(line) for wording, cure in _REMEDIES):
        return True
    asked = re.search(r"(?i)\b(?:run|forget to|try)\b(.*)", error)
    told = set(search_terms.in_order(asked[1])) - _VAGUE if asked else set()
    return not told.isdisjoint(search_terms.in_order(" ".join(step.action.split()[1:])))


def _installs_all(step: Call) -> bool:
    """Tell whether it installs what the repo declares, and no package by name."""
    operands = [word for word in step.arguments if not word.startswith("-")]
    return len(operands) <= 1 or not {"-r", "-e", "tidy"}.isdisjoint(step.arguments)
