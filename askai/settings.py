"""Django settings, read from the environment. RAG settings live in the database: see `chat.config`."""

from pathlib import Path

import django_stubs_ext
import environ

from askai import home
from askai.embedded.postgres import Postgres
from askai.embedded.redis import Redis

django_stubs_ext.monkeypatch()
env = environ.Env()
PACKAGE = Path(__file__).resolve().parent

ASKAI_HOME = home.folder()
ASKAI_PUBLIC_URL: str = env.str("ASKAI_PUBLIC_URL", "").rstrip("/") or home.bound_url()
ASKAI_ALLOWED_ORIGINS: list[str] = env.list("ASKAI_ALLOWED_ORIGINS", default=[])
ASKAI_TRUSTED_PROXIES: list[str] = env.list("ASKAI_TRUSTED_PROXIES", default=[])
ASKAI_CLIENT_IP_HEADER: str = env.str("ASKAI_CLIENT_IP_HEADER", "") or "X-Forwarded-For"
ASKAI_MAX_STREAMS: int = env.int("ASKAI_MAX_STREAMS", 2000)

ASKAI_MODEL: str = env.str("ASKAI_MODEL", "")
ASKAI_MODEL_BASE_URL: str = env.str("ASKAI_MODEL_BASE_URL", "")
ASKAI_MODEL_API_KEY: str = env.str("ASKAI_MODEL_API_KEY", "")
ASKAI_EMBEDDING_MODEL: str = env.str("ASKAI_EMBEDDING_MODEL", "")
ASKAI_EMBEDDING_BASE_URL: str = env.str("ASKAI_EMBEDDING_BASE_URL", "")
ASKAI_EMBEDDING_API_KEY: str = env.str("ASKAI_EMBEDDING_API_KEY", "")

LANGFUSE_BASE_URL: str = env.str("LANGFUSE_BASE_URL", "")
LANGFUSE_PUBLIC_KEY: str = env.str("LANGFUSE_PUBLIC_KEY", "")
LANGFUSE_SECRET_KEY: str = env.str("LANGFUSE_SECRET_KEY", "")

SECRET_KEY = env.str("ASKAI_SECRET_KEY", "") or home.secret_key()
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

ASKAI_EMBEDDED_POSTGRES = not env.str("DATABASE_URL", "")
ASKAI_EMBEDDED_REDIS = not env.str("REDIS_URL", "")
DATABASES = {"default": Postgres(ASKAI_HOME).django_settings() if ASKAI_EMBEDDED_POSTGRES else env.db()}
REDIS_URL: str = env.str("REDIS_URL", "") or Redis(ASKAI_HOME).url()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "askai",
    "shadow",
    "observability",
    "chat",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "askai.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the checkout's top-level templates inside this package.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates"],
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
SERVESTATIC_USE_FINDERS = True
SESSION_COOKIE_NAME = "session"
TIME_ZONE = "UTC"
