"""Telling a file's template and instructions from what somebody wrote in it."""

import re

_INSTRUCTIONS = re.compile(
    r"""(?:(?:new|entry|entries|log|logging|lesson|learning|error|file|request|id|quick|status
            |priority|area|category|severity|promotion|skill|extraction|feature|review|minimal)\ )*
        (?:format|formats|template|templates|schema|structure|definitions?|legend|guidelines?|guide
            |instructions|usage|fields|values|levels|checklist|categories|statuses|reference)
        (?:\ (?:for|of|per)\ .*)?
    |how\ (?:to\ (?:use|add|log|write|record|update|maintain|read)(?:\ (?:this|it|an?|new|the\ log
            |entries|lessons)\b.*)?|(?:this|it)\ (?:\w+\ )?works)
    |when\ to\ (?:log|add|update|record|promote).*|about(?:\ this\ \w+)?|purpose|index|contents
    |table\ of\ contents|toc|statistics|stats|success\ metrics|examples?(?:\ entry|\ entries)?
    |(?:记录|記錄|条目)?(?:格式|模板|範本)(?:说明|說明)?
    |使用(?:说明|說明|方法)|说明|說明|目录|状态定义|示例
    |vorlage|modèle|plantilla|formato""",
    re.VERBOSE,
)
_LEAD_IN = re.compile(
    r"\b(?:entry|format|template|fields|categories|this file|when|here)\b[^.\n]*:\W*$",
    re.IGNORECASE,
)
_BLANK_HEADING = re.compile(
    r"\W*+(?:\w{1,8}\W{1,3})?YYYY|\W*+[A-Z]{1,4}-?(?:X{3}|N{3})\b", re.IGNORECASE
)
_BLANK = re.compile(
    r"""<[^<>]*+>|\{\{?[^{}:]*+\}\}?|\[[^\[\]]*+\]|\W*+
    |\W*+(?:none|nothing|empty|n/a|tbd|todo|pending|placeholder|(?:暂|暫|尚)?(?:无|無)(?:记录|記錄)?)
        (?:\ (?:yet|so\ far|recorded|logged))*\W*+
    |\W*+no\ [\w\ ]{1,40}\ (?:yet|so\ far|recorded|logged)\W*+
    |[*_]*+\((?:none|no|nothing|empty|pending|add|to\ be|will\ be)\b[^()]*+\)[*_.]*+
    |\W*+(?:add|append)\ [\w\ ]{1,40}\ (?:here|below|above)\b.*""",
    re.IGNORECASE | re.VERBOSE,
)


def is_instructions(heading: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*+\)", "", heading[:200]).casefold())
    return _INSTRUCTIONS.fullmatch(" ".join(words)) is not None


def introduces_instructions(text: str) -> bool:
    """Check whether a text ends in a lead-in such as "Each entry should have:"."""
    return _LEAD_IN.search(text[-200:]) is not None


def is_template(heading: str) -> bool:
    """Check whether a heading is a template's, such as "[LRN-YYYYMMDD-XXX] category"."""
    return _BLANK_HEADING.match(heading) is not None


def is_blank(text: str) -> bool:
    """Check whether a text only marks where something is to be written."""
    return all(_BLANK.fullmatch(line.lstrip(" -*>").rstrip(" *")) for line in text.split("\n"))
