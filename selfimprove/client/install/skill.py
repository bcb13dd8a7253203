"""The skill's text. Its last line is a checksum, which tells our copy from one a person edited."""

import hashlib
from importlib.resources import files
from string import Template

from selfimprove.core.text import scrub

_SEAL = "<!-- `selfimprove install` keeps this file current until you edit it. Checksum: {} -->\n"


def render(frame: str) -> str:
    """Write the skill's text with a working frame, and its checksum."""
    template = Template(files(__package__).joinpath("skill_template.md").read_text("utf-8"))
    return _sealed(template.substitute(frame=scrub(frame).strip()) + "\n")


def is_untouched(text: str) -> bool:
    """Say whether the skill's text still matches its checksum."""
    text = text.replace("\r\n", "\n")  # git may have converted the line ends
    return text == _sealed(text[: text.rfind("<!--")])


def _sealed(text: str) -> str:
    """Append the text's checksum."""
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:12])
