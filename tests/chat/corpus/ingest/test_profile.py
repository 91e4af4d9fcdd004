import json

import pytest

from chat import tasks
from chat.corpus import profile
from chat.corpus.ingest import sample, sync
from chat.corpus.models import IndexState, Passage
from chat.corpus.queries import Profile
from chat.corpus.sources import Source
from tests.chat.corpus.ingest.test_generators import unpack

STATED = ("Mira's Teas", "Notes on tea.", ("Mira Holt",))
POST = "src/content/blog/a.md"
ASTRO = {"astro.config.mjs": "export default {}", POST: "Text."}


def page(title="Page", **fields):
    return json.dumps({"title": title, **fields}) + "\nSome text."


def html(head, body="<main><p>Some text.</p></main>"):
    return f"<html><head>{head}</head><body>{body}</body></html>"


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.fixture
def profile_of(folder, ingest):
    def read(files, *options):
        ingest(folder.write(files).path, *options)
        return profile.stored()

    return read


SITES = {
    "hugo": {
        "hugo.toml": 'title = "Mira\'s Teas"\n[params]\n'
        'description = "Notes on <b>tea</b>."\nauthor = "Mira Holt"',
        "content/a.md": "Text.",
    },
    "hugo, by language": {
        "config/_default/hugo.toml": 'baseURL = "https://a.example"',
        "config/_default/languages.en.toml": 'title = "Mira\'s Teas"\n[params.author]\nname = "Mira Holt"',
        "config/_default/params.toml": 'description = "Notes on tea."',
        "content/a.md": "Text.",
    },
    "mkdocs": {
        "mkdocs.yml": "site_name: Mira's Teas\nsite_description: Notes on tea.\nsite_author: Mira Holt",
        "docs/a.md": "Text.",
    },
    "jekyll": {
        "_config.yml": "title: Mira's Teas\ndescription: >\n  Notes\n  on tea.\n"
        "author: Mira Holt <m@a.example>",
        "a.md": "Text.",
    },
    "docusaurus": {
        "docusaurus.config.ts": """const name = 'Mira\\'s Teas';
            const config: Config = {themeConfig: {navbar: {title: 'Menu'}}, title: name,
              tagline: "Notes on tea.", url: 'https://a.example'};""",
        "blog/authors.yml": "mira:\n  name: Mira Holt",
        "blog/a.md": page(authors=["mira"]),
    },
    "starlight": {
        "astro.config.mjs": """export default {integrations: [starlight({sidebar: [{title: 'Menu'}],
            title: {en: "Mira's Teas", zh: '茶'}, description: `Notes on tea.`})]}""",
        "src/content/docs/a.md": page(author="Mira Holt"),
    },
    "astro, constants": ASTRO
    | {
        "src/consts.ts": """export const SITE_TITLE = "Mira's Teas";
            export const SITE_DESCRIPTION = 'Notes on tea.'; export const AUTHOR = 'Mira Holt';""",
    },
    "astro, an object": ASTRO
    | {
        "src/config.ts": """export const NAV = {title: 'Menu'};
            export const SITE: Site = {author: 'Mira Holt', desc: 'Notes on tea.', title: "Mira's Teas"};""",
    },
    "astro, the home page": ASTRO
    | {
        "src/pages/index.astro": """<Layout title="Home" description="Notes on tea.">
            <script set:html={JSON.stringify({
            '@type': 'WebSite', author: {name: 'Mira Holt'}, name: "Mira's Teas"})} /></Layout>""",
    },
    "meta tags": {
        "index.html": html(
            '<title>Start</title><meta property="og:site_name" content="Mira\'s Teas">'
            '<meta name="description" content="Notes on tea."><meta name="author" content="Mira Holt">'
        )
    },
    "linked data": {
        "index.html": html(
            '<title>Home | Mira\'s Teas</title><script type="application/ld+json">{</script>'
            + linked({"@graph": [{"@type": "WebSite", "description": "Notes on tea."}]})
        ),
        "a.html": html(
            linked(
                [
                    {"@type": "Book", "author": "Lu Yu"},
                    {"@type": "BlogPosting", "author": {"name": "Mira Holt"}},
                ]
            )
        ),
    },
    "markdown": {"index.md": page("Welcome to Mira's Teas", description="Notes on tea.", author="Mira Holt")},
}


@pytest.mark.parametrize("files", SITES.values(), ids=SITES)
def test_a_site_is_described_in_its_own_words(profile_of, files):
    site = profile_of(files)
    assert (site.name, site.description, site.authors) == STATED


