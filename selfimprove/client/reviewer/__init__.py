"""The reviewer: the person's own agent reads what they typed, and finds the rules that last.

`reading.learn` is one run. Hooks import `settings` and `background`, so those two use only the
standard library.
"""
