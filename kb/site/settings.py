"""Operators set the environment variables of docs/settings.md, and need not edit this file."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from issues.text.intake import largest_body
from kb.site import celery  # noqa: F401  Every process that loads the settings needs the app.
from kb.site import environment as env

django_stubs_ext.monkeypatch()
# The matcher's products are small, and threads that fight other requests for cores only slow them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_MB = 1024**2
_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

# Dejalog

DATA_DIR = env.data_folder()
PACKS_DIR = env.folder("DEJALOG_PACKS_DIR") or DATA_DIR / "packs"
GLOSSARY_FILE = DATA_DIR / "glossary.toml"
SITE_URL = env.site_url()
PROXIES = env.number("DEJALOG_PROXIES", 0)
PRIVATE_SITE = env.switch("DEJALOG_PRIVATE", "off")
OPEN_SIGNUP = env.switch("DEJALOG_SIGNUP", "off" if PRIVATE_SITE else "on")
OIDC_SIGNUP = env.switch("DEJALOG_OIDC_SIGNUP", "off")
WEBHOOK_ALLOW = env.allowed_hosts("DEJALOG_WEBHOOK_ALLOW")
WEBHOOK_PATIENCE_SECONDS = 1  # After this, a slow delivery goes on in the background.
EMBEDDING_MODEL = env.text("DEJALOG_EMBEDDING_MODEL")
EMBEDDING_URL = env.embedding_url()
EMBEDDING_KEY = env.text("DEJALOG_EMBEDDING_KEY")

MAX_TITLE_CHARACTERS = env.number("DEJALOG_MAX_TITLE_CHARACTERS", 300)
MAX_POST_BYTES = env.number("DEJALOG_MAX_POST_BYTES", 2 * _MB)
MAX_ANALYSIS_BYTES = env.number("DEJALOG_MAX_ANALYSIS_BYTES", 20 * _MB)
MAX_ANONYMOUS_ANALYSIS_BYTES = env.number("DEJALOG_MAX_ANONYMOUS_ANALYSIS_BYTES", 1 * _MB)
MAX_ATTACHMENT_BYTES = env.number("DEJALOG_MAX_ATTACHMENT_BYTES", 200 * _MB)
MAX_PICTURE_BYTES = 10 * _MB
MAX_REQUEST_BYTES = max(
    MAX_ATTACHMENT_BYTES + 2 * MAX_POST_BYTES, largest_body(max(MAX_POST_BYTES, MAX_ANALYSIS_BYTES))
)
_REQUESTS_PER_MINUTE = {
    "anonymous": 60,
    "user": 1_200,
    "page": 600,
    "poll": 3_000,
    "picture": 20,
    "anonymous-picture": 3,
}
RATE_LIMITS = _REQUESTS_PER_MINUTE if env.switch("DEJALOG_RATE_LIMITS", "on") else {}

# Django

DEBUG = False
SECRET_KEY = env.secret_key(DATA_DIR)
DATABASES = {"default": env.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = largest_body(max(MAX_POST_BYTES, MAX_ANALYSIS_BYTES))
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "issues.attachments.uploads.UnnamedFileUploadHandler",
]
ROOT_URLCONF = "kb.site.urls"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
CSRF_FAILURE_VIEW = "issues.views.errors.stale_form"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None
SECURE_SSL_REDIRECT = bool(PROXIES) and SESSION_COOKIE_SECURE
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 180 * 86_400 if SESSION_COOKIE_SECURE else 0
# HSTS for subdomains, and preloading, would bind hosts that are not this site's to decide for.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "kb",
    "issues",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "kb.site.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "issues.views.errors.RefusalMiddleware",
    "issues.views.page_limit.limit_pages",
    "allauth.account.middleware.AccountMiddleware",
    "issues.accounts.middleware.private_site",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "issues.context.site",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # Spares a collectstatic step.

MEDIA_ROOT = DATA_DIR / "attachments"
STORAGES = {
    "default": env.attachment_storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

CONTENT_SECURITY_POLICY = {
    # No form-action: browsers apply it to the redirects of an OpenID Connect sign-in, which may
    # cross several hosts.
    "DIRECTIVES": {
        **dict.fromkeys(("default-src", "base-uri", "frame-ancestors"), ("'none'",)),
        **dict.fromkeys(("script-src", "style-src", "img-src", "connect-src"), ("'self'",)),
    }
}

_MAIL = env.mail(SITE_URL)
SENDS_MAIL = bool(_MAIL)
globals().update(_MAIL)
DEFAULT_FROM_EMAIL = env.text(
    "DEJALOG_EMAIL_FROM", f"dejalog@{urlsplit(SITE_URL).hostname or 'localhost'}"
)

AUTH_USER_MODEL = "issues.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "issues.accounts.passwords.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "kb.site.logs.TextFormatter"},
        "json": {"()": "kb.site.logs.JSONFormatter"},
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": env.choice("DEJALOG_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {
        "handlers": ["console"],
        "level": env.choice("DEJALOG_LOG_LEVEL", "warning", "info", "error").upper(),
    },
    "loggers": {
        "django": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "celery": {"level": "WARNING"},
    },
}

# Accounts

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
ACCOUNT_ADAPTER = "issues.accounts.adapters.AccountAdapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", *["email"] * SENDS_MAIL, "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_MAIL else "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS: dict[str, str] | bool = (
    {} if RATE_LIMITS else False
)  # Empty keeps django-allauth's own.
ALLAUTH_TRUSTED_PROXY_COUNT = PROXIES
SOCIALACCOUNT_ADAPTER = "issues.accounts.adapters.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS = env.identity_providers()
SOCIALACCOUNT_QUERY_EMAIL = True

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["issues.api.authentication.BearerAuthentication"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "issues.api.negotiation.AlwaysJSON",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_METADATA_CLASS": None,  # The schema describes the routes, so OPTIONS need not.
    "DEFAULT_PAGINATION_CLASS": "issues.api.pagination.NewestFirst",
    "DEFAULT_PARSER_CLASSES": ["issues.api.parsers.ShallowJSONParser"],
    "DEFAULT_PERMISSION_CLASSES": ["issues.api.permissions.TokenRules"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "issues.api.schema.Schema",
    "EXCEPTION_HANDLER": "issues.api.errors.handle_exception",
    "NUM_PROXIES": PROXIES,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Dejalog",
    "DESCRIPTION": "Paste a failure, get the earlier fix. Make a token on your account page.",
    "VERSION": "1",
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "kb.api.docs.add_examples",
    ],
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["issues.api.permissions.TokenRules"],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "Status": "issues.models.Status",
        "FailureState": "kb.failures.summaries.State",
        "StateEnum": "kb.links.freshness.State.values",
        "RoleEnum": "issues.models.Role",
        "SpaceRole": "issues.models.SpaceRole",
        "FixBasis": "issues.models.FixBasis",
        "EventKind": "issues.models.Event.Kind",
        "NoticeKind": "issues.models.Notification.Kind",
        "AttachmentKind": "issues.models.Attachment.Kind",
        "OpinionKind": "kb.models.Feedback.Kind",
    },
}

# Celery

CELERY_BROKER_URL = (
    env.url("CELERY_BROKER_URL", "redis", "rediss", "memory") or "memory://localhost/"
)
_REDIS_OPTIONS = {
    # A post must not wait for a broker that is down: the sweeper sends what it could not.
    "max_retries": 0,
    "socket_connect_timeout": 2,
    "socket_timeout": 10,
    # The sweeper also makes up for lost messages. With this on, a Celery 5.7 worker that holds
    # one when the broker goes away dies while it tries to put it back.
    "ack_emulation": False,
}
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.1} if CELERY_BROKER_URL.startswith("memory:") else _REDIS_OPTIONS
)
_IN_MEMORY = "django.core.cache.backends.locmem.LocMemCache"
CACHES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": _IN_MEMORY},
    # Each process keeps its own, since a fragment's key holds all that it shows.
    "fragments": {
        "BACKEND": _IN_MEMORY,
        "LOCATION": "fragments",
        "OPTIONS": {"MAX_ENTRIES": 5_000},
    },
}
if not CELERY_BROKER_URL.startswith("memory:"):
    CACHES["default"] = {
        "BACKEND": "kb.site.cache.SharedCache",
        "LOCATION": CELERY_BROKER_URL,
        "OPTIONS": {"socket_connect_timeout": 0.25, "socket_timeout": 0.25},
    }
if CELERY_BROKER_URL.startswith("rediss:"):
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
# Celery would close the whole pool around every task. `kb.site.celery` hands connections back.
CELERY_DB_REUSE_MAX = 1_000_000
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# E-mail and large files have a queue of their own, so that they never hold up a new post.
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("celery", "slow")}
SWEEP_SECONDS = 5
CATCH_UP_SECONDS = 20
TIDY_SECONDS = 600
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "kb.tasks.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 60}},
    "tidy": {
        "task": "kb.tasks.tidy",
        "schedule": TIDY_SECONDS,
        "options": {"queue": "slow", "expires": 60},
    },
    "catch up": {
        "task": "kb.tasks.catch_up",
        "schedule": CATCH_UP_SECONDS,
        "options": {"queue": "slow", "expires": CATCH_UP_SECONDS},
    },
    "deliver": {
        "task": "kb.tasks.deliver",
        "schedule": 2,
        "options": {"queue": "slow", "expires": 10},
    },
}
