"""The only code that knows Apprise. Nothing that it returns or raises quotes an address."""

import re
import time
from typing import Any

from apprise import Apprise, AppriseResult, AppriseResultStatus, NotifyFormat, NotifyType
from apprise.plugins import url_to_dict
from apprise.plugins.base import NotifyBase

from selfimprove.core import limits
from selfimprove.notifications.message import Message
from selfimprove.projects.errors import Invalid

MAIL = {"mailto", "mailtos"}
PUSH = {"ntfy", "ntfys", "gotify", "gotifys"}
WEBHOOKS = {"json", "jsons", "form", "forms"}
CHAT = {
    *("slack", "tgram", "telegram", "feishu", "lark", "discord", "gchat"),
    *("mmost", "mmosts", "workflow", "workflows"),
}
# Named one by one: Apprise also drives desktops, logs and devices, and each release adds more.
SCHEMES = MAIL | PUSH | WEBHOOKS | CHAT
FILE_OPTIONS = {"template", "attach", "pgp", "pgppub", "pgpprv", "wkd"}
# Retries are ours, and an `optional` service would report a failure as a success.
FIXED_OPTIONS = {
    "cto": limits.SEND_SECONDS / 3,
    "rto": limits.SEND_SECONDS / 3,
    "retry": 0,
    "optional": False,
}
TOO_SLOW = "The service took too long to answer."
UNREADABLE = (
    "This address cannot be read. Write it as an Apprise URL, like the examples. "
    "A webhook starts with jsons:// in place of https://."
)


def check(address: str) -> None:
    """Raise Invalid unless messages may be sent to that address."""
    _open(address, is_urgent=False)


def send(address: str, message: Message) -> str:
    """Send one message, and give what went wrong, or ""."""
    try:
        service = _open(address, is_urgent=message.is_urgent)
    except Invalid as refusal:
        return str(refusal)
    apprise = Apprise()
    apprise.add(service)
    patient_until = time.monotonic() + service.socket_read_timeout
    with apprise.notify(
        title=message.title,
        body=message.body(service.body_maxlen - len(message.title)),
        body_format=NotifyFormat.TEXT,  # so Apprise escapes it for a service that takes markup
        notify_type=NotifyType.FAILURE if message.is_urgent else NotifyType.INFO,
        timeout=limits.SEND_SECONDS,
    ) as result:
        return "" if result else _explain(result, is_slow=time.monotonic() > patient_until)


def _open(address: str, *, is_urgent: bool) -> NotifyBase:
    """Build Apprise's sender for an address, refusing kinds and options that are not allowed."""
    options = _parse(address)
    if options["schema"] not in SCHEMES:
        raise Invalid("Messages cannot be sent to this kind of address. Use one of those listed.")
    if refused := sorted(FILE_OPTIONS.intersection(options["qsd"])):
        raise Invalid(f"Leave out the option {refused[0]}: it can read files on the server.")
    if is_urgent and options["schema"] in MAIL:
        options["headers"] |= {"X-Priority": "1", "Importance": "high"}
    if is_urgent and options["schema"] in PUSH:
        options["priority"] = "high"
    if (service := Apprise.instantiate(options | FIXED_OPTIONS)) is None:
        raise Invalid(UNREADABLE)
    return service


def _parse(address: str) -> dict[str, Any]:
    try:
        options: dict[str, Any] | None = url_to_dict(address)  # type: ignore[no-untyped-call]
    except Exception:  # any service's parser may raise, and quote what it was given
        options = None
    if not options:
        raise Invalid(UNREADABLE)
    return options


def _explain(result: AppriseResult, *, is_slow: bool) -> str:
    """Word a failure ourselves, as Apprise's words can hold parts of the address."""
    # To Apprise, a read that timed out is just a failed connection.
    if is_slow or result.status == AppriseResultStatus.TIMEOUT:
        return TOO_SLOW
    said = " ".join(entry.message for entry in result.logs())
    if status := re.search(r"(?:error=|failed: )([345]\d\d)\b", said):
        return f"The service answered with HTTP status {status[1]}."
    if re.search("connection error|exception", said, re.IGNORECASE):
        return "The connection failed. Check the host, the port and any password."
    return "The service did not take the message. Check the address."