@pytest.mark.parametrize(("name", "home"), [("hugo", "/sub/"), ("starlight", "/")])
def test_the_home_page_is_the_one_at_the_root_of_the_site(name, home, folder, profile_of):
    unpack(name, folder)
    assert profile_of({}).home.url == f"https://example.com{home}"


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_a_live_site_is_described_by_its_home_page_even_when_unchanged(web, ingest, start):
    web.pages["/"] = SITES["meta tags"]["index.html"]
    web.pages["/a/"] = html('<meta property="article:author" content="https://social.example/mira">')
    web.pages["/sitemap.xml"] = f"<urlset><url><loc>{web.url}/a/</loc></url></urlset>"
    for _ in range(2):
        assert "read as “Mira's Teas”" in ingest(web.url + start)
        assert profile.stored().authors == ("Mira Holt",)


@pytest.mark.parametrize(
    ("titles", "base_url", "name"),
    [
        (["Kettles | Shop", "Pots | Shop", "Cups | Shop"], "https://a.example", "Shop"),
        (["QuillQ basics", "Why QuillQ", "QuillQ 2"], "https://docs.quillq.example", "QuillQ"),
        (["Kettles", "Pots"], "https://www.tea.example/blog", "tea.example"),
        (["Kettles", "Pots"], "", "blog"),
    ],
)
def test_a_site_that_says_nothing_gets_a_name_and_no_author(profile_of, titles, base_url, name):
    files = {f"{n}.md": page(title) for n, title in enumerate(titles)} | {"index.md": page("Home")}
    site = profile_of(files, "--base-url", base_url)
    assert (site.name, site.description, site.authors) == (name, "", ())


def test_a_home_page_with_no_description_gives_its_first_plain_paragraph(profile_of):
    site = profile_of({"index.md": "# Teas\n\n[Shop](https://a.example/)\n\nNotes on brewing tea at home."})
    assert (site.name, site.description) == ("Teas", "Notes on brewing tea at home.")


def test_authors_and_topics_come_commonest_first_and_translations_count_once(profile_of):
    files = {
        "a.md": page(author="Holt, Mira", category="Pots", tags=["clay"]),
        "a.zh.md": page("茶壺", author="Holt, Mira", category="茶壺", lang="zh"),
        "b.md": page(authors=["Lu Yu"], category="Tea"),
        "c.md": page(author={"name": "Lu Yu"}, categories=["tea", "Uncategorized"]),
    }
    site = profile_of(files)
    assert (site.authors, site.topics, site.pages) == (("Lu Yu", "Holt, Mira"), ("Tea", "Pots"), 3)


def test_tags_serve_where_one_category_has_every_page(profile_of):
    files = {f"{n}.md": page(category="Blog", tags=[f"t{tag}" for tag in range(n, 10)]) for n in range(10)}
    assert profile_of(files).topics == tuple(f"t{tag}" for tag in range(9, 1, -1))


def test_sections_serve_where_there_are_no_labels(profile_of):
    files = {f"docs/{name}.md": page() for name in ("how-to/a", "api/a", "api/b", "api/about")}
    site = profile_of(files | {"docs/api/index.md": page("Reference")})
    assert (site.topics, site.about) == (("Reference", "how to"), None)


def test_the_about_page_is_dated_in_the_sites_own_time_zone(profile_of):
    site = profile_of({"me.md": page("關於我", date="2024-05-01T01:00:00+08:00")})
    assert (site.about.slug, site.about.published) == ("me", "2024-05-01")


def test_the_profile_follows_the_configuration_and_goes_with_its_source(profile_of):
    profile_of(SITES["mkdocs"])
    assert profile_of({"mkdocs.yml": "site_name: Renamed"}).name == "Renamed"
    sync.remove_source(Source.objects.get())
    assert profile.stored() == Profile()


def test_an_earlier_index_gets_its_profile_and_keeps_its_passages(profile_of):
    before, passages = profile_of(SITES["mkdocs"]), list(Passage.objects.values())
    Source.objects.update(reading=1, masthead={})
    Source.objects.get().pages.update(fingerprint="earlier", hash="earlier")
    IndexState.objects.update(profile={})

    tasks.sync_sources()

    assert (profile.stored(), list(Passage.objects.values())) == (before, passages)


def test_the_sample_blog_has_a_name_and_topics(db):
    sample.ensure_sample("http://localhost:4321")
    site = profile.stored()
    assert (site.name, site.authors, site.topics[0]) == ("Ask AI sample blog", (), "learning")


def test_the_settings_form_shows_what_was_detected_as_text(profile_of, admin_client):
    profile_of({"a.md": page(tags=["<i>tea"])})
    assert "Detected: <q>&lt;i&gt;tea</q>" in admin_client.get("/admin/chat/ragsettings/1/change/").text
