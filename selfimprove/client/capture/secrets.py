"""The secrets that this machine knows: credentials in its environment and in a repo's `.env`.

They are read to be removed, and are never stored or sent.
"""
# ruff: noqa: PTH113, PTH118, PTH123, PTH208 - hooks spare themselves pathlib

import json
import os
import re
from binascii import b2a_base64
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote, unquote

from selfimprove.client.git import repos
from selfimprove.core import limits, text
from selfimprove.core.redaction import find_by_rule, looks, remove
from selfimprove.core.redaction.names import Signal, signal_of
from selfimprove.core.redaction.values import is_secret

_ENV_FILE = (
    r"(?!.*(?:example|sample|template|dist))(?:\.envrc|\.dev\.vars|[\w.-]*\.env)(?:[._-][\w.-]+)?"
    r"(?<!\.[jt]s)(?<!\.[cm][jt]s)(?<!\.py)"
)
_ADDRESS_NAME = r"(?i)ur[il]|dsn|conn|proxy|hook|endpoint|index|broker|config|opts|json"
_SETTING = (
    r"""(?m)^[ \t]*+(?:export[ \t]++)?([\w.-]++)[ \t]*+[=:][ \t]*+"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(.*+))"""
)


def clean(words: str, limit: int, *, cwd: str = "") -> str:
    """Redact and shorten a text, removing also the secrets that are known in `cwd`."""
    return text.clean(words, limit, known=known(cwd))


def known(cwd: str = "") -> frozenset[str]:
    """Return the credentials of the environment, and of the `.env` files that apply in `cwd`."""
    saved = (setting for path in _env_files(cwd) for setting in _read(path))
    exported = ((name, os.environ.get(name, "")) for name in filter(_may_hold_secret, os.environ))
    return _credentials((*exported, *saved))


def hide(body: object, values: frozenset[str]) -> object:
    """Remove known secrets from every string of a JSON document."""
    match body:
        case str():
            return remove(body, values)
        case list() | tuple():
            return [hide(item, values) for item in body]
        case dict():
            return {name: hide(item, values) for name, item in body.items()}
    return body


@lru_cache(maxsize=1_000)
def _may_hold_secret(name: str) -> bool:
    return bool(signal_of(name) or re.search(_ADDRESS_NAME, name))


@lru_cache(maxsize=32)
def _credentials(settings: tuple[tuple[str, str], ...]) -> frozenset[str]:
    """Return the distinctive secrets among these settings, in every spelling."""
    values = {secret for name, value in settings for secret in _secrets_of(name, value.strip())}
    distinctive = filter(looks.is_distinctive, map(text.scrub, values))
    return frozenset(form for value in distinctive for form in _spellings(value))


def _secrets_of(name: str, value: str) -> Iterator[str]:
    """Yield the secrets in one setting's value."""
    if len(value) < 8:
        return
    if "://" in value or "=" in value.rstrip("=") or value.startswith("{"):  # a connection string
        inner = [value[start:end] for start, end in find_by_rule(value)]
        yield from [*inner, *map(unquote, inner)]
    signal = signal_of(name)
    if signal >= Signal.FAIR:
        if not (value.startswith("$") and not looks.is_literal(value)):
            yield value
    elif signal and is_secret(value, signal):
        yield value
    if signal and "\n" in (lines := value.replace("\\n", "\n")):  # a key, printed line by line
        yield from filter(looks.is_random, lines.split())


def _spellings(value: str) -> set[str]:
    """List a value as it is, and as JSON, a URL and base64 write it."""
    encoded = b2a_base64(value.encode(), newline=False).decode()
    return {value, json.dumps(value)[1:-1], quote(value, safe=""), encoded}


def _env_files(cwd: str) -> Iterator[str]:
    """Yield the files from `cwd` up to its worktree's top, and those of the main worktree."""
    if not (folders := repos.folders_up_to_top(cwd)):
        return
    for folder in {*folders, repos.root(folders[-1])}:
        try:
            names = sorted(name for name in os.listdir(folder) if ".env" in name or ".dev" in name)
        except (OSError, ValueError):
            continue
        yield from (os.path.join(folder, name) for name in names if re.fullmatch(_ENV_FILE, name))


def _read(path: str) -> list[tuple[str, str]]:
    """Read the names and values of a `.env` file."""
    if not os.path.isfile(path):  # a virtual environment, or a password manager's pipe
        return []
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            content = file.read(limits.ENV_FILE_LENGTH)
    except OSError:
        return []
    return [
        (name, value)
        for name, double, single, bare in re.findall(_SETTING, content)
        for value in (
            double,
            re.sub(r'\\(["\\$])', r"\1", double),
            single,
            re.split(r"\s#", bare)[0],
        )
        if value
    ]
