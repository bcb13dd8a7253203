"""Importing whole files on the server, as the upload page does."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from django.core.files.uploadedfile import UploadedFile

from selfimprove.core import limits
from selfimprove.formats.notes import parcels, reading, recognition
from selfimprove.formats.notes.parcels import Outcome, Parcel
from selfimprove.formats.notes.records import Allowance, Format, Reading, TooMuch
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Invalid
from selfimprove.transfer.importing import storing

_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


def store(entries: Parcel, *, by: Actor, now: datetime, dry_run: bool = False) -> Outcome:
    outcome = Outcome()
    for parcel in parcels.pack(entries):
        checked = map(storing.check, parcel)
        outcome += storing.store(checked, by=by, now=now, batch=outcome.batch, dry_run=dry_run)
    return outcome


def read_uploads(uploads: Sequence["UploadedFile[bytes]"]) -> list[Reading]:
    """Read uploaded files. A zip file is a workspace, of which only the notes are read."""
    if not uploads:
        raise Invalid("Choose a file first.")
    if (size := sum(file.size or 0 for file in uploads)) > limits.IMPORT_FILE_BYTES:
        raise Invalid(f"This upload is too large. {reading.too_large(size)}")
    readings = []
    allowance = Allowance(limits.UPLOAD_LINES, limits.UPLOAD_LIST_ITEMS, limits.UPLOAD_ENTRIES)
    try:
        for file in uploads:
            if (name := file.name or "").lower().endswith(".zip"):
                readings += [
                    it for it in _read_zip(name, file, allowance) if it.format or it.skipped
                ]
            else:
                readings.append(reading.read_bytes(name, file.read(), allowance=allowance))
    except TooMuch:
        raise Invalid(
            f"These files hold too much: this page takes {limits.UPLOAD_ENTRIES:,} entries, "
            f"{limits.UPLOAD_LIST_ITEMS:,} list items and {limits.UPLOAD_LINES:,} lines. "
            "Use `selfimprove import`."
        ) from None
    for one in readings:
        if one.format is Format.FULL:
            one.skip(0, "This is a full export. Load it on the Export page.")
    return reading.together(readings)


def _read_zip(name: str, file: "UploadedFile[bytes]", allowance: Allowance) -> Iterator[Reading]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            wanted = [
                one for one in members if recognition.may_hold_notes(PurePosixPath(one.filename))
            ]
            if (size := sum(member.file_size for member in wanted)) > limits.IMPORT_FILE_BYTES:
                raise Invalid(f"{name} unpacks to too much text. {reading.too_large(size)}")
            if len(wanted) > limits.UPLOAD_FILES:
                raise Invalid(f"{name} holds {len(wanted):,} text files. Use `selfimprove import`.")
            paths = {PurePosixPath(member.filename) for member in wanted}
            for member in wanted:
                with archive.open(member) as inside:
                    content = inside.read(member.file_size)
                yield reading.read_bytes(
                    member.filename,
                    content,
                    chosen=False,
                    beside_index=recognition.index_of(PurePosixPath(member.filename)) in paths,
                    allowance=allowance,
                )
    except _DAMAGED_ZIP as error:
        raise Invalid(f"{name} cannot be unpacked: it is damaged, or has a password.") from error
