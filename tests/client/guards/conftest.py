import pytest

from tests.support.guarded import Session


@pytest.fixture
def session(site):
    return Session(site)
