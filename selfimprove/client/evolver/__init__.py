"""The evolver: have this person's own agent repair or improve a repo, one cycle at a time.

`cycle` reads like the steps in docs/run-the-evolver.md. The server keeps the record and hands out
evidence. Every command comes from `settings`, which only this machine's user writes.
"""
