"""Grouping: failures of one tool and one kind get one key.

1. Unwrap the output: escapes, the runtime's envelope and log margins go.
2. Pick the error line, which becomes the title: a timeout, else a traceback's last exception, else
   the first line marked as an error. Summaries count only if nothing better was printed.
3. Make the signature: a well-known kind's fixed one, else that line with what varies masked.
4. Add who failed. A short message, or a network or permission error, belongs to the program that
   printed it. Any other is one failure, whether `make` or a git hook ran it.

All findings of one checker or test runner form one group, because which comes first is chance.
Keys carry `VERSION`, so that better rules orphan no old group.
"""

from selfimprove.core.fingerprint.keys import VERSION, Fingerprint, fingerprint

__all__ = ["VERSION", "Fingerprint", "fingerprint"]
