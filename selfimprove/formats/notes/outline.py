"""A Markdown file as a tree of headings over numbered lines, with its comments left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence, html_block

BULLET = re.compile(r"( *+)(?:[-*+•]|\d{1,4}[.)、])[ \t]++")
_PASTED = re.compile(r"(?:#{1,6}|[-*])\xa0")
_RULE = re.compile(r" {0,3}(?:[-*_=] *+){3,}")
_FRONT_MATTER = re.compile(
    r"^---[ \t]*+\n++([\w-]++:.*+\n(?:(?:[\w-]++:|[ #-] ).*+\n| *+\n)*+)---[ \t]*+$", re.MULTILINE
)


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool = False

    @property
    def is_rule(self) -> bool:
        """Say whether the line is a horizontal rule."""
        return not self.is_code and _RULE.fullmatch(self.text) is not None


@dataclass
class Section:
    heading: str
    level: int  # 0 for the file itself
    number: int
    lines: list[Line] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def all_lines(self) -> list[Line]:
        """List its lines with those of its subsections, headings included."""
        lines = list(self.lines)
        for child in self.children:
            lines += [Line(child.number, f"{'#' * child.level} {child.heading}", is_code=True)]
            lines += child.all_lines()
        return lines


def parse(text: str) -> Section:
    """Parse Markdown into a tree of sections, and return its root."""
    exact = text.split("\n")
    # A pasted no-break space would hide a heading or a list item.
    texts = [line.replace("\xa0", " ") if _PASTED.match(line) else line for line in exact]
    head = _FRONT_MATTER.match(text)
    start = head[0].count("\n") + 1 if head else 0
    code, hidden, headings = _blocks("\n" * start + "\n".join(texts[start:]), texts)
    path = [Section("", 0, 1)]
    for index in range(start, len(texts)):
        if index in headings:
            section = headings[index]
            while path[-1].level >= section.level:
                path.pop()
            path[-1].children.append(section)
            path.append(section)
        elif index not in hidden:
            is_exact = index in code or texts[index].startswith(">")
            line = exact[index] if is_exact else texts[index].rstrip()
            path[-1].lines.append(Line(index + 1, line, index in code))
    return path[0]


def front_matter(text: str) -> str:
    """Return a file's front matter, even if a title has been put above it."""
    head = _FRONT_MATTER.search(text)
    return head[1] if head and len(text[: head.start()].strip().splitlines()) <= 1 else ""


def text_of(lines: Sequence[Line]) -> str:
    """Join lines, without the rules and blank lines that stand between entries."""
    filled = [index for index, line in enumerate(lines) if line.text.strip() and not line.is_rule]
    kept = lines[filled[0] : filled[-1] + 1] if filled else []
    text = "\n".join(line.text for line in kept)
    return dedent(text) if text.startswith((" ", "\t")) else text


def items(lines: Sequence[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Split lines into the outermost list items, without markers, and the lines in no list."""
    found: list[list[Line]] = []
    others: list[Line] = []
    indent, is_open, after_blank = 0, False, False
    for line in lines:
        bullet = None if line.is_code or line.is_rule else BULLET.match(line.text)
        if bullet and (not is_open or len(bullet[1]) <= indent + 1):
            found.append([line._replace(text=line.text[bullet.end() :])])
            indent, is_open = len(bullet[1]), True
        elif is_open and not line.is_rule and _continues(line, after_blank):
            found[-1].append(line._replace(text=re.sub(rf"^ {{0,{indent + 3}}}", "", line.text)))
        else:
            others.append(line)
            is_open = False
        after_blank = not line.text
    return found, others


def paragraphs(lines: Sequence[Line]) -> list[list[Line]]:
    found: list[list[Line]] = [[]]
    for line in lines:
        if line.is_code or (line.text and not line.is_rule):
            found[-1].append(line)
        else:
            found.append([])
    return [paragraph for paragraph in found if paragraph]


def _continues(line: Line, after_blank: bool) -> bool:
    """Say whether a line belongs to the list item above it."""
    return line.is_code or not line.text or line.text[0].isspace() or not after_blank


def _blocks(text: str, texts: list[str]) -> tuple[set[int], set[int], dict[int, Section]]:
    """Find the indexes of the lines that are code, those that are comments, and the headings."""
    code: set[int] = set()
    hidden: set[int] = set()
    headings = {}
    tokens = _parser().parse(text)
    for place, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "fence":
            code.update(range(first, end))
        elif token.type == "html_block":
            hidden.update(range(first, end))
        elif token.type == "heading_open" and texts[first].lstrip(" ").startswith("#"):
            headings[first] = Section(tokens[place + 1].content, int(token.tag[1]), first + 1)
    return code, hidden, headings


def _parser() -> MarkdownIt:
    """Build a parser in which dashes never make a heading, and only comments are HTML."""
    parser = MarkdownIt("commonmark").disable(["inline", "lheading", "reference"])
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.at("fence", _closed_fence, {"alt": interrupts})
    parser.block.ruler.at("html_block", _closed_comment, {"alt": interrupts})
    return parser


def _closed_fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a fence only if it is closed, so that it swallows no entry below it."""
    return any(_is_closed(state, line, mark, mark) for mark in ("```", "~~~")) and fence(
        state, line, end, silent
    )


def _closed_comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a closed comment, unless it is part of a quotation or a list item."""
    start = state.bMarks[line]
    begins_line = state.src[start - 1 : start] in ("", "\n") and not state.blkIndent
    is_comment = begins_line and _is_closed(state, line, "<!--", "-->")
    return is_comment and html_block(state, line, end, silent)


def _is_closed(state: StateBlock, line: int, opening: str, closing: str) -> bool:
    """Say whether a line opens a fence or comment that is closed later on."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith(opening, start):
        return False
    if closing not in state.env:
        state.env[closing] = state.src.rfind(closing)
    return bool(state.env[closing] >= (start if opening != closing else state.eMarks[line]))
