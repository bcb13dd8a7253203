"""Keeping any text whole inside a Markdown entry: what could pass for structure is quoted."""
# ruff: noqa: RUF001

import re

_PLAIN_LINE = re.compile(r"(?!\d+[.)])[^\W_][^:：|<]*+(?<!\s)|")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^\n`]*+\n")


def protect(text: str) -> str:
    """Quote a text as the body of a section. `restore` gives it back exactly."""
    lines = text.split("\n")
    if text == text.strip() and all(_PLAIN_LINE.fullmatch(line) for line in lines):
        return text
    return "\n".join(f"> {line}" if line else ">" for line in lines)


def fence(text: str) -> str:
    """Put a program's output in a code fence. `restore` gives it back exactly."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    mark = "`" * max(3, longest + 1)
    return f"{mark}\n{text}\n{mark}"


def restore(body: str) -> str:
    """Unquote a body that is one quotation or one fence."""
    lines = body.split("\n")
    if all(line.startswith(">") for line in lines):
        return "\n".join(line[1:].removeprefix(" ") for line in lines)
    if (opening := _FENCE.match(body)) and lines[-1].strip() == opening[1]:
        inside = lines[1:-1]
        if not any(line.lstrip().startswith(opening[1]) for line in inside):
            return "\n".join(inside)
    return body
