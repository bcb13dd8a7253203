"""As much of Telegram's Bot API, on loopback, as lets people write to an OpenClaw gateway."""

import json
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.tools.runtimes import loopback

BOT = {"id": 1, "is_bot": True, "first_name": "Bot", "username": "trial_bot"}


@dataclass
class Telegram:
    url: str = ""
    updates: list = field(default_factory=list)
    replies: list = field(default_factory=list)  # what the bot has sent

    def write(self, sender, chat, text):
        """Send a message to the bot. A group's id is negative, and a person's chat has their id."""
        number = len(self.updates) + 1
        person = {"id": sender, "is_bot": False, "first_name": f"Person {sender}"}
        self.updates.append({"update_id": number, "message": _message(number, person, chat, text)})

    def answer(self, method, fields):
        match method:
            case "getMe":
                return BOT
            case "getUpdates":
                time.sleep(0.2)
                return [it for it in self.updates if it["update_id"] >= fields.get("offset", 0)]
            case "sendMessage":
                self.replies.append(fields["text"])
                return _message(-len(self.replies), BOT, int(fields["chat_id"]), fields["text"])
        return True


def _message(number, sender, chat, text):
    where = {"id": chat, "type": "supergroup" if chat < 0 else "private", "title": "The team"}
    sent = {"from": sender, "chat": where, "date": int(time.time())}
    return {"message_id": abs(number), "text": text} | sent


@contextmanager
def running():
    telegram = Telegram()

    def answer(path, body):
        result = telegram.answer(path.rpartition("/")[2], json.loads(body or "{}"))
        return json.dumps({"ok": True, "result": result})

    with loopback.serving(answer, "application/json") as telegram.url:
        yield telegram
