"""Django's settings. docs/settings.md lists the variables that they read."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from selfimprove.core import home, limits

django_stubs_ext.monkeypatch()  # lets annotations such as ModelAdmin[Token] run
env = environ.Env()

DATA_DIR = home.location()
SCANNER_CACHE_DIR = DATA_DIR / "scanner"
SECRET_KEY_FILE = DATA_DIR / "secret-key"
ADDRESS_FILE = DATA_DIR / "address"  # where `serve` last listened

# A wheel holds templates/ and static/ inside the package; a checkout holds them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = SECRET_KEY_FILE.read_text() if SECRET_KEY_FILE.exists() else ""

PUBLIC_URL = env.str("SELFIMPROVE_PUBLIC_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.list("SELFIMPROVE_ALLOWED_HOSTS", default=[])
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
# The one address whose X-Forwarded-For and X-Forwarded-Proto the web server believes.
PROXY = env.str("SELFIMPROVE_PROXY", default="")
if PROXY and SESSION_COOKIE_SECURE:  # with no proxy to say which requests were secure, it'd loop
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^api/", "^healthz$"]  # for this machine's client and its monitor
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Browsers share cookies between the ports of localhost, where other Django sites may run.
SESSION_COOKIE_NAME = "selfimprove_session"
CSRF_COOKIE_NAME = "selfimprove_csrf"

RATE_LIMIT = env.int("SELFIMPROVE_RATE_LIMIT", default=limits.RATE_LIMIT)

MODEL = env.str("SELFIMPROVE_MODEL", default="")
MODEL_URL = env.str("SELFIMPROVE_MODEL_URL", default="")
MODEL_KEY = os.environ.get("SELFIMPROVE_MODEL_KEY", "")  # `env` would expand a leading $

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "django_q",
    "ninja",
    "template_partials",
    "selfimprove.projects",
    "selfimprove.llm",
    "selfimprove.memory",
    "learnings",
    "reviews",
    "selfimprove.rules",
    "selfimprove.notifications",
    "selfimprove.crons",
    "selfimprove.transfer",
    "selfimprove.erasure",
    "selfimprove.server",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "selfimprove.api.errors.json_errors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "selfimprove.server.middleware.OutageMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "selfimprove.urls"
WSGI_APPLICATION = "selfimprove.wsgi.application"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "selfimprove.server.navigation.context",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

DATABASE_CLIENT_NAME = "selfimprove"  # by which a restore finds servers on other machines
if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "selfimprove.server.sqlite3", "NAME": DATA_DIR / "selfimprove.db"}
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A transaction takes the write lock at its start and waits for it. With Django's defaults it
    # would fail as soon as it met another writer half-way.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        **DATABASES["default"].get("OPTIONS", {}),
        "application_name": DATABASE_CLIENT_NAME,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = limits.SIGN_IN_LINK_HOURS * 3600

AXES_FAILURE_LIMIT = limits.SIGN_IN_TRIES
AXES_COOLOFF_TIME = limits.SIGN_IN_PAUSE_MINUTES / 60
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "projects/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

TIME_ZONE = "UTC"
USE_I18N = False

Q_CLUSTER = {
    "name": "selfimprove",
    "label": "Task queue",
    "orm": "default",
    "broker_class": "selfimprove.crons.liveness.Broker",
    "workers": 2,  # one stays free for the watchdog while the other reviews
    "timeout": limits.TASK_SECONDS,
    # django-q2 starts its retry clock when it fetches a task, not when the task starts. These keep
    # a slow task from being handed out again; our own claims make it harmless if it is.
    "retry": 3 * limits.TASK_SECONDS + 60,
    "queue_limit": 1,
    "bulk": 1,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "poll": 1,
    "save_limit": -1,  # keep only failures: our own tables record the work that was done
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {
        "no_outages": {  # they are logged with their cause
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", None) != 503,
        }
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain"},
        "none": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # These two quote the addresses of notification channels.
        "apprise": {"handlers": ["none"], "propagate": False},
        "urllib3": {"level": "ERROR"},
        "axes": {"level": "ERROR"},  # its warnings quote the name typed, sometimes a password
        # Its warnings quote paths, such as sign-in links.
        "django.request": {"level": "ERROR", "filters": ["no_outages"]},
        "waitress.queue": {"level": "ERROR"},
    },
}
