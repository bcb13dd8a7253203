"""Recognise, by its wording, a call that a person, their hook or their permission rule refused.

A refusal is no mistake, and the way round one is no lesson. The client goes by the runtime's own
marker. This is for results that have none: in older versions, stored or sent over the API.
"""

import re

from selfimprove.core import own_text

# Compiled on first use, as most hooks never need it.
_REFUSAL = r"""(?x)\s*+(?:<tool_use_error>|Error:\ )*+(?:
          (?:PreToolUse|PermissionRequest):\S+\ (?:hook|\[)
        | Hook\ PreToolUse:\S+\ (?:denied|blocked)
        | (?:Command|Tool\ call|\w+\ operation)\ blocked\ by\ (?:\w+\ )?(?:hook|policy|plugin)
        | Permission\ (?:to\ \w+\ (?s:.*?)|for\ this\ \w+\ (?:use\ )?)
              (?:has\ been|was)\ (?:auto-)?(?:denied|rejected)
        | \w+\ (?:in|to)\ '.*'\ was\ blocked\.\ For\ security
        | Claude\ requested\ permissions\ to
        | This\ (?:\w+\ )?command\ (?:requires\ approval|contains\ multiple\ operations)
        | A\ variable\ in\ this\ command\ can't\ be\ checked
        | File\ is\ in\ a\ directory\ that\ is\ denied\ by\ your\ permission
        | The\ user\ doesn't\ want\ to\ (?:proceed|take\ this\ action)
        | (?:exec\ command|patch)\ rejected\ by\ user | exec\ denied\b
    )"""


def is_refusal(output: str) -> bool:
    return re.match(_REFUSAL, output) is not None or own_text.is_refusal(output)
