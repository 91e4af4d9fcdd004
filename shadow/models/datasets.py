"""Datasets kept in the admin."""

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from chat.models import ChatLog, Thread
from shadow.evaluation.cases import Case, Dataset


class SavedDataset(models.Model):
    name = models.SlugField(
        unique=True,
        allow_unicode=True,
        help_text="Letters, digits, hyphens and underscores.",
    )
    description = models.CharField(max_length=300, blank=True)

    class Meta:
        db_table = "datasets"
        ordering = ["name"]
        verbose_name = "dataset"

    def __str__(self) -> str:
        return self.name

    def load(self) -> Dataset:
        threads = {saved.load(): saved.thread_id for saved in self.cases.order_by("pk")}
        return Dataset(self.name, tuple(threads), origins={c.id: key for c, key in threads.items() if key})


class SavedCase(models.Model):
    dataset = models.ForeignKey(SavedDataset, models.CASCADE, related_name="cases")
    question = models.TextField()
    history = ArrayField(models.TextField(), default=list, blank=True)
    page_url = models.TextField("page URL", blank=True, help_text="The page that the visitor is on, if any.")
    expected_pages = ArrayField(models.TextField(), default=list, blank=True)
    answers = ArrayField(models.TextField(), default=list, blank=True)
    required_text = ArrayField(models.TextField(), default=list, blank=True)
    forbidden_text = ArrayField(models.TextField(), default=list, blank=True)
    must_decline = models.BooleanField(default=False, help_text="The site has no answer to this question.")
    created_at = models.DateTimeField(default=timezone.now)

    # It holds a visitor's words: it outlives the pruning of its log, but not the erasure of its thread.
    turn = models.ForeignKey(ChatLog, models.SET_NULL, null=True, blank=True, related_name="cases")
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, blank=True, related_name="cases")

    class Meta:
        db_table = "dataset_cases"
        verbose_name = "dataset case"

    def __str__(self) -> str:
        return f"Case {self.pk}"  # The admin's log keeps this after an erasure, so it quotes no one.

    def load(self) -> Case:
        lists = self.history, self.expected_pages, self.answers, self.required_text, self.forbidden_text
        history, pages, answers, required, forbidden = map(tuple, lists)
        return Case(
            f"case-{self.pk}",
            self.question,
            history,
            pages,
            answers,
            required,
            forbidden,
            self.must_decline,
            page_url=self.page_url,
        )

    def clean(self) -> None:
        if not self.question:
            return  # The field has said so.
        case = self.load()
        if not case.expects_something:
            raise ValidationError("Say what a right answer is like: a page, some text, or that it declines.")
        try:
            case.check()
        except ValueError as error:
            raise ValidationError(str(error)) from None
