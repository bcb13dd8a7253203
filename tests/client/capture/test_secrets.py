import base64
import os
from urllib.parse import quote

import pytest

from selfimprove.client.capture import secrets
from selfimprove.core.redaction import MARK

TYPED = "winter" + "2031&x"  # no rule takes it for a secret


@pytest.fixture
def repo(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "api").mkdir()
    return tmp_path


def clean(text, cwd=""):
    return secrets.clean(text, 1000, cwd=str(cwd))


@pytest.mark.parametrize("spell", [str, quote, lambda it: base64.b64encode(it.encode()).decode()])
def test_a_credential_of_the_environment_goes_wherever_it_stands(monkeypatch, spell):
    monkeypatch.setenv("BILLING_API_KEY", TYPED)
    assert clean(f"no account {spell(TYPED)} here") == f"no account {MARK} here"


@pytest.mark.parametrize(
    "content",
    [
        "DB_PASSWORD=§",
        "\ufeffDB_PASSWORD=§\r\nPORT=1\r\n",
        "# a note\nexport DB_PASSWORD = § # staging",
        'A="two\nlines"\nDB_PASSWORD="§"',
        "DB_PASSWORD=§\t# staging",
        "STRIPE_SECRET='§'",
        "DATABASE_URL=postgres://ann:§@db.example.com/shop",
    ],
)
@pytest.mark.parametrize("name", [".env", ".env.local", "api/.env", "prod.env", ".env-staging"])
def test_a_credential_of_the_repos_env_file_goes(repo, name, content):
    assert TYPED in clean(f"got {TYPED}", repo / "api")
    (repo / name).write_text(content.replace("§", TYPED))
    assert clean(f"got {TYPED}", repo / "api") == f"got {MARK}"


@pytest.mark.parametrize(
    "setting",
    [
        "DB_PASSWORD=postgres",
        "DB_PASSWORD=a1b2c3",
        "API_TOKEN=change-me-later",
        "DB_HOST=db2.example.com",
        "KEY_FILE=/run/keys/a1.pem",
        "GOOGLE_CREDENTIALS=/run/keys/a1.json",
    ],
)
def test_words_short_values_and_other_settings_stay(repo, setting):
    (repo / ".env").write_text(setting)
    text = f"got {setting.partition('=')[2]}"
    assert clean(text, repo) == text


def test_an_example_file_a_folder_and_a_pipe_are_not_read(repo):
    (repo / ".env.example").write_text(f"DB_PASSWORD={TYPED}")
    (repo / ".env").mkdir()
    os.mkfifo(repo / ".env.local")
    assert clean(TYPED, repo) == TYPED


def test_known_secrets_go_from_every_string_of_a_request():
    body = {"a": [{"b": f"x {TYPED}"}], "n": 1}
    assert secrets.hide(body, frozenset([TYPED])) == {"a": [{"b": f"x {MARK}"}], "n": 1}
