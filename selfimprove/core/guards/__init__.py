"""Guards: the checks that are made before an agent's tool call.

fields       a guard as data          validation   what is refused, and why
wording      a guard in plain words   calls        a tool call, whatever the runtime
matching     whether a guard stops it world        what the matcher may ask about the machine
commands     command patterns         paths        path patterns
git          what a git command does  files        the files that a shell command reads or edits
prefilter    the word test that clears most calls before any of the above is imported
"""
