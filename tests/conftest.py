import pytest
from django.core.cache import cache
from django.db import connections
from hypothesis import settings

from kb.site.celery import app
from tests.support import database, services
from tests.support.people import Person

pytest.register_assert_rewrite("tests.system.browser.steps")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")

QUEUES = ("celery", "slow")


class Worker:
    """Runs the tasks that were really sent to the broker, at the moment a test chooses."""

    def __init__(self, queues):
        self.queues = queues

    def messages(self, names=QUEUES):
        while waiting := [name for name in names if self.queues[name].qsize()]:
            message = self.queues[waiting[0]].get_nowait()
            message.ack()
            yield app.tasks[message.headers["task"]], message.payload[0]

    def run(self, names=QUEUES):
        for task, arguments in self.messages(names):
            task(*arguments)

    def sweep(self):
        """Run what waits for the sweeper, too."""
        app.tasks["kb.tasks.sweep"]()
        self.run()

    def lose_messages(self):
        return list(self.messages())


@pytest.fixture(scope="session", autouse=True)
def _bytecode_cache():
    with services.bytecode_cache():
        yield


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """Replaces pytest-django's fixture. Tests still commit, and cleaning up costs less."""
    with django_db_blocker.unblock():
        yield
        database.empty_tables()
        connections.close_all()


@pytest.fixture
def worker():
    with app.connection_for_read() as connection:
        worker = Worker({name: connection.SimpleQueue(name) for name in QUEUES})
        worker.lose_messages()
        yield worker


@pytest.fixture
def visitor(transactional_db, worker, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("kb.pictures.engine.is_installed", lambda: False)
    settings.MEDIA_ROOT = tmp_path / "attachments"
    cache.clear()
    return Person()


@pytest.fixture
def asker(visitor):
    return Person("ana")


@pytest.fixture
def helper(visitor):
    return Person("bo")


@pytest.fixture
def maintainer(visitor):
    return Person("mei", "maintainer")


@pytest.fixture
def admin(visitor):
    return Person("root", "admin")


def pytest_collection_modifyitems(items):
    for item in items:
        if "visitor" in item.fixturenames:
            item.add_marker("database")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for name in marker.args:
            if not services.PROGRAMS[name]:
                is_required = services.ALL_REQUIRED and name not in services.OPTIONAL
                (pytest.fail if is_required else pytest.skip)(f"{name} is not installed")
