"""What Gemini CLI loads from a workspace."""

import re

from selfimprove.client.runtimes.instructions import SHARED_FILE, Instructions, Read, imports

_OWN_FILE = "GEMINI.md"
# Its settings may hold comments, and a hook has no parser for those.
_FILE_NAMES = r'(?m)^(?!\s*//).*?"fileName"\s*:\s*(\[[^\]]*\]|"[^"]*")'
_PLAIN_NAME = r'"(\w[\w.-]*\.md)"'


def _files(read: Read) -> list[str]:
    """List GEMINI.md, or the files that `context.fileName` names, and AGENTS.md if imported."""
    setting = re.search(_FILE_NAMES, read(".gemini/settings.json") or "")
    names = re.findall(_PLAIN_NAME, setting[1] if setting else "") or [_OWN_FILE]
    imports_shared = any(imports(read(name) or "") for name in names)
    return [*names, SHARED_FILE] if imports_shared else names


INSTRUCTIONS = Instructions(
    signs=(_OWN_FILE, ".gemini"),
    files=_files,
    skill_folders=(".agents/skills", ".gemini/skills"),
)
