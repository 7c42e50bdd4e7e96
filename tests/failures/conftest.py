import pytest

from tests.support.people import Person


@pytest.fixture
def ci(visitor):
    return Person("ci")
