"""Adds a source from the admin: an address on the web, and never a path on the server."""

from typing import Any
from urllib.parse import urlsplit

from django import forms

from chat.corpus import network, repositories, urls
from chat.corpus.errors import SourceError
from chat.models import Source


def _globs(help_text: str) -> forms.CharField:
    return forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text=help_text)


class SourceForm(forms.ModelForm[Source]):
    address = forms.CharField(
        max_length=urls.MAX_URL,
        widget=forms.TextInput({"class": "vURLField", "autocomplete": "off", "inputmode": "url"}),
        help_text="A site (https://example.com/docs/), its sitemap, or a git repository"
        " (https://example.com/team/docs.git, with #BRANCH:FOLDER if you need them).",
    )
    published_at = forms.CharField(
        label="Base URL",
        required=False,
        widget=forms.TextInput({"class": "vURLField", "inputmode": "url"}),
        help_text="Where a repository is published, if its configuration does not say.",
    )
    only = _globs("Read only these paths, such as guide/**. One on each line.")
    leave_out = _globs("Paths not to read. One on each line.")

    class Meta:
        model = Source
        fields: list[str] = []

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        try:
            if not urls.is_web(address.removeprefix(repositories.PREFIX)):
                raise SourceError(
                    "Give an address that starts with https://. A folder on the server, or a repository"
                    " over SSH, can be added only with “askai ingest”."
                )
            source = Source.at(address)
            if source.pk:
                raise SourceError(f"This is already the source {source.name}.")
            network.public_addresses(urlsplit(source.location).hostname or "")
        except (SourceError, network.PrivateAddressError) as error:
            raise forms.ValidationError(str(error)) from None
        except (OSError, UnicodeError):
            raise forms.ValidationError("No host of that name was found.") from None
        return address

    def clean_published_at(self) -> str:
        url = self.cleaned_data["published_at"]
        if url and not repositories.is_git(self.data.get("address", "").strip()):
            raise forms.ValidationError("This is for a repository: a site’s pages have their own URLs.")
        try:
            return urls.checked(url, "It") if url else ""
        except SourceError as error:
            raise forms.ValidationError(str(error)) from None

    def save(self, commit: bool = True) -> Any:
        given = self.cleaned_data
        include, exclude = ([*map(str.strip, given[name].splitlines())] for name in ("only", "leave_out"))
        self.instance = Source.at(given["address"], given["published_at"], include=include, exclude=exclude)
        self.instance.guarded = True
        return super().save(commit)
