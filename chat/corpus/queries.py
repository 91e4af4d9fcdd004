"""What can be asked of the index, and what comes back. Recordings store these as they are."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum, auto

MAX_TOPICS = 8
LISTED = 10
EVIDENCE_BYTES = 4000


@dataclass(frozen=True, slots=True)
class PageRef:
    title: str
    url: str
    slug: str
    description: str
    language: str
    hash: str
    """Changes whenever the page's text, metadata or address does."""
    published: str = ""
    """An ISO date, in the site's own time zone. Empty if the page has none."""


@dataclass(frozen=True, slots=True)
class Profile:
    """What a site is. Whatever it does not say of itself is empty."""

    name: str = ""
    description: str = ""
    authors: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    """Up to `MAX_TOPICS`, the most written about first."""
    pages: int = 0
    """A page and its translations count once."""
    home: PageRef | None = None
    about: PageRef | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search found."""

    page: PageRef
    headings: tuple[str, ...]
    anchor: str
    text: str
    hash: str
    score: float
    scores: dict[str, float] = field(default_factory=dict)
    """What each ranker that saw it gave it: `keyword`, `vector`, `rerank`."""
    preferred: bool = False
    """The owner chose it, with a fix."""

    @property
    def url(self) -> str:
        return f"{self.page.url}#{self.anchor}" if self.anchor else self.page.url


@dataclass(frozen=True, slots=True)
class Asked:
    """A question, as it is compared with those that the owner has fixed."""

    question: str
    about: str = ""
    """If it does not stand alone: the earlier question that it leans on, or the title of the page."""
    page: str = ""
    """That page's URL."""
    after: str = ""
    """The thread's subject, for a question that shows no sign of leaning on it but is short enough to."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """What a fix says of a question: reply with this text or, if there is none, answer from its page."""

    fix: int
    answer: str = ""
    pages: tuple[PageRef, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchRequest:
    question: str
    language: str
    """The visitor's language, which is preferred among translations."""
    rerank: bool = False
    page_index: bool = False
    rewordings: tuple[str, ...] = ()
    """Multi-Query: other ways to ask."""
    hypothetical: str = ""
    """HyDE: an imagined answer."""
    defines: str = ""
    """A name whose definition is wanted."""
    earlier: tuple[str, ...] = ()
    """The thread's earlier questions, latest first."""
    near: tuple[str, ...] = ()
    """The URLs of the pages that were just cited, or that the visitor is on."""
    lean: float = 0
    """How hard `earlier` and `near` pull on the ranking. At 1, they count as much as the question's words."""
    shown: str = ""
    """The hash of the passage that was last quoted, which a follow-up is seldom about."""
    alternatives: tuple[str, ...] = ()
    """Single words, any of which would do for the whole question."""
    page: str = ""
    """The URL of a page to read instead of searching."""
    start: str = ""
    """The hash of the passage to read it from. Empty reads its outline."""
    budget: int = EVIDENCE_BYTES
    """The most evidence to give, in bytes."""
    doubtful: bool = False
    """Give evidence that may well not answer, for a model to judge."""
    fix: int = 0
    """Search only the page that this fix prefers."""
    may_be_remark: bool = False
    """The question is a visitor's whole message. Fill in `resembles`."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    candidates: tuple[Hit, ...]
    """Best first."""
    evidence_count: int
    """How many of the candidates are worth answering from; 0 when the site has no answer."""
    related: tuple[PageRef, ...] = ()
    """Pages on the subject, best first, translations collapsed. With no evidence, those that come close."""
    failures: tuple[str, ...] = ()
    """`part: reason` for each part of the search that failed: `embedding`, `reranker`, `page_index`."""
    odds: float | None = None
    """The log odds that the first candidate answers. Above zero, it may be quoted."""
    corrections: dict[str, str] = field(default_factory=dict)
    """The site's word for each slip in the question."""
    fixes: tuple[int, ...] = ()
    """Those that shaped it."""
    resembles: str = ""
    """The kind of remark that the question seems to be instead, such as `thanks` or `summary`."""

    @property
    def evidence(self) -> tuple[Hit, ...]:
        return self.candidates[: self.evidence_count]


class Order(StrEnum):
    BEST = auto()
    """Those most plainly on the topic first, with each series as one entry."""
    NEWEST = auto()
    OLDEST = auto()


@dataclass(frozen=True, slots=True)
class CatalogueRequest:
    topic: str
    """Empty asks for the newest pages."""
    language: str
    order: Order = Order.BEST
    since: date | None = None
    until: date | None = None
    """The last day, included."""
    skip: int = 0
    """The entries that have been shown already."""
    limit: int = LISTED


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    parts: int


@dataclass(frozen=True, slots=True)
class CatalogueResult:
    pages: tuple[PageRef, ...]
    total: int
    """All the pages that match, with a page and its translations counted once."""
    failures: tuple[str, ...] = ()
    labelled: int = 0
    """How many of them have the topic itself as a tag or category."""
    series: dict[str, Series] = field(default_factory=dict)
    """By URL, for each of `pages` that stands for its whole series."""
    remaining: int = 0
    """The entries after these."""
    fixes: tuple[int, ...] = ()
    """Those that shaped it."""


@dataclass(frozen=True, slots=True)
class QuoteRequest:
    question: str
    evidence: tuple[Hit, ...]
    max_characters: int
    rerank: bool = False
    defines: str = ""
    said: str = ""
    """What the visitor has already been shown, which is not quoted again."""


@dataclass(frozen=True, slots=True)
class Quote:
    evidence_index: int
    text: str
    """Sentences, code or a table's rows under their header, as the passage's Markdown has them."""


@dataclass(frozen=True, slots=True)
class QuoteResult:
    quotes: tuple[Quote, ...]
    """Best first."""
    failures: tuple[str, ...] = ()
