"""Write the block into a person's instruction files, and the lessons into a page of our own."""

from pathlib import Path

from selfimprove.client.install.files import File
from selfimprove.client.sync import block
from selfimprove.client.sync.listing import PAGE, Listing
from selfimprove.client.sync.workspace import Action, Clash, Workspace


def sync_block(workspace: Workspace, path: Path, listing: Listing, limit: int | None) -> None:
    """Put the listing in a file's block, within the first `limit` bytes."""
    with workspace.attempt(path):
        file = workspace.read(path)
        text, remark = _with_listing(file.text, listing), ""
        if text and listing.text and limit and block.end_in_bytes(text) > limit:
            text = block.move_to_top(text)
            remark = (
                f"the block is at the top, since only the first {limit:,} bytes are sure to load."
            )
        _write(workspace, path, file, text, remark, is_wanted=bool(listing.text))


def replace_block(workspace: Workspace, path: Path, body: str) -> None:
    """Give the block of a file that lists no lessons this body. An empty one removes the block."""
    if body or block.is_in(workspace.peek(path)):
        sync_block(workspace, path, Listing(body, ""), None)


def sync_page(workspace: Workspace, listing: Listing) -> None:
    """Write the page of all lessons, unless it holds somebody else's text."""
    with workspace.attempt(PAGE):
        file = workspace.read(PAGE, within=PAGE.parent)
        if file.text is None or block.fills(file.text):
            text = _with_listing(file.text, listing)
            _write(workspace, PAGE, file, text, "", is_wanted=bool(listing.text))
        elif block.is_in(file.text):
            raise Clash("it was edited since sync wrote it. Move it to get the approved lessons.")
        elif listing.text:
            raise Clash(
                "it exists, and sync did not write it. Move it to get the approved lessons."
            )


def _with_listing(text: str | None, listing: Listing) -> str | None:
    """Return the text with the listing in its block, unless that lists the same approved texts."""
    if text and listing.stamp and listing.stamp in text and block.is_intact(text):
        return text
    return block.put(text, listing.text)


def _write(
    workspace: Workspace, path: Path, file: File, text: str | None, remark: str, *, is_wanted: bool
) -> None:
    """Write a file, and note the result unless nothing was wanted or changed."""
    action = workspace.write(file, text)
    if is_wanted or action is not Action.UNCHANGED:
        workspace.note(path, action, "" if action is Action.UNCHANGED else remark)
