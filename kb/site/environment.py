"""Read settings from the environment. A wrong one stops start-up with its name."""

import os
import re
import secrets
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

# Queries here are short and follow indexes. By default PostgreSQL would compile some, and scan
# whole tables for others.
_POSTGRESQL_OPTIONS = "-c statement_timeout=30s -c jit=off -c random_page_cost=1.1 -c work_mem=16MB"
_SQLITE_PRAGMAS = (
    "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32768; PRAGMA journal_size_limit=67108864; "
    # Each web thread has its own connection, and a mapped file is one cache for them all.
    "PRAGMA mmap_size=1073741824"
)
_MIN_KEY_LENGTH = 50
_SWITCH_WORDS = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    least = min(default, 1)
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(
            f"{name} must be a whole number of {least} or more, not {value!r}."
        )
    return int(value)


def switch(name: str, default: str) -> bool:
    value = text(name, default)
    if value.lower() not in _SWITCH_WORDS:
        raise ImproperlyConfigured(f"{name} must be on or off, not {value!r}.")
    return _SWITCH_WORDS[value.lower()]


def choice(name: str, *choices: str) -> str:
    """Read a setting that must be one of the choices. The first is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}, not {value!r}.")
    return value


def url(name: str, *schemes: str) -> str:
    """Read a URL. An error never repeats the value, which may hold a password."""
    value = text(name)
    try:
        scheme = urlsplit(value).scheme
        _port = urlsplit(value).port  # Raises if it is not a valid port.
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} has a wrong host or port. Percent-encode any password in it."
        ) from None
    if value and (scheme not in schemes or "://" not in value):
        raise ImproperlyConfigured(
            f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}."
        )
    return value


def site_url() -> str:
    value = url("DEJALOG_URL", "http", "https").rstrip("/")
    if value and (not urlsplit(value).hostname or any(urlsplit(value)[2:])):
        raise ImproperlyConfigured(
            "DEJALOG_URL must be a host's address with no path, such as https://kb.example.org."
        )
    return value


def embedding_url() -> str:
    """Return the full address of the route, from a server's, its /v1 or the route itself."""
    if not (address := url("DEJALOG_EMBEDDING_URL", "http", "https").rstrip("/")):
        return ""
    if not text("DEJALOG_EMBEDDING_MODEL"):
        raise ImproperlyConfigured("DEJALOG_EMBEDDING_URL needs DEJALOG_EMBEDDING_MODEL.")
    base = address.removesuffix("/embeddings") if urlsplit(address).path else f"{address}/v1"
    return f"{base}/embeddings"


def allowed_hosts(name: str) -> list[str]:
    entries = text(name).lower().replace(",", " ").split()
    for entry in entries:
        try:
            re.fullmatch(r"[\w.-]+", entry) or ip_network(entry, strict=False)
        except ValueError:
            raise ImproperlyConfigured(
                f"{name} takes host names and networks, not {entry!r}."
            ) from None
    return entries


def folder(name: str) -> Path | None:
    path = Path(text(name)).expanduser().absolute() if text(name) else None
    if path and not path.is_dir():
        raise ImproperlyConfigured(f"{name} must be a folder, and {path} is not one.")
    return path


def data_folder() -> Path:
    given = text("DEJALOG_DATA_DIR") or user_data_path("dejalog", appauthor=False)
    data_dir = Path(given).expanduser().absolute()
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot create {data_dir}: {error.strerror}. Set DEJALOG_DATA_DIR."
        ) from None
    if not os.access(data_dir, os.W_OK):
        raise ImproperlyConfigured(f"Cannot write to {data_dir}. Set DEJALOG_DATA_DIR.")
    return data_dir


def secret_key(data_dir: Path) -> str:
    if given := text("DEJALOG_SECRET_KEY"):
        if len(given) < _MIN_KEY_LENGTH:
            raise ImproperlyConfigured(
                f"DEJALOG_SECRET_KEY must have {_MIN_KEY_LENGTH} characters or more."
            )
        return given
    path = data_dir / "secret-key"
    with FileLock(data_dir / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def database(data_dir: Path) -> dict[str, Any]:
    if address := url("DATABASE_URL", "postgres", "postgresql"):
        config: dict[str, Any] = environ.Env.db_url_config(address)
        defaults = {
            "pool": {"min_size": 1, "max_size": 10, "timeout": 10},
            "options": _POSTGRESQL_OPTIONS,
        }
        return config | {
            "OPTIONS": defaults | config.get("OPTIONS", {}),
            "CONN_HEALTH_CHECKS": True,
        }
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_dir / "dejalog.sqlite3",
        "CONN_MAX_AGE": None,
        # A deferred transaction that turns into a writer fails at once instead of waiting its turn.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": _SQLITE_PRAGMAS,
        },
    }


def mail(site_url: str) -> dict[str, Any]:
    """Return Django's EMAIL_ settings, or nothing if the site sends no e-mail."""
    if not (address := url("DEJALOG_EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")):
        return {}
    if not site_url:
        raise ImproperlyConfigured(
            "DEJALOG_EMAIL_URL needs DEJALOG_URL, for the links in each message."
        )
    config = environ.Env.email_url_config(address)
    return {name: value for name, value in config.items() if value} | {"EMAIL_TIMEOUT": 15}


def identity_providers() -> dict[str, Any]:
    if not (server := url("DEJALOG_OIDC_URL", "https", "http")):
        return {}
    app = {
        "provider_id": "sso",
        "name": text("DEJALOG_OIDC_NAME", "SSO"),
        "settings": {"server_url": server.rstrip("/")},
    }
    for key, name in (("client_id", "DEJALOG_OIDC_CLIENT_ID"), ("secret", "DEJALOG_OIDC_SECRET")):
        if not text(name):
            raise ImproperlyConfigured(f"DEJALOG_OIDC_URL needs {name}.")
        app[key] = text(name)
    return {"openid_connect": {"APPS": [app], "OAUTH_PKCE_ENABLED": True}}


def attachment_storage() -> dict[str, Any]:
    """Return the storage backend's settings. Keys and region come from the AWS_ variables."""
    if not (address := url("DEJALOG_S3_URL", "s3")):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    if not (bucket := urlsplit(address).netloc):
        raise ImproperlyConfigured("DEJALOG_S3_URL must name a bucket, as in s3://bucket/prefix.")
    return {
        "BACKEND": "kb.site.storage.Bucket",
        "OPTIONS": {"bucket_name": bucket, "location": urlsplit(address).path.strip("/")},
    }
