"""Throw-away servers for tests, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psycopg

ALL_REQUIRED = os.environ.get("TEST_SERVICES") == "required"


def _find(*names, folders=()):
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def _with_pgvector(initdb):
    extension = Path(initdb or "/").resolve().parent.parent / "share/extension/vector.control"
    return initdb if extension.exists() else None


# Programs that Debian lacks, from conda-forge. CONTRIBUTING.md says how to get them.
TOOLS = Path(os.environ.get("TEST_TOOLS", "/var/tmp/dejalog-test-tools")) / "bin"
OPTIONAL = () if TOOLS.exists() else ("pgvector", "SeaweedFS", "actionlint")
MODEL_CACHE = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
PROGRAMS = {
    "PostgreSQL": _find(
        "initdb", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    ),
    "Redis": _find("redis-server", "valkey-server"),
    "Chromium": _find("chromium", "chromium-browser", "google-chrome"),
    "pgvector": _with_pgvector(shutil.which("initdb", path=TOOLS)),
    "SeaweedFS": _find("weed", folders=[TOOLS]),
    "actionlint": _find("actionlint", folders=[TOOLS]),
}


def clean_environment():
    ours = ("DEJALOG_", "CELERY_", "DATABASE_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


@contextmanager
def bytecode_cache():
    """Let child processes share compiled modules, in a temporary folder.

    This matters only under PYTHONDONTWRITEBYTECODE, which many containers set. Each process
    would then spend seconds compiling Django again.
    """
    if not os.environ.get("PYTHONDONTWRITEBYTECODE"):
        yield
        return
    with (
        tempfile.TemporaryDirectory(prefix="dejalog-bytecode-") as folder,
        patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder),
    ):
        yield


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true result of `check`. The deadline only stops a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if result := check():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"Still waiting after {seconds} s")


@contextmanager
def process(arguments, stop_signal=signal.SIGTERM, **options):
    child = subprocess.Popen(
        [str(argument) for argument in arguments], start_new_session=True, **options
    )
    try:
        yield child
    finally:
        child.send_signal(stop_signal)
        with suppress(subprocess.TimeoutExpired):
            child.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


class DatabaseURL(str):
    """Also has `crashed()`, a context in which the server is down."""


@contextmanager
def postgres(durable=False, program="PostgreSQL"):
    def start():
        server = servers.enter_context(
            process(serve, signal.SIGINT, stderr=subprocess.DEVNULL, **options)
        )
        eventually(lambda: psycopg.connect(url)).close()
        return server

    @contextmanager
    def crashed():
        running[-1].send_signal(signal.SIGQUIT)
        running[-1].wait()
        yield
        running.append(start())

    programs = Path(PROGRAMS[program]).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()
    url = DatabaseURL(f"postgresql://dejalog@127.0.0.1:{port}/postgres")
    url.crashed = crashed
    with tempfile.TemporaryDirectory(prefix="dejalog-postgres-") as folder, ExitStack() as servers:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        create = [
            programs / "initdb",
            "-D",
            "data",
            "-U",
            "dejalog",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "-N",
        ]
        subprocess.run(create, check=True, **options)
        serve = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            folder,
        ]
        if not durable:
            serve += ["-c", "fsync=off", "-c", "full_page_writes=off"]
        running = [start()]
        yield url


@contextmanager
def redis(port, *options):
    with tempfile.TemporaryDirectory(prefix="dejalog-redis-") as folder:
        serve = [PROGRAMS["Redis"], "--bind", "127.0.0.1", "--port", port, "--save", "", *options]
        with process(serve, cwd=folder, stdout=subprocess.DEVNULL) as server:
            eventually(lambda: socket.create_connection(("127.0.0.1", port))).close()
            yield server


@contextmanager
def seaweedfs(keys):
    """Yield the address of an S3 server. `keys` are the AWS_ variables of its one account."""
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    options = [f"-{name}.port={port}" for name, port in ports.items()]
    options += [f"-{name}.port.grpc={free_port()}" for name in ports]
    with tempfile.TemporaryDirectory(prefix="dejalog-s3-") as folder:
        serve = [PROGRAMS["SeaweedFS"], "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        serve += [f"-dir={folder}", "-master.volumeSizeLimitMB=16", "-volume.max=50", *options]
        serve += ["-volume.minFreeSpace=0", "-master.telemetry=false", "-s3.port.iceberg=0"]
        with process(serve, signal.SIGKILL, cwd=folder, env=keys, stderr=subprocess.DEVNULL):
            eventually(lambda: socket.create_connection(("127.0.0.1", ports["s3"]))).close()
            yield f"http://127.0.0.1:{ports['s3']}"
