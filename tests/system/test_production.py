"""The commands of docker-compose.yml, run as plain processes."""

import shlex
from contextlib import ExitStack

import psycopg
import pytest
import yaml

from tests.support import logs, services
from tests.support.certificates import Certificates
from tests.support.people import ids
from tests.support.site import CHECKOUT, Site

COMPOSE = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]


@pytest.mark.slow
@pytest.mark.needs("PostgreSQL", "Redis")
def test_a_post_reaches_its_link_through_postgresql_redis_and_a_worker(tmp_path):
    def command(service):
        return shlex.split(
            COMPOSE[service]["command"].replace("0.0.0.0:8000", f"127.0.0.1:{site.port}")
        )

    def is_healthy(service):
        kind, *check = COMPOSE[service]["healthcheck"]["test"]
        check = [part.replace("$$", "$").replace(":8000", f":{site.port}") for part in check]
        with site.start(*(["/bin/sh", "-c", *check] if kind == "CMD-SHELL" else check)) as probe:
            return probe.wait() == 0

    broker_port = services.free_port()
    with ExitStack() as running:
        database = running.enter_context(services.postgres())
        site = Site(
            tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=f"redis://127.0.0.1:{broker_port}/0"
        )
        with site.start(*command("migrate")) as migrate:
            assert migrate.wait() == 0
        assert len(site.setup_links()) == 1
        token = site.token("ana")
        running.enter_context(site.start(*command("web")))
        services.eventually(lambda: is_healthy("web"))

        posted_with_no_broker = site.api(token, "threads/", {"text": logs.DISK_FULL})
        services.eventually(lambda: "The broker is unreachable" in site.log.read_text())

        running.enter_context(services.redis(broker_port))
        running.enter_context(site.start(*command("worker")))
        earlier = site.resolve(token, logs.missing_header(), "Install libssl-dev.")
        thread = site.api(token, "threads/", {"text": logs.missing_header(home="/ci", pid=7)})
        (link,) = site.links(token, thread)["results"]
        assert ids([link]) == [earlier["id"]]
        assert link["answer"]["text"] == "Install libssl-dev."
        assert is_healthy("worker")
        assert COMPOSE["slow-worker"]["command"] == COMPOSE["worker"]["command"].replace(
            "queues celery", "queues slow"
        )

        assert (
            site.api(token, f"threads/{posted_with_no_broker['id']}/links/")["state"] == "pending"
        )
        assert not is_healthy("beat")
        running.enter_context(site.start(*command("beat")))
        assert site.links(token, posted_with_no_broker)["state"] == "done"
        assert is_healthy("beat")
    assert not (tmp_path / "data/dejalog.sqlite3").exists()


@pytest.mark.slow
@pytest.mark.needs("PostgreSQL", "Redis")
def test_a_worker_keeps_its_database_connections(tmp_path):
    def sessions():
        return watcher.execute("SELECT sum(sessions) FROM pg_stat_database").fetchone()[0]

    def work(count):
        threads = [site.api(token, "threads/", {"text": "Words"}) for _ in range(count)]
        assert {site.links(token, thread)["state"] for thread in threads} == {"done"}

    port = services.free_port()
    with services.postgres() as url, services.redis(port), ExitStack() as running:
        site = Site(tmp_path, DATABASE_URL=url, CELERY_BROKER_URL=f"redis://127.0.0.1:{port}")
        token = site.token("ana")
        watcher = running.enter_context(psycopg.connect(url, autocommit=True))
        running.enter_context(
            site.start("gunicorn", "kb.site.wsgi", "-b", f"127.0.0.1:{site.port}")
        )
        running.enter_context(site.start("celery", "--app", "kb.site.celery", "worker", "-c", 1))
        services.eventually(lambda: site.get("/healthz"))
        work(2)
        before = sessions()
        work(15)
        assert sessions() - before < 5


@pytest.mark.needs("Redis")
@pytest.mark.parametrize(
    ("name", "is_trusted", "connects"),
    [("127.0.0.1", True, True), ("127.0.0.1", False, False), ("other.example", True, False)],
)
def test_the_brokers_certificate_is_checked(tmp_path, name, is_trusted, connects):
    certificates = Certificates(tmp_path, name)
    port = services.free_port()
    tls = ["--tls-port", port, "--tls-auth-clients", "no"]
    tls += ["--tls-cert-file", certificates.server, "--tls-key-file", certificates.server]
    trust = {"SSL_CERT_FILE": str(certificates.authority)} if is_trusted else {}
    site = Site(tmp_path, CELERY_BROKER_URL=f"rediss://127.0.0.1:{port}", **trust)
    code = "from celery import current_app; current_app.connection_for_write().default_channel"
    with services.redis(services.free_port(), *tls):
        done = site.run("shell", "--command", code)
    assert (done.returncode == 0, "CERTIFICATE_VERIFY" in done.stderr) == (connects, not connects)
