"""`make test`: every test on SQLite, then those that use the database again on PostgreSQL."""

import os
import subprocess
import sys

from tests.support import services

WORKERS = str(min(os.cpu_count() or 1, 4))


def pytest(heading, *arguments, **environment):
    print(f"\n{heading}", flush=True)
    return subprocess.call(
        [sys.executable, "-m", "pytest", "-q", "-n", WORKERS, "--dist", "worksteal", *arguments],
        env=os.environ | environment,
    )


def main():
    needed = ("PostgreSQL", "Redis", "Chromium")
    missing = ", ".join(name for name in needed if not services.PROGRAMS[name])
    if missing and services.ALL_REQUIRED:
        return f"TEST_SERVICES=required, but these are not installed: {missing}"
    status = pytest("On SQLite", TEST_DATABASE_URL="")
    if services.PROGRAMS["PostgreSQL"]:
        with services.postgres() as url:
            status |= pytest("On PostgreSQL", "-m", "database", TEST_DATABASE_URL=url)
    print(
        f"\nLeft out, as not installed: the tests that need {missing}."
        if missing
        else "\nNothing was left out."
    )
    return status


if __name__ == "__main__":
    with services.bytecode_cache():
        sys.exit(main())
