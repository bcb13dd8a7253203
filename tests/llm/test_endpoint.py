import pytest

from selfimprove.llm.endpoint import parse
from selfimprove.llm.errors import Unavailable
from tests.support.scripted_model import KEY

LOCAL = "http://localhost:11434/v1"


def test_a_name_may_hold_colons_and_slashes():
    endpoint = parse(" openai:library/qwen3:8b\n", f"{LOCAL}/", "")
    assert (endpoint.provider, endpoint.name, endpoint.url) == ("openai", "library/qwen3:8b", LOCAL)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_with_no_address_it_is_the_providers_own_whatever_the_environment(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", LOCAL)
    endpoint = parse(f"{provider}:large", "", KEY)
    assert endpoint.host == f"api.{provider}.com"
    assert KEY not in f"{endpoint} {endpoint!r}"


def test_anthropics_address_may_end_in_its_version():
    assert parse("anthropic:large", LOCAL, "").url == "http://localhost:11434"


@pytest.mark.parametrize(
    ("model", "url", "key", "advice"),
    [
        ("qwen3", LOCAL, "", "openai:NAME or anthropic:NAME"),
        ("ollama:qwen3", LOCAL, "", "openai:NAME or anthropic:NAME"),
        ("openai:", LOCAL, "", "openai:NAME or anthropic:NAME"),
        (KEY, LOCAL, "", "openai:NAME or anthropic:NAME"),
        ("openai:qwen3", "localhost:11434", "", "SELFIMPROVE_MODEL_URL must"),
        ("openai:qwen3", "http://localhost:port", "", "SELFIMPROVE_MODEL_URL must"),
        ("openai:qwen3", f"http://me:{KEY}@localhost", "", "SELFIMPROVE_MODEL_URL must"),
        ("openai:qwen3", f"{LOCAL}?key={KEY}", "", "SELFIMPROVE_MODEL_URL must"),
        ("openai:qwen3", LOCAL, f"Bearer {KEY}", "SELFIMPROVE_MODEL_KEY has"),
        ("openai:qwen3", "", "", "Set SELFIMPROVE_MODEL_KEY"),
    ],
)
def test_a_wrong_variable_is_named_and_not_quoted(model, url, key, advice):
    with pytest.raises(Unavailable, match=advice) as mistake:
        parse(model, url, key)
    assert KEY not in str(mistake.value)
