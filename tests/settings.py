"""The product's own settings, cut off from any real site that the shell is set up for."""

import atexit
import os
import shutil
import tempfile

from tests.support.services import clean_environment

_environment = clean_environment()
os.environ.clear()
os.environ.update(_environment)
os.environ["DEJALOG_DATA_DIR"] = tempfile.mkdtemp(prefix="dejalog-test-")
os.environ["DEJALOG_RATE_LIMITS"] = "off"
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["DEJALOG_DATA_DIR"], ignore_errors=True)

from kb.site.settings import *  # noqa: E402, F403
from kb.site.settings import DATA_DIR, DATABASES  # noqa: E402

WEBHOOK_PATIENCE_SECONDS = 60
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not os.environ["DATABASE_URL"]:
    # A file, as in real use: an in-memory database locks differently.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
