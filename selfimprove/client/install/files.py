"""Other programs' files: changed in memory first, then written together or not at all."""

import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from selfimprove.client.errors import ClientError


class Unusable(ClientError):
    """A file that cannot be read, understood or written."""

    def __init__(self, path: Path, reason: str) -> None:
        self.reason = reason
        self.problem = f"Cannot use {path}: {reason}."
        super().__init__(f"{self.problem} Nothing was changed. Mend the file and try again.")


@dataclass
class File:
    path: Path
    before: str | None  # None where there is no file
    text: str | None
    # Every file, folder and settings key that an install made, and an uninstall may so take away.
    made: set[str]
    # In words. They quote nothing that was in the file, which may hold secrets.
    changes: list[str] = field(default_factory=list)
    private: bool = True  # whether a new file, and the folders made for it, are closed to others

    @classmethod
    def read(cls, path: Path, made: set[str]) -> "File":
        """Read the file that `path` leads to, so that a symlink to it survives the rewrite."""
        path = Path(os.path.realpath(path))
        try:
            text = path.read_bytes().decode()
        except FileNotFoundError:
            text = None
        except UnicodeDecodeError as error:
            raise Unusable(path, "it is not saved as UTF-8") from error
        except OSError as error:
            raise Unusable(path, str(error.strerror).lower()) from error
        return cls(path, text, text, made)

    @property
    def changed(self) -> bool:
        return self.text != self.before


def save(files: Iterable[File]) -> None:
    """Write each new text beside its file, and only when all are written move them into place."""
    files = list(files)
    with ExitStack() as undo:
        drafts = [(_stage(file, undo), file) for file in files]
        for draft, file in drafts:
            if draft:
                draft.replace(file.path)
        undo.pop_all()
    for file in files:
        if file.text is None:
            _delete(file)


def _stage(file: File, undo: ExitStack) -> Path | None:
    """Write a file's new text beside it, ready to be moved into place."""
    try:
        if file.before is not None and not is_writable(file.path):
            raise Unusable(file.path, "it is read-only")
        if file.text is None:
            return None
        for folder in reversed(file.path.parents):
            if not folder.exists():
                folder.mkdir(mode=0o700 if file.private else 0o777)
                undo.callback(folder.rmdir)
                file.made.add(str(folder))
        draft = file.path.with_name(f".{file.path.name}.{os.urandom(6).hex()}")
        mode = 0o666 if file.before is None and not file.private else 0o600
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as stream:
            undo.callback(draft.unlink, missing_ok=True)
            stream.write(file.text.encode())
            stream.flush()
            os.fsync(stream)
        if file.before is None:
            file.made.add(str(file.path))
        else:
            _copy_access(file.path, draft)
    except OSError as error:
        raise Unusable(file.path, str(error.strerror).lower()) from error
    return draft


def is_writable(path: Path) -> bool:
    """Say whether a file may be written.

    Root may write anything, but a file with no write permission at all is meant to stay.
    """
    permitted = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return permitted and bool(path.stat().st_mode & 0o222)


def _copy_access(source: Path, target: Path) -> None:
    """Give the target the source's owner and permissions."""
    owner = source.stat()
    with suppress(PermissionError):
        os.chown(target, owner.st_uid, owner.st_gid)
    shutil.copymode(source, target)


def _delete(file: File) -> None:
    """Delete a file, and the empty folders that an install made for it."""
    file.path.unlink(missing_ok=True)
    file.made.discard(str(file.path))
    for folder in file.path.parents:
        if str(folder) not in file.made or any(folder.iterdir()):
            break
        folder.rmdir()
        file.made.discard(str(folder))
