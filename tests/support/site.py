"""Dejalog as real processes, reached as an operator and a script would reach it."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.services import clean_environment, eventually, free_port, process

CHECKOUT = Path(__file__).resolve().parents[2]
_open = build_opener(ProxyHandler({})).open


class Site:
    def __init__(self, folder, programs=Path(sys.executable).parent, **environment):
        self.folder = folder
        self.programs = programs
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = (
            clean_environment() | {"DEJALOG_DATA_DIR": str(folder / "data")} | environment
        )
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.environment |= {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
        }
        self.log = folder / "output.log"

    def run(self, *arguments, timeout=120, stdin=None, **environment):
        command = [self.programs / "dejalog", *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=timeout,
            stdin=stdin,
        )

    def token(self, user, *options):
        done = self.run("create_token", user, *options)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[-1]

    @contextmanager
    def start(self, program, *arguments, **options):
        with self.log.open("ab") as log:
            options |= {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            with process([self.programs / program, *arguments], **options) as child:
                yield child

    @contextmanager
    def serving(self, *options):
        with self.start("dejalog", "serve", "--port", self.port, *options) as server:
            eventually(lambda: server.poll() is not None or self.get("/healthz"))
            assert server.poll() is None, self.log.read_text()
            yield server

    def setup_links(self):
        return re.findall(r"http\S+/accounts/setup/\S+", self.log.read_text())

    def setup_path(self):
        return urlsplit(self.setup_links()[0]).path

    def get(self, path, headers=None):
        with _open(Request(self.url + path, headers=headers or {}), timeout=30) as response:
            return response.read().decode()

    def api(self, token, path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with _open(Request(f"{self.url}/api/v1/{path}", data, headers), timeout=30) as response:
            return json.load(response)

    def links(self, token, thread):
        def finished():
            links = self.api(token, f"threads/{thread['id']}/links/")
            return links["state"] != "pending" and links

        return eventually(finished)

    def resolve(self, token, text, answer):
        thread = self.api(token, "threads/", {"text": text})
        post = self.api(token, f"threads/{thread['id']}/posts/", {"text": answer})
        self.api(token, f"threads/{thread['id']}/accept/", {"post": post["id"]})
        assert self.links(token, thread)["state"] == "done"
        return thread
