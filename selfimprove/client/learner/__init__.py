"""Learn guards from failed calls, with no model, and test guards on history.

`learner` decides, from calls and their results alone. `live` feeds it from hooks and scans and
keeps its state; `replay` feeds it a whole history.
"""

FOLDER = "learner"  # in the home folder
WATCHING = "watching"  # a file for each session whose next calls may hold the fix for a failure
NEWS = "news"  # a file that is there until the server has heard of the latest change
