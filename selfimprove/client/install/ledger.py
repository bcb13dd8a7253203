"""What installs have done on this machine. It holds names only, nothing from the user's files."""

import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.core import home

_FILE = "installs.json"


@dataclass
class Ledger:
    # Files, folders and settings keys that were not there before us.
    made: set[str] = field(default_factory=set)
    # The runtime and folder of each install for one repo, so that `doctor` can find it.
    repos: set[tuple[str, Path]] = field(default_factory=set)

    @classmethod
    def read(cls) -> "Ledger":
        """Read the record of what `install` made, which is empty if it is missing or damaged."""
        try:
            saved = json.loads((home.location() / _FILE).read_bytes())
            return cls(set(saved["made"]), {(name, Path(repo)) for name, repo in saved["repos"]})
        except (OSError, ValueError, KeyError, TypeError):
            return cls()

    def require_room(self) -> None:
        """Fail now, rather than after changes that could then not be noted."""
        try:
            tempfile.TemporaryFile(dir=home.folder()).close()
        except OSError as error:
            raise ClientError(
                f"Cannot write in {home.location()}: {str(error.strerror).lower()}. "
                "Nothing was changed. Mend that folder, or set SELFIMPROVE_HOME to another."
            ) from error

    def save(self) -> None:
        path = home.folder() / _FILE
        if self.made or self.repos:
            saved = {"made": sorted(self.made), "repos": sorted(self.repos)}
            home.write(path, json.dumps(saved, indent=2, default=str) + "\n")
        else:
            path.unlink(missing_ok=True)
