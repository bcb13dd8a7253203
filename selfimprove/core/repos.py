"""One spelling for a repository, however its remote was written."""

import re

_LOCAL_PATH = re.compile(r"[/\\~.]|[A-Za-z]:(?![^/\\])")
_REMOTE = re.compile(
    r"""
    (?P<scheme>[A-Za-z][\w+.-]*://)?
    (?:[^/]*@|[^/:]*:[^@]*@)?           # credentials; a password may hold a slash
    (?P<host>\w[\w.-]*|\[[\w:]+\])
    (?(scheme)(?::\d*)?)                # without a scheme, a colon starts the path
    (?:[:/]+(?P<path>[^?#\s]*)(?:[?#].*)?)?
    """,
    re.VERBOSE,
)
# Hosts that give one repository a second address, most often for SSH.
_OTHER_ADDRESSES = (
    (r"\A(?:ssh|altssh|www)\.(?=(?:github\.com|gitlab\.com|bitbucket\.org)/)", ""),
    (r"\Assh\.dev\.azure\.com/v3/([^/]+/[^/]+)/", r"dev.azure.com/\1/_git/"),
)


def normalise(remote_or_path: str) -> str:
    """Reduce a remote to "host/path" in lower case, without credentials. A path stays a path."""
    text = remote_or_path.strip()
    if text.startswith("file:///"):
        text = text.removeprefix("file://")
    if _LOCAL_PATH.match(text):
        return re.sub(r"(?<=.)[/\s]+\Z", "", text)
    if remote := _REMOTE.fullmatch(text):
        text = re.sub(r"(?:\.git|/)+\Z", "", f"{remote['host']}/{remote['path'] or ''}".lower())
        for other, usual in _OTHER_ADDRESSES:
            text = re.sub(other, usual, text)
    return text
