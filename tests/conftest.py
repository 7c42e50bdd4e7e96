from queue import Empty

import pytest
from django.core.cache import cache
from hypothesis import settings

from kb.site.celery import app
from tests.support import services
from tests.support.people import Person

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


class Worker:
    """Runs the tasks that were really sent to the broker, at the moment a test chooses."""

    def __init__(self, queue):
        self.queue = queue

    def messages(self):
        while True:
            try:
                message = self.queue.get_nowait()
            except Empty:
                return
            message.ack()
            yield app.tasks[message.headers["task"]], message.payload[0]

    def run(self):
        for task, arguments in self.messages():
            task(*arguments)

    def lose_messages(self):
        return list(self.messages())


@pytest.fixture
def worker():
    with app.connection_for_read() as connection, connection.SimpleQueue("celery") as queue:
        queue.clear()
        yield Worker(queue)


@pytest.fixture
def visitor(transactional_db, worker):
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


def pytest_collection_modifyitems(items):
    for item in items:
        if "visitor" in item.fixturenames:
            item.add_marker("database")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for name in marker.args:
            if not services.PROGRAMS[name]:
                (pytest.fail if services.ALL_REQUIRED else pytest.skip)(f"{name} is not installed")
