import pytest

from tests.support.people import Person
from tests.support.spaces import add_space


@pytest.fixture
def colleague(visitor):
    return Person("cy")


@pytest.fixture
def lead(visitor):
    return Person("dee")


@pytest.fixture
def acme(admin, asker, colleague, lead):
    """A customer's private space. The helper is outside it."""
    return add_space(admin, "acme", private=True, members=[asker, colleague], maintainers=[lead])


@pytest.fixture
def tools(admin):
    return add_space(admin, "tools")
