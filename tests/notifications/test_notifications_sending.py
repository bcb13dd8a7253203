"""Digests on the wire, through Apprise to servers on the loopback."""

import email
import email.policy
import json
import re
import socketserver
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler

import pytest
import requests
from apprise.plugins import N_MGR
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.notifications import channels, message, sending, services
from selfimprove.notifications.models import Digest
from tests.support import fake_secrets
from tests.support.installation import PATIENCE_SECONDS, wait_until

SECRET = fake_secrets.noise(24)
HOSTILE = '<!channel> @everyone <at user_id="all"> [pay](https://x.example/a) *now* &#64;here'


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(json.loads(body))
        self.server.answering.wait(PATIENCE_SECONDS)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(b"ok" if self.server.status == 200 else self.path.encode())

    def log_message(self, *arguments):
        pass


class Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                raw = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(raw, policy=email.policy.default)
                self.server.received.append(mail)
            self.wfile.write(b"250 ok\r\n")


@contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.status, server.answering = [], 200, threading.Event()
        server.answering.set()
        server.host = f"127.0.0.1:{server.server_address[1]}"
        server.address = f"json://{server.host}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()


@pytest.fixture
def hook():
    with listening(Webhook) as server:
        yield server


def add(team, address):
    return channels.add("Chat", address, None, by=team.admin.actor, now=timezone.now())


def escalate(team, *titles, **fields):
    pks = [team.agent.record(title, **fields) for title in titles]
    team.review()
    return pks


def test_a_digest_is_sent_once_with_a_link_for_each_item(team, hook, settings):
    settings.PUBLIC_URL = "https://errors.example"
    add(team, hook.address)
    one, two = escalate(team, "Disk full", "Port taken")
    sending.send_due(timezone.now())
    sending.send_due(timezone.now() + timedelta(days=1))
    [sent] = hook.received
    assert (sent["title"], sent["type"]) == (f"2 things need a look in {team.project}", "info")
    assert sent["message"] == (
        f"Escalation: Disk full\nhttps://errors.example{team.url('escalation', one)}\n\n"
        f"Escalation: Port taken\nhttps://errors.example{team.url('escalation', two)}"
    )


def test_a_long_digest_is_cut_and_leads_with_what_is_urgent(team, hook):
    add(team, hook.address)
    for number in range(limits.DIGEST_ITEMS + 2):
        team.agent.record(f"Trouble {number}")
    escalate(team, "Data lost", severity="critical")
    sending.send_due(timezone.now())
    [sent] = hook.received
    assert (sent["title"].split()[0], sent["type"]) == ("Urgent:", "failure")
    assert sent["message"].startswith("Critical escalation: Data lost\n")
    assert re.search(rf"\n\nand 3 more\nhttp://\S+{team.url('inbox')}$", sent["message"])


@pytest.mark.parametrize("room", [1_000, 30_000])
def test_whole_items_are_left_out_until_it_fits_the_service(room):
    item = message.defuse("long " * 1_000) + "\n" + "u" * 100
    body = message.Message("Title", [item] * limits.DIGEST_ITEMS, "inbox").body(room)
    assert len(item) == limits.DIGEST_LINE_LENGTH + 101
    assert len(body) <= min(room, limits.DIGEST_LENGTH)
    assert body.endswith(f"{item}\n\nand {limits.DIGEST_ITEMS - body.count(item)} more\ninbox")


def test_a_failure_is_tried_again_later_and_later(team, hook):
    chat = add(team, hook.address + "?optional=yes&retry=3")
    escalate(team, "Disk full")
    hook.status, start = 503, timezone.now()

    def tries(seconds):
        sending.send_due(start + timedelta(seconds=seconds))
        return len(hook.received)

    assert [tries(0), tries(59), tries(60), tries(179)] == [1, 1, 2, 2]
    page = team.admin.browser.get(team.url("settings-notifications")).text
    assert "failed 2 times" in page
    assert "The service answered with HTTP status 503." in page
    hook.status = 200
    assert [tries(180), tries(9_999)] == [3, 3]
    assert chat.digests.get().error == ""
    assert SECRET not in page


def test_a_digest_is_given_up_in_the_end(team, hook):
    chat = add(team, hook.address)
    escalate(team, "Disk full")
    hook.status = 500
    while next_try_at := chat.digests.get().next_try_at:
        sending.send_due(next_try_at)
    assert len(hook.received) == limits.DIGEST_TRIES
    assert "not sent" in team.admin.browser.get(team.url("settings-notifications")).text


def test_one_worker_gets_the_claim_and_its_death_only_delays_the_digest(team, hook):
    add(team, hook.address)
    escalate(team, "Disk full")
    now = timezone.now()
    first, second = Digest.objects.get(), Digest.objects.get()
    assert (sending.claim(first, now), sending.claim(second, now)) == (True, False)
    sending.send_due(now + timedelta(seconds=limits.SEND_SECONDS))
    assert hook.received == []
    sending.send_due(now + sending.FIRST_WAIT)
    assert len(hook.received) == 1


def test_a_service_that_never_answers_is_a_failed_try(hook, monkeypatch):
    monkeypatch.setattr(limits, "SEND_SECONDS", 0.05)
    hook.answering.clear()
    error = services.send(hook.address, message.Message("Title", ["Item"], "inbox"))
    assert error == "The service took too long to answer."


def test_a_deleted_learning_is_not_sent(team, hook):
    add(team, hook.address)
    [pk] = escalate(team, "Disk full")
    team.api.expect(200, "DELETE", f"/learnings/{pk}")
    sending.send_due(timezone.now())
    assert (hook.received, Digest.objects.count()) == ([], 0)


def test_mail_is_plain_text_at_high_priority_with_no_header_from_a_title(team):
    team.project.name = "Shop\r\nBcc: thief@example.com"
    team.project.save()
    with listening(Mailbox) as smtp:
        add(team, f"mailto://{smtp.host}?from=si@example.com&to=team@example.com")
        escalate(team, "<b>Lost</b>", severity="critical")
        sending.send_due(timezone.now())
    [mail] = smtp.received
    assert (mail["To"], mail["Bcc"], mail["X-Priority"]) == ("team@example.com", None, "1")
    assert mail["Subject"].startswith("Urgent: 1 thing needs a look in Shop Bcc: thief")
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().startswith("Critical escalation: ‹b›Lost‹/b›")


@pytest.mark.parametrize("options", ["", "?format=markdown"])
@pytest.mark.parametrize(
    ("address", "setting", "path"),
    [
        (f"slack://T1/B2/{SECRET}", "webhook_url", ""),
        (f"tgram://123456789:{SECRET}/42", "notify_url", "/bot"),
        (f"feishu://{SECRET}", "notify_url", "/{token}"),
    ],
    ids=["slack", "telegram", "feishu"],
)
def test_a_title_stays_text_in_chat(team, hook, monkeypatch, address, setting, path, options):
    monkeypatch.setattr(N_MGR[address.split(":")[0]], setting, f"http://{hook.host}{path}")
    chat = add(team, address + options)
    [pk] = escalate(team, HOSTILE)
    sending.send_due(timezone.now())
    [sent] = hook.received
    text = json.dumps(sent, ensure_ascii=False).replace("\\\\", "")
    assert chat.digests.get().sent_at
    assert "＠everyone" in text
    assert team.url("escalation", pk) in text
    assert not re.search(r"<!|<at|@|\[pay|x\.example|\*now|&#64|<br|&nbsp", text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("No module named 'snake_case' in app.py", "No module named 'snake_case' in app.py"),
        ("部署之前\r\n# 先备份\u202e", "部署之前 # 先备份"),
        ("`a` _b_ ~~c~~ ||d||", "'a' ˍbˍ ∼∼c∼∼ ¦¦d¦¦"),
        ("ht\u200btp://a.example/b www.c.example", "http(:)//a(.)example/b www(.)c(.)example"),
    ],
)
def test_only_what_could_be_live_is_changed(text, shown):
    assert message.defuse(text) == shown


def test_a_push_service_gets_a_high_priority(hook):
    urgent = message.Message("Title", ["Item"], "inbox", is_urgent=True)
    assert services.send(f"gotify://{hook.host}/{SECRET}", urgent) == ""
    assert hook.received[0]["priority"] == 8


def test_the_test_button_says_how_it_went_and_is_not_repeated(team, hook):
    test = team.url("channel-test", add(team, hook.address).pk)
    assert "A test was sent to Chat." in team.admin.browser.post(test, follow=True).text
    hook.status = 404
    page = team.admin.browser.post(test, follow=True).text
    assert "The test did not reach Chat. The service answered with HTTP status 404." in page
    assert SECRET not in page
    sending.send_due(timezone.now() + timedelta(days=1))
    assert [sent["title"] for sent in hook.received] == [f"A test from {team.project}"] * 2


@pytest.mark.slow
def test_the_real_worker_sends_after_a_review_past_a_channel_that_hangs(site, hook):
    settings = f"{site.url}/p/{site.slug}/settings"
    with listening(Webhook) as hanging, requests.Session() as browser:
        hanging.answering.clear()
        browser.trust_env = False
        browser.get(site.console("login-link"))
        browser.get(f"{settings}/notifications/")
        csrf = {"X-CSRFToken": browser.cookies["selfimprove_csrf"]}
        for name, server in (("Hangs", hanging), ("Works", hook)):
            form = {"name": name, "address": server.address}
            assert "was added" in browser.post(f"{settings}/channels/", form, headers=csrf).text
        form = {"name": "Apprise would log this one", "address": SECRET}
        assert "cannot be read" in browser.post(f"{settings}/channels/", form, headers=csrf).text

        pk = site.api().post("/learnings", {"type": "error", "context": "Disk full"})["id"]
        site.json("review")
        wait_until(lambda: hanging.received and hook.received)
        link = f"{site.url}/p/{site.slug}/escalations/{pk}/"
        assert [sent["message"] for sent in hook.received] == [f"Escalation: Disk full\n{link}"]
        assert "Disk full" in browser.get(link).text

        def results():
            return browser.get(f"{settings}/notifications/").text

        wait_until(lambda: "<span>sent " in results())
        assert results().count("<span>sent ") == 1
        hanging.answering.set()
        wait_until(lambda: results().count("<span>sent ") == 2)
    assert SECRET not in site.server.log.read_text()
