"""Django settings, read from the environment. RAG settings live in the database: see `RagConfig`."""

import os
from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path

import django_stubs_ext

from askai import addresses, home
from askai.embedded.postgres import Postgres
from askai.embedded.redis import Redis

django_stubs_ext.monkeypatch()


def env(name: str) -> str:
    """Unset and empty are the same."""
    return os.environ.get(name, "").strip()


def env_list(name: str) -> list[str]:
    return env(name).replace(",", " ").split()


PACKAGE = Path(__file__).resolve().parent
# For the files of /api/docs. As an installed app, django-ninja would slow the start of every command.
NINJA = Path(str(distribution("django-ninja").locate_file("ninja")))

ASKAI_HOME = home.folder()
ASKAI_PUBLIC_URL = addresses.public_url()
ASKAI_ALLOWED_ORIGINS = env_list("ASKAI_ALLOWED_ORIGINS")
ASKAI_TRUSTED_PROXIES = addresses.networks("ASKAI_TRUSTED_PROXIES", env_list("ASKAI_TRUSTED_PROXIES"))
ASKAI_SOURCE_NETWORKS = addresses.networks("ASKAI_SOURCE_NETWORKS", env_list("ASKAI_SOURCE_NETWORKS"))
ASKAI_CHECK_LIVE_SITE = env("ASKAI_CHECK_LIVE_SITE").lower() not in ("off", "false", "no", "0")
ASKAI_CLIENT_IP_HEADER = env("ASKAI_CLIENT_IP_HEADER") or "X-Forwarded-For"
ASKAI_METRICS_TOKEN = env("ASKAI_METRICS_TOKEN")
ASKAI_ALERT_URLS = env("ASKAI_ALERT_URLS").split()  # Not at commas, which a URL may have.
ASKAI_MAX_STREAMS = int(env("ASKAI_MAX_STREAMS") or 2000)

ASKAI_MODEL = env("ASKAI_MODEL")
ASKAI_MODEL_BASE_URL = env("ASKAI_MODEL_BASE_URL")
ASKAI_MODEL_API_KEY = env("ASKAI_MODEL_API_KEY")
ASKAI_EMBEDDING_MODEL = env("ASKAI_EMBEDDING_MODEL")
ASKAI_EMBEDDING_BASE_URL = env("ASKAI_EMBEDDING_BASE_URL")
ASKAI_EMBEDDING_API_KEY = env("ASKAI_EMBEDDING_API_KEY")

LANGFUSE_BASE_URL = env("LANGFUSE_BASE_URL")
LANGFUSE_PUBLIC_KEY = env("LANGFUSE_PUBLIC_KEY")
LANGFUSE_SECRET_KEY = env("LANGFUSE_SECRET_KEY")

SECRET_KEY = env("ASKAI_SECRET_KEY") or home.secret_key()
DEBUG = False
ALLOWED_HOSTS = addresses.allowed_hosts()
CSRF_TRUSTED_ORIGINS = [ASKAI_PUBLIC_URL]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = ASKAI_PUBLIC_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains, and preloading, would bind the owner's other sites. Those are not ours to set.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

ASKAI_EMBEDDED_POSTGRES = not env("DATABASE_URL")
ASKAI_EMBEDDED_REDIS = not env("REDIS_URL")
DATABASES = {"default": addresses.database(env("DATABASE_URL") or Postgres(ASKAI_HOME).url())}
REDIS_URL = env("REDIS_URL").replace("unix://", "redis+socket://") or Redis(ASKAI_HOME).url()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "askai",
    "shadow",
    "observability",
    "chat",
    "observability.console.apps.ConsoleConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "askai.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "askai.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the checkout's top-level templates inside this package.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates", NINJA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [NINJA / "static"]
SERVESTATIC_USE_FINDERS = True
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "observability.console.locales"

SESSION_COOKIE_NAME = "session"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # Both: an office or a proxy has one address for all.
AXES_LOCKOUT_TEMPLATE = "admin/locked_out.html"
AXES_CLIENT_IP_CALLABLE = "askai.sessions.masked_address"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"traced": {"()": "askai.logs.TracedFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "traced"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{app: {"level": "INFO"} for app in ("askai", "shadow", "observability", "chat")},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},  # Not a line for each 404.
    },
}
