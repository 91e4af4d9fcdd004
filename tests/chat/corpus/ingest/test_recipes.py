"""An upgrade rebuilds what it outdates."""

import hashlib
import importlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest
from django.db import connection

from askai import doctor
from chat import tasks
from chat.corpus.index import fields, postings, rebuilding, store, vectors
from chat.corpus.ingest.readers import chunker
from chat.corpus.models import IndexState, Page, Passage, Postings
from chat.corpus.sources import Source
from chat.corpus.tasks import rebuild_index
from chat.text import dictionary, recipes

# When one of these changes, raise its version in chat/text/recipes.py and add a line. Never edit a line.
TOKENISED = {
    1: "20be1dc915938ee8",
    2: "a57b9c31eb26195e",
    3: "569f6fe39e605a90",
}
READ = {
    1: "97bf210e71cbfae9",
    2: "8982d3554083a87c",
    3: "2e4b9117c34ee88a",
}

PROSE = (
    "The café's HTTPServers aren't running: pass --dry-run to max_retries, or use C++ and Node.js 3.11. "
    "槓桿型ＥＴＦ每週重設，正2 的報酬是兩倍。软件怎么安装？ひらがな 한국어 88°C, 1,000 e-mails. "
)
MARKDOWN = f"""---
title: Brewing
description: How to brew.
tags: [tea, 茶]
date: 2020-01-02
---
import Tabs from './tabs'

An *opening* with a [link](/a_(b)), ![a kettle](k.png), `code`, <kbd>Ctrl</kbd>, $x^2$ &amp; a note[^1].

## Water {{#water}}

{PROSE * 8}

1. Boil
   - [x] slowly

> Quoted

:::tip Hint
Warm the pot.
:::

!!! note "Aside"
    Rinse the leaves.

{{{{< figure src="a.png" caption="A pot" >}}}}

| Tea | Heat |
|---|---|
| Sencha | 70 |

### 沖泡

```python
brew(minutes=3)
```
<!-- Unsaid. -->

[^1]: The note.
"""
HTML = f"""<html lang="en"><head><title>Kettles | Shop</title><meta name="description" content="On kettles.">
</head><body><nav><a href="/">Home</a></nav><main><h1>Kettles</h1><p>{PROSE}</p>
<h2 id="sizes">Sizes<a href="#sizes">¶</a></h2><p>10<sup>3</sup> ml,<br>not <del>two</del> <b>litres</b>.</p>
<ol start="3"><li>Fill<ul><li>half</li></ul></li></ol><dl><dt>Spout</dt><dd>It pours.</dd></dl>
<table><tr><th colspan="2">Size</th></tr><tr><td>Small</td><td>1</td></tr></table>
<pre><code class="language-sh">boil --now</code></pre><img alt="A kettle" src="k.png"><p hidden>Unsaid.</p>
<details><summary>More</summary>Descale it.</details><script>unsaid()</script></main><footer>Legal</footer>
</body></html>"""


def digest(value):
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def test_tokenising_does_not_change_without_its_version():
    page = Page(
        title="Release notes", url="https://a.example/guides/tea/", description="Brewing", tags=["茶"]
    )
    passages = [Passage(pk=1, page=page, position=0, headings=["Hot water"], text=PROSE)]
    packed = [
        found.tobytes() for page.language in ("en", "zh-Hant") for found in fields.postings_of(*passages)
    ]
    words = [dictionary.translations(word) for word in ("软件", "杠杆", "instal", "machin learn")]
    output = [packed, postings.BUCKETS, postings.SHARD_SIZE, words, list(dictionary.words("机器学习的课程"))]
    passages[0].text = "Ma\xadté (cimarrón) is a drink that didnt travel. 抹茶是一種粉末。"
    output += [[found.tobytes() for found in fields.postings_of(*passages)], fields.words_of(*passages)]
    assert digest(output) == TOKENISED.get(recipes.TOKENISING), "Raise recipes.TOKENISING"


def test_reading_does_not_change_without_its_version(folder):
    folder.write({"text/tea.md": MARKDOWN, "built/index.html": HTML})
    documents = [*folder.read("text").values(), *folder.read("built").values()]
    output = [replace(document, fingerprint="", chunks=store._chunks(document)) for document in documents]
    assert digest(output) == READ.get(recipes.READING), "Raise recipes.READING"


