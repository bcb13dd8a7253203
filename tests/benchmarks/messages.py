"""What people typed in the public transcripts."""

from collections import defaultdict

from selfimprove.client.transcripts import readers, records
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.findings import Origin
from tests.support.corpus import DATA, rows


class _Listener(Conversation):
    """Keeps each person's words under their line."""

    def __init__(self):
        super().__init__(Origin("", ""), {})
        self.heard = {}

    def prompted(self, words, message_id=""):
        self.heard[self.line] = words

    def objected(self, call, words, message_id=""):
        self.heard[self.line] = words


def typed():
    """The messages that the labels mark as a person's."""
    lines = defaultdict(list)
    for label in rows("labels/messages.jsonl"):
        lines[label["file"]].append(label["line"])
    heard = {name: _hear(DATA / "transcripts" / name) for name in lines}
    return [words for name in lines for line in lines[name] if (words := heard[name].get(line))]


def _hear(path):
    parsed = [records.parse(line) for line in path.read_bytes().splitlines()]
    reader = next(filter(None, map(readers.recognise, parsed)))
    listener = _Listener()
    for listener.line, record in enumerate(parsed, 1):
        reader.read(record, listener)
    return listener.heard
