"""A demo site for each test, and pages in a shared Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import services
from tests.support.site import Site


@pytest.fixture(scope="session")
def demo_data(tmp_path_factory):
    """The data folder of a new demo site. Copying it costs less than making it again."""
    site = Site(tmp_path_factory.mktemp("demo"))
    with site.serving("--demo"):
        return site.folder / "data"


@pytest.fixture
def site(request):
    return request.getfixturevalue(getattr(request, "param", "embedded_site"))


@pytest.fixture
def embedded_site(demo_data, tmp_path):
    shutil.copytree(demo_data, tmp_path / "data")
    site = Site(tmp_path)
    with site.serving():
        yield site


@pytest.fixture
def production_site(tmp_path):
    """PostgreSQL, Redis, gunicorn and a worker of its own."""
    broker_port = services.free_port()
    with services.postgres() as database, services.redis(broker_port):
        broker = f"redis://127.0.0.1:{broker_port}"
        site = Site(tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=broker)
        with site.start("dejalog", "setup", "--demo") as setup:
            assert setup.wait() == 0
        web = ["gunicorn", "kb.site.wsgi", "--threads", 4, "--bind", f"127.0.0.1:{site.port}"]
        worker = ["celery", "--app", "kb.site.celery", "worker", "--beat", "--concurrency", 1]
        with site.start(*web), site.start(*worker):
            services.eventually(lambda: site.get("/healthz"))
            yield site


# Not for the session: Django refuses queries while Playwright's event loop is running.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=services.PROGRAMS["Chromium"])


@pytest.fixture
def new_page(site, browser):
    """Opens pages that fail the test on a script error or a request to another host."""
    faults = []

    def note_error(message):
        # htmx logs these for a request that it gave up because a newer one replaced it.
        is_abort = message.text.startswith(("htmx:afterRequest", "htmx:sendAbort"))
        if message.type == "error" and not is_abort:
            faults.append(message.text)

    def new_page(**options):
        page = browser.new_context(base_url=site.url, **options).new_page()
        page.on("pageerror", faults.append)
        page.on("console", note_error)
        page.on(
            "request",
            lambda request: request.url.startswith(site.url) or faults.append(request.url),
        )
        return page

    yield new_page
    for context in browser.contexts:
        context.close()
    assert faults == []
