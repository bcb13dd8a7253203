"""Where the home folder is. Not in `home`, as the check before each call cannot afford pathlib."""
# ruff: noqa: PTH100, PTH111, PTH118

import os
import sys


def path() -> str:
    if chosen := os.environ.get("SELFIMPROVE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "darwin":
        data = os.path.expanduser("~/Library/Application Support")
    else:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "selfimprove")
