"""What a first scan and review of four real histories ask of their owners, with no model.

Run as `python -m tests.benchmarks.decisions [FOLDER]`. It prints every item, since only a reader
can say whether a proposal is worth accepting. FOLDER holds other histories, one to a subfolder.
"""

import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from selfimprove.core import limits
from tests.support.corpus import DATA
from tests.support.installation import Installation, Site

MOST_DECISIONS = 45
LEAST_PROPOSED = 0.6


class Item(NamedTuple):
    kind: str
    title: str
    proposal: str


def unpacked(folder: Path) -> list[Path]:
    for archive in (DATA / "histories").glob("*.tar.xz"):
        with tarfile.open(archive) as history:
            history.extractall(folder / archive.name.removesuffix(".tar.xz"), filter="data")
    return sorted(folder.iterdir())


def decisions(site: Site, history: Path) -> list[Item]:
    site.run("scan", history)
    site.run("review")
    inbox = site.json("inbox", env={"SELFIMPROVE_TOKEN": site.token("owner")})
    return [Item(one["kind"], one["title"], one["proposal"] or "") for one in inbox["items"]]


def main() -> None:
    every: list[Item] = []
    with tempfile.TemporaryDirectory() as scratch:
        given = sorted(Path(sys.argv[1]).absolute().iterdir()) if sys.argv[1:] else None
        histories = given or unpacked(Path(scratch, "histories"))
        server = Installation(Path(scratch, "server"))
        with server.serving(), server.console() as console:
            for history in filter(Path.is_dir, histories):
                items = decisions(Site(Path(scratch, history.name), server, console), history)
                print(f"{history.name}: {len(items)} decisions")
                for item in items:
                    print(f"  [{item.kind}] {item.title}\n      {item.proposal or '(no proposal)'}")
                every += items
    proposed = sum(0 < len(item.proposal) <= limits.PROPOSAL_LENGTH for item in every)
    is_met = len(every) <= MOST_DECISIONS and proposed >= LEAST_PROPOSED * len(every)
    print(
        f"{len(every)} decisions, {proposed} with a proposal of at most {limits.PROPOSAL_LENGTH} "
        f"characters   (target at most {MOST_DECISIONS}, {LEAST_PROPOSED:.0%} with one: "
        f"{'met' if is_met else 'MISSED'})"
    )


if __name__ == "__main__":
    main()
