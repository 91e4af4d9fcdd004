import pytest

PAGE = """<html lang="en"><title>Backups | My site</title>
<meta name="description" content="All about my site"><meta property="article:tag" content="postgres">
<header><h1>My site</h1><nav><a href="/">Menu</a></nav></header>
<main><article>
  <h1>Backups</h1><div class="toc"><a href="#how">How</a></div>
  <p>Use <a href="/x"><code>pg_dump</code></a>, not &lt;copy&gt;.<img src="a.png"></p><p hidden>Unsaid.</p>
  <h2 id="how to">How<a class="headerlink" href="#how">¶</a></h2>
  <ol><li><p>Stop.</p></li><li>Dump.</li></ol>
  <table><tr><td><pre><span class="lnt">1</span></pre>
  <td><pre><code class="language-sh">ls\n  -l</code></pre></table>
  <section id="sizes"><h3>Sizes</h3><table><tr><th>A<th>B<tr><td>1<td>2 | 3</table></section>
  <script>track()</script>
</article><aside>Popular posts</aside></main><footer>Copyright</footer>"""


def test_a_built_page_gives_its_article_and_its_own_heading_ids(folder):
    page = folder.page(PAGE, "backups/index.html")
    assert (page.title, page.url, page.slug) == ("Backups", "http://own/backups/", "backups")
    assert page.tags == ("postgres",)
    assert [(chunk.headings, chunk.anchor, chunk.text) for chunk in page.chunks] == [
        ((), "", "Use `pg_dump`, not \\<copy>."),
        (("How",), "how%20to", "1. Stop.\n2. Dump.\n\n```sh\nls\n  -l\n```"),
        (("How", "Sizes"), "sizes", "| A | B |\n| --- | --- |\n| 1 | 2 \\| 3 |"),
    ]


def test_a_page_with_no_main_element_loses_its_header_and_sidebar(folder):
    page = folder.page(
        '<header><h1>Site</h1></header><div class="sidebar">Links</div><h1>A</h1><p>Text.', "a.html"
    )
    assert (page.title, page.url, page.chunks[0].text) == ("A", "http://own/a.html", "Text.")


def test_the_sites_own_description_is_not_every_pages(folder):
    own = PAGE.replace("All about my site", "On backups")
    pages = folder.write({"index.html": PAGE, "a.html": PAGE, "b.html": own}).read()
    assert (pages["a.html"].description, pages["b.html"].description) == ("", "On backups")


def test_the_home_pages_canonical_link_gives_the_base_url(folder):
    folder.write({"index.html": '<link rel="canonical" href="https://example.com/v2/"><p>Home.'})
    assert folder.page(PAGE, "a/index.html").url == "https://example.com/v2/a/"


def test_a_page_may_name_its_encoding(folder):
    assert (
        folder.page('<meta charset="big5"><p>備份資料'.encode("big5"), "a.html").chunks[0].text == "備份資料"
    )


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ('<meta name="ROBOTS" content="NOINDEX"><p>Text.', "noindex"),
        ('<meta http-equiv="refresh" content="0; url=/new/"><p>Moved.', "a redirect"),
        ("<main>" + '<article><h2><a href="/a/">A</a></h2>Summary.</article>' * 2, "a list of other pages"),
        ('<div id="app"></div><script>render()</script>', "no text"),
        ("<sup>a" * 2000, "nested too deeply"),
        ("<div>" * 2000 + "Text.", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_an_article_is_left_out(html, reason, folder):
    assert folder.page(html, "a.html").reason == reason
