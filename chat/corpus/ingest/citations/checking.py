"""One bounded check of a source's links. What it does not get to waits for the next."""

import re
import time
from datetime import timedelta
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat.corpus import urls
from chat.corpus.ingest.citations import mends
from chat.corpus.ingest.citations.mending import Cited, Finder, Finding
from chat.corpus.ingest.citations.published import Built, Published, SpentError
from chat.corpus.ingest.readers import generators
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, PageError
from chat.corpus.ingest.readers.generators.site import name_of
from chat.corpus.models import Page
from chat.corpus.sources import LinkCheck, Source

SECONDS, HURRIED_SECONDS = 60, 5
MAX_FAILURES_IN_A_ROW = 5
SOUND_PERIOD, FAULTY_PERIOD = timedelta(days=7), timedelta(hours=6)
"""How long a finding on a live site stands. A link is often dead only until the next deploy."""
SPOT_CHECKS = 20
"""The sound pages that are tried again when the owner asks, though they are not due."""
WITNESSES = 3

_PLACEHOLDER = re.compile(r"(?:.*\.)?(?:example\.(?:com|net|org)|example|test|invalid)")


def check(source: Source, *, asked: bool, hurried: bool) -> bool:
    """Returns whether a mend was made or dropped, which the next sync puts into the index."""
    home = str(source.masthead.get("url", "")).rstrip("/") + "/"
    deadline = time.monotonic() + (HURRIED_SECONDS if hurried else SECONDS)
    if urls.is_web(source.location) or not urls.is_web(home) or f"{source.own_path}/" in home:
        return _none(source, "")
    if build := _build(source):
        return _Check(source, Built(build, home), asked, deadline).run()
    if not settings.ASKAI_CHECK_LIVE_SITE:
        return _none(source, "there is no built folder, and ASKAI_CHECK_LIVE_SITE is off")
    if _PLACEHOLDER.fullmatch(urlsplit(home).hostname or ""):
        return _none(source, f"there is no built folder, and {home} is a placeholder")
    is_resting = source.links_failed_at and timezone.now() < source.links_failed_at + FAULTY_PERIOD
    if hurried and not source.links_note:
        _note(source, f"Not checked yet: `askai serve` will compare them with {home}.")
    if hurried or (is_resting and not asked):
        return False
    from chat.corpus.ingest.citations.live import Live  # The HTTP client is slow to import.

    return _Check(source, Live(home, deadline, guarded=source.guarded), asked, deadline).run()


def _build(source: Source) -> Path | None:
    if source.is_git or not (folder := Path(source.location)).is_dir():
        return None
    site = generators.site_of(folder)
    builds = (site.root / name for name in site.builds)
    return next((b for b in builds if (b / "index.html").is_file() or (b / "sitemap.xml").is_file()), None)


def _none(source: Source, why: str) -> bool:
    """Mends stay while a build is away, but only for the addresses that they were made for."""
    source.link_checks.exclude(location__in=source.pages.values("location")).delete()
    source.link_checks.filter(mended_url="").exclude(url__in=source.pages.values("url")).delete()
    _note(source, why and f"Not checked: {why}.")
    return False


def _note(source: Source, note: str, *, failed: bool = False) -> None:
    source.links_note, source.links_failed_at = note, timezone.now() if failed else None
    source.save(update_fields=["links_note", "links_failed_at"])


class _Check:
    def __init__(self, source: Source, site: Published, asked: bool, deadline: float) -> None:
        self.source, self.site, self.asked, self.deadline = source, site, asked, deadline
        self.pages = list(source.pages.only("source", "location", "url", "title", "slug", "fingerprint"))
        stored = {check.location: check for check in source.link_checks.all()}
        self.checks = {page: _current(page, stored.get(page.location)) for page in self.pages}

    def run(self) -> bool:
        found: list[LinkCheck] = []
        try:
            if due := self._due():
                with self.site.connected():
                    found = self._findings(due)
        except (PageError, SpentError) as error:
            note = f"The last check of {self.site.name} failed, and changed nothing: {error}."
            _note(self.source, note, failed=True)
            return False
        earlier = {check.location: check for check in self.checks.values()}
        self._save(found)
        _note(self.source, f"Checked against {self.site.name}.")
        return any(check.mends != earlier[check.location].mends for check in found)

    def _due(self) -> list[Page]:
        """Changed pages come first, and then those that have waited longest."""
        now, changed, expired, sound = timezone.now(), [], [], []
        for page, check in sorted(self.checks.items(), key=lambda pair: pair[1].checked_at):
            is_faulty = bool(check.dead or not check.links)
            period = FAULTY_PERIOD if is_faulty else SOUND_PERIOD
            if check.version != self._version(page):
                changed.append(page)
            elif not self.site.version and (check.checked_at <= now - period or (is_faulty and self.asked)):
                expired.append(page)
            elif not self.site.version and self.asked:
                sound.append(page)
        return changed + expired + sound[:SPOT_CHECKS]

    def _version(self, page: Page) -> str:
        return f"{mends.unmended(page.fingerprint)} {self.site.version}"

    def _findings(self, due: list[Page]) -> list[LinkCheck]:
        """A page of which the site will not say keeps its last finding. Raises `PageError` for an outage."""
        finder = Finder(self.site, Page.objects.values_list("url", flat=True))
        found: list[LinkCheck] = []
        faults: list[str] = []
        any_opens = False
        for page in due:
            check, cited = self.checks[page], _cited(page, self.checks[page])
            try:
                check, faults = _written(check, cited, finder.find(cited, check.mended_url)), []
                any_opens |= check.opens
            except (SpentError, *PAGE_FAULTS) as fault:
                # A page that alone uses up a check is passed over, or no other would get its turn.
                if isinstance(fault, SpentError) and found:
                    break
                faults.append(f"{cited.url}: {fault}")
            check.version, check.checked_at = self._version(page), timezone.now()
            found.append(check)
            if len(faults) == MAX_FAILURES_IN_A_ROW or time.monotonic() > self.deadline:
                break
        if not any_opens:
            self._check_is_up(faults[0] if len(faults) == len(found) else "")
        return found

    def _check_is_up(self, only_fault: str) -> None:
        """When no page has opened, those that did before tell dead links from a site that is down."""
        witnesses = [page for page, check in self.checks.items() if check.opens][:WITNESSES]
        for page in witnesses:
            if (shown := self.site.open(page.url)) and _cited(page, self.checks[page]).is_in(shown):
                return
        if witnesses or only_fault:
            raise PageError(only_fault or "no page opens, not even those that did")

    @transaction.atomic
    def _save(self, found: list[LinkCheck]) -> None:
        replaced = {check.location for check in found}
        kept = [check.pk for check in self.checks.values() if check.pk and check.location not in replaced]
        self.source.link_checks.exclude(pk__in=kept).delete()
        LinkCheck.objects.bulk_create(found, batch_size=1000)


def _current(page: Page, check: LinkCheck | None) -> LinkCheck:
    """What is known of a page's links. Nothing is, once its rules give it another address."""
    if check and page.url in (check.url, check.mended_url):
        return check
    return LinkCheck(source_id=page.source_id, location=page.location, url=page.url)


def _cited(page: Page, check: LinkCheck) -> Cited:
    given = {mended: anchor for anchor, mended in check.mended_anchors.items()}
    passages = list(page.passages.order_by("position").values_list("anchor", "headings", "text"))
    headings: dict[str, str] = {}
    for anchor, path, _ in passages:
        if anchor:
            headings.setdefault(given.get(anchor, anchor), "".join(path[-1:]))
    stem = name_of(PurePosixPath(page.location))
    names = PurePosixPath(urls.path_of(check.url)).name, stem, PurePosixPath(stem).stem
    text = "\n".join(text for *_, text in passages)
    return Cited(check.url, page.title, (*names, page.slug, page.title), headings, text)


def _written(last: LinkCheck, cited: Cited, finding: Finding) -> LinkCheck:
    dead = [f"{finding.url}#{anchor}" for anchor in finding.dead_anchors]
    return LinkCheck(
        source_id=last.source_id,
        location=last.location,
        url=cited.url,
        mended_url=finding.url if finding.url != cited.url else "",
        mended_anchors=finding.mended_anchors,
        links=1 if finding.trouble else 1 + len(cited.headings),
        dead=[cited.url] if finding.trouble else dead,
        trouble=finding.trouble,
    )
