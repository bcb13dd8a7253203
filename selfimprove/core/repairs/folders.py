"""The advice for a path from the repo's top that was typed in another folder.

Its error only says that a path is missing, so such failures are grouped with every other wrong
path, and the group's title does not name the mistake.
"""

TITLE = "A path from the repo's top was used in another folder"
ADVICE = (
    "The shell stays in the folder of the last `cd`, where paths from the repo's top do not work. "
    "Use absolute paths, or `cd` back to the top first."
)
REMINDER = (
    "The shell is in `{wrong}`, but a path that starts with `{name}` works only from the repo's "
    "top. Change to that folder first."
)


def is_advice(text: str) -> bool:
    """Tell whether a text is the advice, or the reminder for some folder."""
    return text == ADVICE or text.endswith(REMINDER.rpartition("}")[2])
