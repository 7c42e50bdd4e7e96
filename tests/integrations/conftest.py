import pytest
from django.utils import timezone

from kb import tasks
from kb.models import Connection
from tests.support.hosts import TOKEN, Host
from tests.support.stand_in import stand_in


@pytest.fixture
def host(request, visitor, settings):
    settings.WEBHOOK_ALLOW = ["127.0.0.1"]
    host = getattr(request, "param", Host)()
    with stand_in(host.answer) as host.server:
        yield host


@pytest.fixture
def connect(admin, host):
    def connect(**fields):
        form = {"kind": host.kind, "address": host.address, "space": "general", "token": TOKEN}
        form |= {"closed_as": "resolved", "replies": "off"}
        return admin.browser.post("/sources/", form | fields)

    return connect


@pytest.fixture
def sync(worker):
    def sync():
        Connection.objects.update(due_at=timezone.now())
        worker.run()
        tasks.sync_source()
        return Connection.objects.first()

    return sync
