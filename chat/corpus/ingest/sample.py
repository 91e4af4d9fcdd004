"""The blog that a new installation answers from until real content arrives."""

from chat.corpus.ingest import sync
from chat.corpus.models import IndexState, Page
from chat.corpus.sources import SAMPLE, Source


def ensure_sample(public_url: str) -> bool:
    """Index the sample blog if there has never been other content, and say whether it was indexed."""
    is_retired = IndexState.objects.filter(sample_retired=True).exists()
    if is_retired or Page.objects.exclude(source__location=SAMPLE).exists():
        return False
    source = Source.at(SAMPLE)
    source.base_url = public_url.rstrip("/") + source.own_path
    sync.sync_source(source)
    return True
