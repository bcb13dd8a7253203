"""Download an export and unpack it, or upload a full one. Neither is held in memory."""

import filecmp
import gzip
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from urllib.parse import urlencode
from zipfile import BadZipFile, ZipFile

from selfimprove.client import connection
from selfimprove.client.api import Server
from selfimprove.client.errors import ClientError, Refused, Unreachable
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import Role
from selfimprove.formats.exports import Format, TagStyle, full

_NAMED = 5


@contextmanager
def fetch(server: Server, format_: Format, tags: TagStyle) -> Iterator[ZipFile]:
    """Download an export to a temporary file, and yield it as a zip archive."""
    query = urlencode({"format": format_, "tags": tags, "zip": True})
    with TemporaryFile() as file:
        with server.stream("GET", f"/export?{query}", read_timeout=limits.MOVE_SECONDS) as response:
            shutil.copyfileobj(response, file)
        try:
            with ZipFile(file) as archive:
                yield archive
        except BadZipFile as error:
            raise Unreachable(f"{server.url} sent no whole export. Try again.") from error


def load(server: Server, path: Path, *, dry_run: bool) -> dict[str, Any]:
    """Upload a full export, and answer as `selfimprove import --json` does."""
    # Asked first, as a server that refuses a long upload may hang up before it can say why.
    if (role := connection.identify(server).role) not in (Role.OWNER, Role.ADMIN):
        raise ClientError(
            f"{path} is a full export, with approved lessons. Loading it needs the role owner or "
            f"admin, and yours is {role}. Set SELFIMPROVE_TOKEN to such a token, or use the "
            "dashboard's Export page."
        )
    with _packed(path) as body:
        try:
            route = f"/export/load?dry_run={dry_run}"
            with server.stream("POST", route, body, read_timeout=limits.MOVE_SECONDS) as response:
                answer = json.load(response)
        except Refused as error:
            raise Refused(error.status, f"Nothing was loaded from {path}. {error}") from error
    skipped = [{"path": str(path), "line": 0, "reason": note} for note in answer["notes"]]
    return {"entries": answer["entries"], "new": answer["new"], "skipped": skipped}


@contextmanager
def _packed(path: Path) -> Iterator[IO[bytes]]:
    """Gzip a file into a temporary one, or refuse it if it is too large for a request."""
    with TemporaryFile() as body:
        try:
            with path.open("rb") as source, gzip.GzipFile("", "wb", 6, body) as packing:
                while body.tell() <= limits.REQUEST_BYTES and (chunk := source.read(2**20)):
                    packing.write(chunk)
        except OSError as error:
            raise ClientError(f"Cannot read {path}: {error.strerror}.") from error
        if body.tell() > limits.REQUEST_BYTES:
            raise ClientError(str(full.too_large(limits.REQUEST_BYTES, "gzipped")))
        yield body


@dataclass
class Written:
    created: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)


def unpack(archive: ZipFile, folder: Path, *, force: bool) -> Written:
    """Unpack an export into a folder.

    Every file is written aside and looked at before the first one is moved into place.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        root = folder.resolve()
        with TemporaryDirectory(prefix=".export-", dir=root) as aside:
            drafts = {name: Path(aside, str(at)) for at, name in enumerate(archive.namelist())}
            written = Written()
            for name, draft in drafts.items():
                target = _target(root, name)
                with archive.open(name) as source, open(draft, "xb", opener=_private) as file:
                    shutil.copyfileobj(source, file)
                if not target.exists():
                    written.created.append(name)
                else:
                    is_same = filecmp.cmp(draft, target, shallow=False)
                    (written.unchanged if is_same else written.replaced).append(name)
            if written.replaced and not force:
                raise _in_the_way(written.replaced, folder)
            for name in (*written.created, *written.replaced):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                drafts[name].replace(root / name)
    except OSError as error:
        raise ClientError(f"Cannot write to {folder}: {str(error.strerror).lower()}.") from error
    return written


def _target(root: Path, name: str) -> Path:
    """Return where an export's file goes, refusing a path that is unsafe to write."""
    parts = PurePosixPath(name).parts
    if not parts or {"/", "..", ".git"} & {part.casefold() for part in parts}:
        raise ClientError("Nothing was written: the server named a file outside the export.")
    for depth in range(1, len(parts) + 1):
        path, is_last = root.joinpath(*parts[:depth]), depth == len(parts)
        if path.is_symlink():
            what = "is a link"
        elif path.exists() and not (path.is_file() if is_last else path.is_dir()):
            what = f"is not a {'file' if is_last else 'folder'}"
        else:
            continue
        raise ClientError(f"Nothing was written: {path} {what}. Move it, or choose another folder.")
    return root / name


def _in_the_way(names: list[str], folder: Path) -> ClientError:
    """Build the error for files that an export would overwrite."""
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ClientError(
        f"Nothing was written: {folder} already has {scrub(', '.join(names[:_NAMED]))}{more}, with "
        "other contents. Choose another folder, or pass --force to replace what is there."
    )


def _private(path: str, flags: int) -> int:
    """Open a file so that, if it is created, only its owner can read it."""
    return os.open(path, flags, 0o600)