@pytest.fixture
def teas(blog, monkeypatch):
    """Indexed over several shards, by a recipe that today's replaces with one that knows `wulong`."""
    monkeypatch.setattr(postings, "SHARD_SIZE", 2)
    blog.store(*(blog.page(f"tea-{n}", "Tea", "Oolong is half oxidised.") for n in range(5)))
    terms = fields.terms
    monkeypatch.setattr(fields, "terms", lambda text: terms(text.replace("half", "wulong")))
    monkeypatch.setattr(recipes, "TOKENISING", recipes.TOKENISING + 1)
    return blog


def having(site, word):
    return sum(hit.scores["keyword"] > 0 for hit in site.search(word).candidates)


def test_the_worker_rebuilds_the_postings_while_they_serve(teas, models):
    version = IndexState.objects.get().version
    assert "rebuild of the keyword index is pending" in doctor.index()
    rebuilding.rebuild(seconds=0)
    assert (having(teas, "oolong"), 0 < having(teas, "wulong") < 5) == (5, True)
    assert IndexState.objects.get().version > version
    rebuild_index()
    assert [having(teas, word) for word in ("oolong", "wulong", "half")] == [5, 5, 0]
    assert "pending" not in doctor.index()
    assert vectors.coverage() == (5, 5)


def test_a_rebuild_that_dies_midway_loses_nothing(teas, monkeypatch):
    before = rebuilding.pending()
    with monkeypatch.context() as patch:
        patch.setattr(postings, "replace", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            rebuilding.rebuild()
    assert (having(teas, "half"), rebuilding.pending()) == (5, before)


def test_rebuilds_and_syncs_at_the_same_time_index_each_passage_once(teas):
    def work(n):
        store.apply(teas.source, [teas.page(f"tea-{n}", "Tea", "Sencha is half steamed.")])
        rebuilding.rebuild()
        connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [0, 2, 7]))
    assert [having(teas, word) for word in ("oolong", "sencha", "wulong", "half")] == [3, 3, 6, 0]
    found = postings.unpack(Postings.objects.values_list("data", flat=True)).tolist()
    assert len(found) == len(set(found))


def test_what_a_worker_of_the_earlier_version_writes_is_rebuilt_too(teas, monkeypatch):
    rebuilding.rebuild()
    with monkeypatch.context() as patch:
        patch.setattr(recipes, "TOKENISING", recipes.TOKENISING - 1)
        teas.write("rice", "Rice", "Basmati is long.")
        assert not rebuilding.pending()
    assert len(rebuilding.pending()) == 1


def test_ingest_rebuilds_the_postings(teas, folder, askai):
    assert "Rebuilding" in askai("ingest", folder.write({"a.md": "Apples."}).path)
    assert having(teas, "wulong") == 5


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("by", ["worker", "ingest"])
def test_a_new_reader_reads_unchanged_sources_again_and_keeps_the_vectors(
    folder, web, askai, models, monkeypatch, by
):
    web.pages["/"] = "<h1>Fruit</h1><p>Pears are green.</p><h2>More</h2><p>Plums are blue.</p>"
    askai("ingest", web.url)
    askai("ingest", folder.write({"a.md": "Apples are green."}).path)
    chunks = chunker.chunks
    monkeypatch.setattr(
        chunker, "chunks", lambda b: tuple(replace(c, text=c.text.replace("green", "red")) for c in chunks(b))
    )
    monkeypatch.setattr(recipes, "READING", recipes.READING + 1)
    models.embedded.clear()
    assert "a fresh reading of blog is pending" in doctor.index()

    tasks.sync_sources() if by == "worker" else askai("ingest", folder.path)
    vectors.fill()

    assert sorted(text.partition("\n")[2] for text in models.embedded) == [
        "Apples are red.",
        "Pears are red.",
    ]
    assert vectors.coverage() == (3, 3)
    assert not Source.outdated()


def test_an_index_of_the_first_release_is_described_by_its_migration(teas):
    before = IndexState.objects.values("tokenising", "embedders").get()
    IndexState.objects.update(tokenising={}, embedders=[])
    with connection.cursor() as cursor:
        cursor.execute(importlib.import_module("chat.migrations.0003_index_recipes").DESCRIBE_THE_INDEX)
    state = IndexState.objects.get()
    assert state.tokenising == dict.fromkeys(before["tokenising"], 1)
    assert state.embedders == [["scripted", True]]
