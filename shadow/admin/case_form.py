"""The form for a case, and what a logged turn fills in."""

from typing import Any

from django import forms

from chat.models import ChatLog
from chat.runtime import loop
from chat.turn.history import seen_by
from shadow.evaluation.cases import MAX_EARLIER_QUESTIONS
from shadow.evaluation.lists import written
from shadow.models import SavedCase, SavedDataset

FIRST_DATASET = "regressions"


class Lines(forms.CharField):
    """A list, with one item on each line. With `lists`, a line may also be a pasted `["a", "b"]`."""

    def __init__(self, label: str, help_text: str, *, lists: bool = True) -> None:
        self._lists = lists
        widget = forms.Textarea({"rows": 2, "class": "vLargeTextField"})
        super().__init__(label=label, help_text=f"One a line. {help_text}", required=False, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        items: list[str] = []
        for line in super().clean(value).splitlines():
            try:
                listed = written(line) if self._lists else None
            except ValueError as error:
                raise forms.ValidationError(str(error)) from None
            items += [line] if listed is None else listed
        return [item.strip() for item in items if item.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(initial or ()) != (data or "").splitlines()


class CaseForm(forms.ModelForm[SavedCase]):
    history = Lines("Earlier questions", "They are asked first, on the same thread.", lists=False)
    expected_pages = Lines(
        "Expected pages", "A title, a URL, a path or a file's name. The answer must cite one of them."
    )
    required_text = Lines("Required text", "The answer must contain all of them.")
    forbidden_text = Lines("Forbidden text", "The answer must contain none of them.")
    answers = Lines("Short answers", "In the page's own words. The answer must contain one of them.")

    class Meta:
        model = SavedCase
        fields = (
            *("dataset", "history", "question", "page_url", "expected_pages"),
            *("required_text", "forbidden_text", "answers", "must_decline"),
        )
        widgets = {
            "question": forms.Textarea({"rows": 2, "class": "vLargeTextField"}),
            "page_url": forms.TextInput({"class": "vLargeTextField"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choice = self.fields.get("dataset")
        if isinstance(choice, forms.ModelChoiceField) and not SavedDataset.objects.exists():
            choice.required, choice.empty_label = False, f"{FIRST_DATASET} (new)"


def initial_from(turn: ChatLog) -> dict[str, Any]:
    """The questions and their page. The answer is what went wrong, so none of it becomes an expectation."""
    seen = loop.wait(seen_by(turn))
    questions = [*seen.summary, *(past.question for past in seen.turns)]
    history = [" ".join(question.split()) for question in questions[-MAX_EARLIER_QUESTIONS:]]
    return {"question": turn.question, "history": history, "page_url": turn.page_url}
