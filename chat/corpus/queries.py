"""What can be asked of the index, and what comes back. Recordings store these as they are."""

from dataclasses import dataclass, field

MAX_TOPICS = 8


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

    @property
    def url(self) -> str:
        return f"{self.page.url}#{self.anchor}" if self.anchor else self.page.url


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


@dataclass(frozen=True, slots=True)
class SearchResult:
    candidates: tuple[Hit, ...]
    """Best first."""
    evidence_count: int
    """How many of the candidates are worth answering from; 0 when the site has no answer."""
    related: tuple[PageRef, ...] = ()
    """Pages on the subject, best first, translations collapsed."""
    failures: tuple[str, ...] = ()
    """`part: reason` for each part of the search that failed: `embedding`, `reranker`, `page_index`."""

    @property
    def evidence(self) -> tuple[Hit, ...]:
        return self.candidates[: self.evidence_count]


@dataclass(frozen=True, slots=True)
class CatalogueRequest:
    topic: str
    """Empty asks for the newest pages."""
    language: str


@dataclass(frozen=True, slots=True)
class CatalogueResult:
    pages: tuple[PageRef, ...]
    """The best ten, with translations and series collapsed."""
    total: int
    failures: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class QuoteRequest:
    question: str
    evidence: tuple[Hit, ...]
    max_characters: int
    rerank: bool = False


@dataclass(frozen=True, slots=True)
class Quote:
    evidence_index: int
    text: str
    """Consecutive sentences, or a code block, as the passage's Markdown has them."""


@dataclass(frozen=True, slots=True)
class QuoteResult:
    quotes: tuple[Quote, ...]
    """Best first."""
    failures: tuple[str, ...] = ()
