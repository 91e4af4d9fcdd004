"""mdBook and VitePress."""

import pytest

from tests.chat.corpus.ingest.pdfs import lines, pdf

BOOK = {
    "book.toml": '[book]\ntitle = "Quillq"\n[output.html]\ncname = "example.com"\nsite-url = "/book/"',
    "src/SUMMARY.md": "[Intro](README.md)\n\n- [Guide](./guide/README.md)\n  - [Set up](<guide/set up.md>)\n"
    "- [Later]()\n<!-- - [Old](old.md) -->",
    **dict.fromkeys(("src/README.md", "src/guide/README.md", "src/guide/set up.md", "src/old.md"), "Text."),
}


def urls(found):
    return {location: page.url for location, page in found.items() if hasattr(page, "url")}


def anchors(folder, name, *headings):
    return [c.anchor for c in folder.page("".join(f"## {h}\n\nText.\n\n" for h in headings), name).chunks]


@pytest.mark.parametrize("options", [{}, {"url_pattern": "/{path}.html"}])
@pytest.mark.parametrize("inner", ["", "src"])
def test_a_book_has_the_chapters_of_its_summary(folder, inner, options):
    found = folder.write(BOOK | {"src/a.pdf": pdf(lines("Text."))}).read(inner, **options)
    assert sorted(urls(found).values()) == [
        f"https://example.com/book/{path}" for path in ("", "a.pdf", "guide/", "guide/set%20up.html")
    ]
    assert {getattr(page, "title", "") for page in found.values()} == {"Intro", "Guide", "Set up", "a", ""}


def test_a_book_s_heading_ids(folder):
    headings = ("`Vec<T>` & co.", "A -- b", "安装", "安装", "Own {#mine}")
    assert anchors(folder.write(BOOK), "src/README.md", *headings) == [
        "vect--co",
        "a--b",
        "安装",
        "安装-1",
        "mine",
    ]


def test_vitepress_s_settings_decide_its_urls(folder):
    config = """
        process.exit(1)
        export default defineConfig({
          themeConfig: { sidebar: { '/a/': { base: '/menu/', title: 'Menu' } } },
          base: '/docs/', srcDir: './src', srcExclude: ['**/parts/*.md', 'TODO.md'],
          sitemap: { hostname: 'https://example.com' },
          locales: { root: { label: 'English' }, fr: { label: 'Français' } },
          rewrites: { 'en/:rest*': ':rest*', 'packages/:name/src/:slug*': ':name/:slug*' },
        })"""
    names = ("en/index", "en/a/b", "README", "packages/q/src/c", "en/parts/d", "TODO", "fr/e", "[id]")
    files = {f"src/{name}.md": "Text." for name in names} | {"src/public/m.pdf": pdf(lines("Text."))}
    found = folder.write(files | {".vitepress/config.mts": config, "src/public/f.md": "Text."}).read()
    assert sorted(urls(found).values()) == [
        f"https://example.com/docs/{path}" for path in ("", "README.html", "a/b.html", "m.pdf", "q/c.html")
    ]
    folder.write({".vitepress/config.mts": config.replace("base: '/docs/'", "cleanUrls: true")})
    assert urls(folder.read("src/en/a")) == {"b.md": "https://example.com/a/b"}


def test_vitepress_s_heading_ids_and_front_matter(folder):
    folder.write({".vitepress/config.js": "export default {}"})
    headings = (
        "1. What's `use_data()`?",
        "Café :tada:",
        "安装，升级",
        'A <Badge text="new" />',
        "A",
        "B {#mine}",
    )
    assert anchors(folder, "a.md", *headings) == [
        "_1-what-s-use-data",
        "cafe",
        "安装-升级",
        "a",
        "a-1",
        "mine",
    ]
    home = folder.page("---\nlayout: home\nhero: {name: Quillq, text: A job queue}\n---", "index.md")
    assert (home.title, home.chunks[0].text) == ("Quillq", "A job queue")
    assert folder.page("---\nhead: [[meta, {name: robots, content: noindex}]]\n---\nA.").reason == "noindex"


@pytest.mark.parametrize("ending", ["md", "html"])
def test_a_pattern_with_an_ending_gives_an_index_its_folder(folder, ending):
    folder.write({f"{name}.{ending}": "Text." for name in ("index", "a/index", "a/b")})
    found = folder.read(url_pattern="/{path}.html")
    assert sorted(urls(found).values()) == ["http://own/", "http://own/a/", "http://own/a/b.html"]


def test_sites_and_files_mix_in_one_folder(folder):
    files = {f"book/{name}": text for name, text in BOOK.items()} | {
        "a.md": "Text.",
        "b.html": "<p>Text.</p>",
    }
    files |= {"api/conf.py": "project = 'A'", "api/c.rst": "Text.", "api/_templates/d.html": "<p>Menu</p>"}
    found = folder.write(files).read(base_url="https://example.org")
    assert sorted(url.removeprefix("https://example.org") for url in urls(found).values()) == [
        *("/a/", "/api/c.html", "/b.html", "/book/", "/book/guide/", "/book/guide/set%20up.html")
    ]
