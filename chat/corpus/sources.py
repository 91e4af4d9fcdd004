"""The folders, git repositories, sitemaps and sites that content comes from."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.text import slugify

from chat.corpus import repositories, urls
from chat.providers import keys
from chat.text import recipes

SAMPLE = "askai:sample"
"""The sample blog's location, which stays the same wherever Ask AI is installed."""
SAMPLE_FOLDER = Path(__file__).with_name("sample_blog")


def todays_reading() -> int:
    return recipes.READING


class Source(models.Model):
    """A folder, git repository, sitemap or site that is synced as a whole."""

    name = models.TextField(unique=True)
    location = models.TextField(unique=True)
    login = models.TextField(blank=True, editable=False, default="", db_default="")
    """The user and token of a git URL, encrypted under the secret key."""
    base_url = models.TextField("base URL", blank=True)
    url_pattern = models.TextField("URL pattern", blank=True)
    include = ArrayField(models.TextField(), default=list, blank=True)
    exclude = ArrayField(models.TextField(), default=list, blank=True)
    guarded = models.BooleanField(default=False, db_default=False, editable=False)
    """It was added in the admin, so it may not reach the server's own network."""
    generator = models.TextField(blank=True)
    """Whose rules gave the pages their URLs."""
    synced_at = models.DateTimeField(null=True, blank=True)
    progress = models.PositiveIntegerField(null=True, editable=False)
    """The pages that the sync under way has seen."""
    complete = models.BooleanField(default=False)
    """Whether the latest sync saw the whole source and ran to its end."""
    error = models.TextField(blank=True)
    """What stopped the latest sync, or cut it short."""
    reading = models.PositiveIntegerField(default=todays_reading, editable=False)
    """The `recipes.READING` of the latest complete sync."""
    masthead = models.JSONField(default=dict, editable=False)
    """What the site says of itself, in its configuration and on its home page: a `Masthead`."""
    links_note = models.TextField(blank=True, default="", db_default="", editable=False)
    """What its links were last checked against, or why they were not."""
    links_failed_at = models.DateTimeField(null=True, editable=False)
    """When the last check of them failed, if it did."""

    class Meta:
        db_table = "sources"

    def __str__(self) -> str:
        return self.name

    @property
    def own_path(self) -> str:
        """Where Ask AI itself shows the pages of a folder that is published nowhere else."""
        return f"/pages/{self.name}"

    @property
    def is_git(self) -> bool:
        return self.location.startswith(repositories.PREFIX)

    @classmethod
    def outdated(cls) -> "models.QuerySet[Source]":
        """Those that today's readers would read differently, even if nothing in them has changed."""
        return cls.objects.filter(reading__lt=recipes.READING)

    @classmethod
    def at(
        cls,
        location: str,
        base_url: str | None = None,
        url_pattern: str | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
    ) -> "Source":
        """The source at a path or URL, not yet saved. An option that is not given keeps its last value."""
        login = ""
        if repositories.is_git(location):
            repository = repositories.parse(location)
            location, login = repository.location, repository.login
        elif urls.is_web(location):
            location = urls.checked(location, "The source")
        elif location != SAMPLE:
            location = str(Path(location).expanduser().resolve())
        source = cls.objects.filter(location=location).first() or cls(location=location, name=_name(location))
        if login:
            source.login = keys.encrypt(login)
        if base_url is not None:
            source.base_url = base_url and urls.checked(base_url, "--base-url").rstrip("/")
        if url_pattern is not None:
            source.url_pattern = url_pattern
        if include is not None:
            source.include = list(filter(None, include))
        if exclude is not None:
            source.exclude = list(filter(None, exclude))
        return source


def _name(location: str) -> str:
    label = urlsplit(location).netloc if urls.is_web(location) else Path(location).name
    label = repositories.parse(location).name if location.startswith(repositories.PREFIX) else label
    stem = "sample-blog" if location == SAMPLE else slugify(re.sub("[.:]", "-", label)) or "site"
    taken = set(Source.objects.values_list("name", flat=True))
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    return next(name for name in names if name not in taken)


class Omission(models.Model):
    """A page that the latest sync left out, and why."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="omissions")
    location = models.TextField()
    reason = models.TextField()
    is_error = models.BooleanField("error")
    """It could not be read, as opposed to being a draft or the like. The reason says whether it is shown."""

    class Meta:
        db_table = "omissions"
        verbose_name = "error or skipped page"
        verbose_name_plural = "errors and skipped pages"

    def __str__(self) -> str:
        return self.location


class LinkCheck(models.Model):
    """Whether the links to one page and its sections open on the published site."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="link_checks")
    location = models.TextField("file")
    url = models.TextField()
    """By the generator's rules."""
    mended_url = models.TextField(blank=True)
    mended_anchors = models.JSONField(default=dict)
    links = models.PositiveIntegerField(default=0)
    """How many were tried. Zero if the site would not say."""
    dead = ArrayField(models.TextField(), default=list)
    trouble = models.TextField(blank=True)
    """Why the page itself does not open."""
    version = models.TextField()
    """Of the page and of the built site, when they were compared."""
    checked_at = models.DateTimeField("checked", default=timezone.now)

    class Meta:
        db_table = "link_checks"
        default_permissions = ("view",)
        verbose_name = "dead or mended link"

    def __str__(self) -> str:
        return self.location

    @property
    def opens(self) -> bool:
        return bool(self.links) and not self.trouble

    @property
    def cause(self) -> str:
        return self.trouble or "has no such anchor"

    @property
    def mends(self) -> tuple[str, dict[str, str]]:
        return self.mended_url, self.mended_anchors
