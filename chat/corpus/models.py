"""Pages, and the passages that search ranks."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import HashIndex
from django.db import models
from pgvector.django import HalfVectorField

from chat.corpus.sources import Source

PAGE_COLUMNS = (
    "g.title, g.url, g.slug, g.description, g.language, g.hash,"
    " coalesce(to_char(g.published_on, 'YYYY-MM-DD'), '')"
)
"""The fields of a `PageRef`, in order, from `pages g`."""


class Page(models.Model):
    source = models.ForeignKey(Source, models.PROTECT, related_name="pages")
    location = models.TextField()
    url = models.TextField(unique=True)
    path = models.GeneratedField(
        expression=models.Func(
            "url", models.Value("^[^/]*//[^/]*"), models.Value(""), function="regexp_replace"
        ),
        output_field=models.TextField(),
        db_persist=True,
    )
    """The URL without its origin, by which a visitor's page is looked up."""
    slug = models.TextField()
    title = models.TextField()
    language = models.TextField()
    translation_key = models.TextField()
    description = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    categories = ArrayField(models.TextField(), default=list, blank=True)
    authors = ArrayField(models.TextField(), default=list, blank=True)
    series = models.TextField(blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    published_on = models.DateField(null=True, blank=True)
    """The day as the site gives it, which in UTC may be the one before or after."""
    fingerprint = models.TextField(blank=True)
    hash = models.TextField()
    expires_at = models.DateTimeField(null=True, blank=True)
    """Set while the page is stale: it cannot be read, and its last good version is shown until then."""

    class Meta:
        db_table = "pages"
        indexes = [
            HashIndex(fields=["translation_key"], name="pages_translations"),
            models.Index(fields=["path"], opclasses=["text_pattern_ops"], name="pages_paths"),
        ]

    def __str__(self) -> str:
        return self.title


class Passage(models.Model):
    """A chunk of a page. The page's description and summary, if it has them, are its first passage."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="passages")
    position = models.PositiveIntegerField()
    headings = ArrayField(models.TextField(), default=list, blank=True)
    anchor = models.TextField(blank=True)
    text = models.TextField()
    hash = models.TextField()

    class Meta:
        db_table = "passages"

    def __str__(self) -> str:
        return f"{self.page_id}:{self.position}"


class Playground(Passage):
    """Gives the search playground its place in the admin."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = verbose_name_plural = "search playground"


class Postings(models.Model):
    """The keyword index of one range of passages, for the terms that hash to one bucket."""

    pk = models.CompositePrimaryKey("bucket", "shard")
    bucket = models.SmallIntegerField()
    shard = models.IntegerField()
    data = models.BinaryField()
    """A packed array: see `chat.corpus.index.postings`."""

    class Meta:
        db_table = "postings"
        verbose_name_plural = "postings"

    def __str__(self) -> str:
        return f"{self.bucket}/{self.shard}"


class Word(models.Model):
    """A word that some page has had, in lower case. Slips in questions are corrected from these."""

    text = models.TextField(primary_key=True)

    class Meta:
        db_table = "words"
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class VectorSet(models.Model):
    """One embedding model's vectors. There are two sets only while the model is being changed."""

    model = models.TextField(unique=True)
    local = models.BooleanField()
    dimensions = models.PositiveIntegerField()

    class Meta:
        db_table = "vector_sets"

    def __str__(self) -> str:
        return self.model


class Vector(models.Model):
    pk = models.CompositePrimaryKey("passage", "vector_set")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="vectors", db_index=False)
    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="vectors", db_index=False)
    embedding = HalfVectorField()

    class Meta:
        db_table = "vectors"

    def __str__(self) -> str:
        return f"{self.passage_id} in {self.vector_set_id}"


class IndexState(models.Model):
    """The one row that describes the index as a whole. It is absent until the first write."""

    version = models.BigIntegerField(default=0)
    """Moves, in the same transaction, with every write that could change a search's result."""
    passages = models.JSONField(default=dict)
    """How many there are in each language."""
    tokenising = models.JSONField(default=dict)
    """For each shard of the postings, the oldest `recipes.TOKENISING` that has written to it."""
    embedders = models.JSONField(default=list)
    """Each `embedding.Choice` that the vectors have followed. The last is in force."""
    profile = models.JSONField(default=dict)
    """The `Profile` that the latest sync worked out."""
    fixes = models.JSONField(default=dict, db_default={})
    """The owner's fixes that are in force, as `Rules`."""
    sample_retired = models.BooleanField(default=False, db_default=False)
    """Real content has replaced the sample blog, or the owner has deleted it, so it never comes back."""

    class Meta:
        db_table = "index_state"

    def __str__(self) -> str:
        return f"Index version {self.version}"
