"""What runtimes call their file tools, and those tools' arguments."""

EDITORS = frozenset({
    "create", "create_file", "edit", "edit_file", "multiedit", "notebookedit", "replace",
    "str_replace_editor", "write", "write_file",
})  # fmt: skip
PATCHERS = ("apply_patch", "patch")
READERS = frozenset({
    "glob", "grep", "list_directory", "ls", "notebookread", "read", "read_file", "view",
    "view_image",
})  # fmt: skip
PATH = ("file_path", "path", "filePath", "notebook_path", "absolute_path", "dir_path", "file")
FOLDER = ("workdir", "cwd", "dir_path")
NEW_TEXT = ("content", "new_string", "newText", "newString", "new_str", "new_source", "file_text")
OLD_TEXT = ("old_string", "oldText", "oldString", "old_str")
PATCH_START = "*** Begin Patch"
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"


def patch_in(arguments: object) -> str:
    """Find the patch among a call's arguments, or give ""."""
    return next((text for text in strings(arguments) if PATCH_START in text), "")


def strings(value: object) -> list[str]:
    """List all the text in a call's arguments."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []
