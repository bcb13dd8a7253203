import json
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from selfimprove.client.api import Server
from selfimprove.client.errors import Unreachable
from tests.support.installation import Installation, wait_until
from tests.support.team import failure


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def get(url):
    address = urlsplit(url)
    with closing(HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request("GET", address.path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def family(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def all_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@pytest.mark.slow
def test_a_first_run_is_private_ready_and_has_no_password(tmp_path):
    installation = Installation(tmp_path, migrated=False)
    shutil.rmtree(installation.data)
    with installation.serving() as server:
        [link] = re.findall(r"http://127\.0\.0\.1:\d+/sign-in/\S+", server.log.read_text())
        assert (get(link)[0], get(link)[0]) == (302, 410)
        assert get(server.run("login-link").stdout.strip())[0] == 302
        assert "DEBUG" not in get(f"{server.url}/no-such-page")[1]
        assert get(f"{server.url}/static/style.css")[0] == 200
        assert server.json("review")["state"] == "done"
        assert '"alive": true' in get(f"{server.url}/healthz")[1]
        modes = {
            stat.S_IMODE(path.stat().st_mode) for path in [server.data, *server.data.rglob("*")]
        }
        assert modes == {0o700, 0o600}


@pytest.mark.slow
def test_a_restart_keeps_the_data_and_key_and_follows_the_port(installation):
    with installation.serving() as server:
        server.run("run", "--", "sh", "-c", "echo 'fatal: no luck' >&2; exit 2", check=False)
        key = (server.data / "secret-key").read_text()
    with installation.serving() as server:
        assert server.json("review")["reviewed"] == 1
        assert (server.data / "secret-key").read_text() == key


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left_behind(installation, stop):
    with installation.serving() as server:
        server.json("review")
        started = family(server)
        assert len(started) > 3
        server.process.send_signal(stop)
        assert server.process.wait(60) == (-stop if stop == signal.SIGKILL else 0)
        wait_until(lambda: all_ended(started))
        assert "Traceback" not in server.log.read_text()


def test_a_killed_web_or_worker_process_is_replaced(installation):
    def answers():
        try:
            return api.post("/events", {"events": [failure()]})
        except Unreachable:
            return None

    with installation.serving() as server:
        token = server.run("token", "create", "--project", "default", "--role", "agent").stdout
        api = Server(server.url, token.strip())
        server.json("review")
        old = family(server)
        for child in psutil.Process(server.process.pid).children():
            child.kill()
        wait_until(lambda: all_ended(old))
        wait_until(answers)
        assert server.json("review")["reviewed"] == 1


def test_a_taken_port_gets_a_plain_message(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = installation.run("serve", "--port", taken.getsockname()[1], check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "--port" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["project", "create", "default"], "already exists"),
        (["project", "create", "not a slug"], "valid"),
        (["token", "create", "--project", "nowhere", "--role", "agent"], "no project nowhere"),
    ],
)
def test_a_mistaken_command_says_why(shared_server, arguments, reason):
    done = shared_server[0].run(*arguments, check=False)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (1, "", False)
    assert reason in done.stderr


def test_client_commands_load_no_django(machine):
    script = "import sys; from selfimprove.cli import cli; cli(['--help'], standalone_mode=False)"
    script += "; assert 'django' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", script], env=machine.env, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_a_second_serve_on_one_home_leaves_the_client_with_the_first(installation):
    with installation.serving("--web-only"):
        command = [*installation.command, "serve", "--port", "0", "--web-only"]
        with subprocess.Popen(command, env=installation.env, stdout=subprocess.PIPE) as second:
            greeting = second.stdout.readline().decode()
            second.terminate()
        assert "is running at" in greeting
        assert installation.url not in greeting
        assert (
            json.loads((installation.data / "client.json").read_text())["url"] == installation.url
        )
        assert (installation.data / "address").read_text() == installation.url
