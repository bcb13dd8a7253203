"""A project as files to download. An export holds nothing that its person could not read."""

import io
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import connection

from selfimprove.formats.exports import (
    File,
    Format,
    TagStyle,
    cyber_bye,
    dot_learnings,
    jsonl,
    spreadsheet,
)
from selfimprove.projects.access import Actor
from selfimprove.transfer.exporting import records
from selfimprove.transfer.full import dumping

# The other formats are folders, and so always come as a zip.
_CONTENT_TYPES = {
    Format.JSON: "application/json",
    Format.JSONL: "application/jsonl; charset=utf-8",
    Format.CSV: "text/csv; charset=utf-8",
}
_SNAPSHOT = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@dataclass(frozen=True)
class Download:
    name: str
    content_type: str
    file: IO[bytes]  # it has no name on disk, and goes when it is closed


def download(
    format_: Format,
    *,
    by: Actor,
    now: datetime,
    tags: TagStyle = TagStyle.ARRAY,
    zipped: bool = False,
) -> Download:
    """Build an export as a file to download.

    Written to disk first, so that a slow reader keeps no snapshot open.
    """
    with ExitStack() as on_failure, _snapshot():
        target, written = on_failure.enter_context(TemporaryFile()), files(format_, by, now, tags)
        if zipped or format_ not in _CONTENT_TYPES:
            name, content_type = f"{by.project.slug}-{format_}.zip", "application/zip"
            _zip(written, target, now.astimezone(by.project.zone))
        else:
            [(name, parts)], content_type = written, _CONTENT_TYPES[format_]
            target.writelines(part.encode() for part in parts)
        target.seek(0)
        on_failure.pop_all()
    return Download(name, content_type, target)


def files(
    format_: Format, by: Actor, now: datetime, tags: TagStyle = TagStyle.ARRAY
) -> Iterator[File]:
    """Yield the path and text of each file of an export in this format."""
    match format_:
        case Format.JSON:
            return dumping.files(by, now)
        case Format.JSONL:
            return jsonl.files(records.learnings(by.project), tags)
        case Format.CSV:
            return spreadsheet.files(records.learnings(by.project))
        case Format.LEARNINGS:
            return dot_learnings.files(partial(records.learnings, by.project))
        case Format.CYBER_BYE:
            return cyber_bye.files(records.workspace(by, now))


def _zip(written: Iterator[File], target: IO[bytes], now: datetime) -> None:
    with ZipFile(target, "w") as archive:
        for path, parts in written:
            entry = ZipInfo(path, now.timetuple()[:6])
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, (stat.S_IFREG | 0o600) << 16
            member = archive.open(entry, "w", force_zip64=True)
            with io.TextIOWrapper(member, "utf-8", newline="") as text:
                text.writelines(parts)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Make every query see one moment. `atomic` would hold SQLite's write lock meanwhile."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(_SNAPSHOT[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
