"""A whole deployment as real processes, which a test can stop and start."""

import os
import random
import signal
import uuid

import requests

from tests.support import services
from tests.support.embeddings import MODEL, embeddings
from tests.support.hosts import TOKEN, Host
from tests.support.services import eventually
from tests.support.site import Site
from tests.support.stand_in import stand_in

# Loaded by each process of the site, as a stand-in for a bug that one post sets off.
POISON = """
import os
from kb.analysis import Analyzer
analyze = Analyzer.analyze
def failing(self, text, **options):
    if "poison" in text and os.path.exists("poisoned"):
        raise ValueError(text)
    return analyze(self, text, **options)
Analyzer.analyze = failing
"""


class Deployment:
    """One process on SQLite; or two web nodes, two workers and beat on PostgreSQL and Redis."""

    def __init__(self, folder, stack, is_cluster):
        self.stack = stack
        self.is_cluster = is_cluster
        self.processes = {}
        self.ports = [services.free_port() for _node in range(1 + is_cluster)]
        environment = {"DEJALOG_RATE_LIMITS": "on", "PYTHONPATH": str(folder)}
        self.host = Host()
        self.host.server = stack.enter_context(stand_in(self.host.answer))
        environment |= {
            "DEJALOG_WEBHOOK_ALLOW": "127.0.0.1",
            "DEJALOG_EMBEDDING_MODEL": MODEL,
            "DEJALOG_EMBEDDING_URL": stack.enter_context(stand_in(embeddings)).url,
        }
        if is_cluster:
            self.database = stack.enter_context(services.postgres())
            self.broker_port = services.free_port()
            self.start_broker()
            environment |= {
                "DATABASE_URL": self.database,
                "CELERY_BROKER_URL": f"redis://127.0.0.1:{self.broker_port}",
            }
        self.site = Site(folder, **environment)
        self.tokens = [
            self.site.token("mei", "--role", "admin"),
            self.site.token("bo", "--role", "maintainer"),
        ]
        (folder / "sitecustomize.py").write_text(POISON)
        celery = ["celery", "--app", "kb.site.celery"]
        self.commands = {"web 0": ["dejalog", "serve", "--port", self.ports[0]]}
        if is_cluster:
            self.commands = {"beat": [*celery, "beat"]}
            for number, port in enumerate(self.ports):
                self.commands[f"web {number}"] = [
                    "gunicorn",
                    "kb.site.wsgi",
                    "--bind",
                    f"127.0.0.1:{port}",
                    "--threads",
                    8,
                ]
                self.commands[f"worker {number}"] = [
                    *celery,
                    "worker",
                    "--concurrency",
                    1,
                    "--hostname",
                    f"w{number}",
                ]
        for name in self.commands:
            self.start(name)
        for port in self.ports:
            eventually(lambda port=port: self.call("GET", "me/", port=port).ok)

    def connect_source(self):
        fields = {"kind": "github", "address": self.host.address, "token": TOKEN, "site_url": ""}
        fields |= {"space": "general", "closed_as": "resolved", "replies": "off"}
        self.shell(
            "from kb.integrations.connecting import connect\n"
            f"connect(User.objects.get(username='mei'), **{fields!r})"
        )

    def start_broker(self):
        self.broker = self.stack.enter_context(services.redis(self.broker_port))

    def start(self, name):
        self.processes[name] = self.stack.enter_context(
            self.site.start(*self.commands[name], stop_signal=signal.SIGKILL)
        )

    def kill(self, name):
        os.killpg(self.processes[name].pid, signal.SIGKILL)
        self.processes[name].wait()

    def call(self, method, path, port=None, headers=None, **options):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {random.choice(self.tokens)}"} | (headers or {})
            address = f"http://127.0.0.1:{port or random.choice(self.ports)}/api/v1/{path}"
            return session.request(method, address, headers=headers, timeout=60, **options)

    def create(self, path, **body):
        """As a careful client does: one key, sent until it is acknowledged."""
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Authorization": f"Bearer {self.tokens[0]}"}
        return eventually(
            lambda: (
                (reply := self.call("POST", path, headers=headers, json=body)).ok and reply.json()
            )
        )

    def resolve(self, text):
        thread = self.create("threads/", text=text)
        self.create(
            f"threads/{thread['id']}/accept/",
            post=self.create(f"threads/{thread['id']}/posts/", text="Fix")["id"],
        )
        self.links(thread)
        return thread

    def links(self, thread):
        def finished():
            links = self.call("GET", f"threads/{thread['id']}/links/").json()
            return links.get("state") in ("done", "failed") and links

        return eventually(finished, 120)

    def shell(self, code):
        done = self.site.run("shell", "--command", f"exec({code!r}, globals())", "--verbosity", "0")
        assert done.returncode == 0, done.stderr
        return done.stdout
