"""Choose which of the existing rules, lessons and memory entries a question shows."""

from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.reviewer.messages import Typed
from selfimprove.core import search_terms

Item = dict[str, Any]


def related(server: Server, batch: list[Typed], room: int, *, private_memory: bool) -> list[Item]:
    """Fetch what is known in the batch's repo: all that fits, those that share most words first."""
    known: list[Item] = server.get(
        "/reviewer/known", repo=batch[0].repo, private_memory=private_memory
    )["known"]
    said = {term for message in batch for term in search_terms.for_index(message.text)}

    def share_said(item: Item) -> float:
        """Return the share of an item's terms that the messages also have."""
        terms = set(search_terms.for_index(item["text"]))
        return len(terms & said) / max(len(terms), 1)

    chosen = []
    for item in sorted(known, key=share_said, reverse=True):
        if (room := room - len(item["text"])) < 0:
            break
        chosen.append(item)
    return [item for item in known if item in chosen]
