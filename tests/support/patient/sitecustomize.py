"""Lengthen a hook's deadlines in each process that has this folder on its PYTHONPATH.

With the real ones, what a test's hook answers would depend on how busy the machine is.
"""

from importlib.util import find_spec

if find_spec("selfimprove"):
    from selfimprove.core import limits

    limits.HOOK_SECONDS = 3.0
    limits.HOOK_WRITE_SECONDS = 2.0
