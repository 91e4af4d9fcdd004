"""Each file in `sites` holds a small site, and under `published` the URLs and ids that its real build has.

They were checked with `benchmarks/cited_urls.py` against the versions that `docs/content.md` names.
"""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from chat.corpus.documents import Document

SITES = Path(__file__).with_name("sites")


def unpack(name, folder):
    text = (SITES / f"{name}.txt").read_text().replace("@headings", (SITES / "headings.md").read_text())
    parts = re.split(r"(?m)^-- (.+) --\n", text)
    files = dict(zip(parts[1::2], parts[2::2], strict=True))
    published = files.pop("published")
    folder.write(files)
    return published.splitlines()


@pytest.mark.parametrize("name", sorted(path.stem for path in SITES.glob("*.txt")))
def test_pages_and_headings_are_cited_where_the_generator_puts_them(name, folder):
    published, cited = unpack(name, folder), []
    for page in folder.read().values():
        if isinstance(page, Document):
            cited.append(f"{page.location} → {unquote(page.url)}")
            cited += dict.fromkeys(f"  #{chunk.anchor}" for chunk in page.chunks if chunk.anchor)
    assert cited == published


@pytest.mark.parametrize(
    ("name", "inner", "base_url", "file", "url"),
    [
        ("hugo", "content/docs", "", "README.md", "https://example.com/sub/docs/readme/"),
        ("hugo", "content/docs", "https://new.test/manual", "README.md", "https://new.test/manual/readme/"),
        ("hugo", "content", "https://new.test", "posts/second.md", "https://new.test/2023/12/two/"),
        ("hugo", "content/posts", "https://new.test/posts", "second.md", "https://new.test/2023/12/two/"),
        (
            "hugo",
            "content/guides",
            "https://new.test/learn",
            "web/css/Flex.md",
            "https://new.test/learn/web/flex/",
        ),
        ("mkdocs", "docs", "https://new.test/v2", "Headings.md", "https://new.test/v2/Headings/"),
        ("docusaurus", "docs", "https://new.test/manual", "Headings.md", "https://new.test/manual/Headings"),
        ("astro", "src/data/articles", "https://new.test/b", "headings.md", "https://new.test/b/headings/"),
    ],
)
def test_the_base_url_is_that_of_the_folder_that_was_named(name, inner, base_url, file, url, folder):
    unpack(name, folder)
    assert folder.read(inner, base_url=base_url)[file].url == url


@pytest.mark.parametrize(
    ("name", "english", "chinese"),
    [
        ("hugo", "content/docs/bundle/index.md", "content/docs/bundle/index.zh-tw.md"),
        ("hugo-folders", "content/english/posts/Hello.md", "content/zh/posts/Hello.md"),
        ("mkdocs-i18n", "src/guide/headings.en.md", "src/guide/headings.zh.md"),
        (
            "docusaurus",
            "blog/2024-03-05-hello.md",
            "i18n/zh-Hant/docusaurus-plugin-content-blog/2024-03-05-hello.md",
        ),
        ("starlight", "src/content/docs/index.md", "src/content/docs/zh-tw/index.md"),
    ],
)
def test_a_generators_translations_share_a_key_that_no_other_page_has(name, english, chinese, folder):
    unpack(name, folder)
    pages = {name: page for name, page in folder.read().items() if isinstance(page, Document)}
    key = pages[english].translation_key
    assert {name for name, page in pages.items() if page.translation_key == key} == {english, chinese}


def test_a_translation_into_a_third_language_does_not_pass_for_chinese(folder):
    config = 'baseURL = "https://example.com"\n[languages.en]\n[languages.ja]'
    pages = folder.write({"hugo.toml": config, "content/a.ja.md": "写真の設定を説明します。"}).read()
    assert pages["content/a.ja.md"].reason == "a translation into ja"


def test_with_no_generator_nothing_is_stripped_from_a_name(folder):
    names = ["ai/2024-03-05-Rag-en.md", "01-intro/index.md", "guide/README.md", "中文 檔名(1).md", "v1.2.md"]
    pages = folder.write(dict.fromkeys(names, "Text.")).read(base_url="https://example.com/posts")
    assert [
        (pages[name].url.removeprefix("https://example.com/posts"), pages[name].slug) for name in names
    ] == [
        ("/ai/2024-03-05-Rag-en/", "2024-03-05-Rag-en"),
        ("/01-intro/", "01-intro"),
        ("/guide/", "guide"),
        ("/%E4%B8%AD%E6%96%87%20%E6%AA%94%E5%90%8D%281%29/", "中文 檔名(1)"),
        ("/v1.2/", "v1.2"),
    ]


def test_a_url_pattern_overrides_the_generator(folder):
    unpack("hugo", folder)
    pages = folder.read("content/posts", base_url="https://new.test", url_pattern="/{year}/{slug}.html")
    assert pages["second.md"].url == "https://new.test/2023/two.html"


def test_an_astro_collection_that_no_page_renders_needs_its_base_url(folder):
    unpack("astro", folder)
    assert "--base-url" in folder.read()["src/content/notes/unrouted.md"].reason
    pages = folder.read("src/content/notes", base_url="https://new.test/n")
    assert pages["unrouted.md"].url == "https://new.test/n/unrouted/"


@pytest.mark.parametrize("inner", ["", "docs"])
def test_docusaurus_docs_may_lie_beside_the_website_folder(inner, folder):
    config = "export default {url: 'https://example.com', presets: [['classic', {docs: {path: '../docs'}}]]}"
    folder.write({"website/docusaurus.config.js": config, "docs/01-a.md": "Text.", "README.md": "Text."})
    assert [page.url for page in folder.read(inner).values()] == ["https://example.com/docs/a"]
