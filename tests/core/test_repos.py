import pytest

from selfimprove.core.repos import normalise
from tests.support import fake_secrets as fake


@pytest.mark.parametrize(
    "remote",
    [
        "example.com/acme/api",
        "https://Example.COM/acme/api.git/",
        "git@example.com:acme/api.git",
        "ssh://git@example.com:2222/acme/api",
        " git://example.com/acme/api\n",
        "https://§@example.com/acme/api",
        "https://ann:§/§@example.com/acme/api",
        "https://example.com/acme/api?token=§",
    ],
)
def test_every_spelling_of_a_remote_gives_one_name_without_credentials(remote):
    assert normalise(remote.replace("§", fake.password())) == "example.com/acme/api"


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/srv/API/", "/srv/API"),
        ("file:///srv/api", "/srv/api"),
        ("C:\\api", "C:\\api"),
        ("/", "/"),
        ("", ""),
    ],
)
def test_a_path_stays_a_path(path, name):
    assert normalise(path) == name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("git@github.com:acme/shop.git", "https://github.com/Acme/Shop.GIT"),
        ("ssh://git@ssh.github.com:443/acme/shop.git", "https://www.github.com/acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/Acme/Web/_git/shop"),
    ],
)
def test_two_addresses_of_one_repo_have_one_name(one, other):
    assert normalise(one) == normalise(other)
