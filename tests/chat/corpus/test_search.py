import pytest

from chat.corpus.documents import Chunk
from chat.corpus.index import store


@pytest.fixture
def docs(blog):
    blog.store(
        blog.page("cors", "CORS", "Enable CORS by listing each origin in `allow_origins`."),
        blog.page("cors-zh", "跨來源資源共用", "在 `allow_origins` 列出每個來源，就能啟用 CORS。"),
        blog.page("origins", "Origins", "Browsers allow one origin to call another, or they do not."),
        blog.page("server", "The server", "Pass `--reload` while you develop."),
        blog.page("browser", "The browser", "Reload the page to see it."),
        blog.page("cpp", "Extensions", "They can be written in C++."),
        blog.page("c", "Libraries", "They can be written in C."),
        blog.page("lever", "槓桿型基金", "正2 追求指數單日報酬的兩倍。"),
        blog.page("second", "第 2 課", "正確的做法有 2 種。"),
        blog.page("rice", "米饭", "这种电饭锅适合煮长粒米。"),
        blog.page("warsaw", "Warsaw", "The population of Warsaw doubled after the war."),
    )
    return blog


def test_identifiers_outrank_their_parts(docs):
    asked = ["allow_origins", "--reload", "C++", "正2"]
    assert [docs.slugs(question)[0] for question in asked] == ["cors", "server", "cpp", "lever"]


def test_either_script_finds_the_other_and_the_text_keeps_its_own(docs):
    assert docs.search("指数单日报酬").evidence[0].text == "正2 追求指數單日報酬的兩倍。"
    assert docs.search("電飯鍋適合煮什麼？").evidence[0].text == "这种电饭锅适合煮长粒米。"


def test_a_page_is_found_once_in_the_visitors_language(docs):
    for question, wanted, unwanted in [("enable CORS", "cors", "cors-zh"), ("啟用 CORS", "cors-zh", "cors")]:
        found = docs.search(question)
        assert found.evidence[0].page.slug == wanted
        assert unwanted not in [page.slug for page in (*found.related, *(h.page for h in found.candidates))]


def test_a_term_does_not_match_another_that_is_filed_in_another_space(blog):
    blog.write("llama", "Llama", "It spits.", tags=("llama",))
    blog.write("days", "天數", "保留 30 天。")
    for question in ("olama", "nlama", "20"):
        assert not any(hit.scores["keyword"] for hit in blog.search(question).candidates)


def test_keywords_cross_languages(docs):
    assert docs.slugs("華沙的人口") == ["warsaw"]
    assert docs.slugs("leverage fund") == ["lever"]


def test_questions_that_the_site_does_not_answer_have_no_evidence(docs):
    for question in [
        "How do I bake bread in the browser oven?",
        "誰發明了電話？",
        "?!",
        "the of",
        "x" * 4000,
    ]:
        assert docs.search(question).evidence == ()


def test_keywords_serve_when_embedding_fails_and_the_result_says_so(docs, models):
    models.embedding_status = 503
    found = docs.search("enable CORS")
    assert found.evidence[0].page.slug == "cors"
    assert found.failures[0].startswith("embedding: HTTP 503")


def test_unrelated_pages_leave_the_evidence_as_it_was(docs):
    before = [hit.hash for hit in docs.search("How do I enable CORS?").evidence]
    docs.store(*(docs.page(f"tea-{n}", "Tea", f"How do I brew oolong number {n}?") for n in range(30)))
    assert [hit.hash for hit in docs.search("How do I enable CORS?").evidence] == before != []


def test_rewordings_and_a_hypothetical_answer_find_what_the_question_misses(docs):
    question = "hot restart"
    assert docs.slugs(question) == []
    assert docs.slugs(question, rewordings=("--reload",))[0] == "server"
    assert docs.slugs(question, hypothetical="Pass --reload as you develop.")[0] == "server"


def test_what_a_page_says_of_itself_is_searchable(blog):
    about = {"description": "Brewing oolong.", "summary": "Use boiling water."}
    blog.write(
        "tea", "Teapots", "Pour.", tags=("ceramics",), categories=("kitchen",), series="Rituals", **about
    )
    for question in ["teapot", "oolong", "boiling", "ceramics", "kitchen", "ritual"]:
        assert blog.slugs(question) == ["tea"]
    assert "Use boiling water." in blog.search("boiling").evidence[0].text


def test_release_notes_yield_to_a_guide_unless_a_release_is_asked_about(blog):
    notes = "0.4.1: Fix websockets. Add websockets tests. Document websockets."
    blog.write("release-notes", "Release Notes", notes)
    blog.write("chat", "Live chat", "Accept the connection, and websockets carry messages both ways.")
    assert blog.slugs("websockets")[0] == "chat"
    assert blog.slugs("Which release fixed websockets?")[0] == "release-notes"


def test_page_index_adds_the_hits_own_branch_of_the_heading_tree(blog):
    chunks = (
        Chunk(("Green",), "green", "Steam the leaves."),
        Chunk(("Dark",), "dark", "Oolong is bruised in baskets."),
        Chunk(("Dark", "Then"), "then", "Roast it over charcoal."),
        Chunk(("White",), "white", "Dry it in the sun."),
    )
    store.apply(blog.source, [blog.page("tea", "Tea", chunks=chunks)])
    assert [hit.anchor for hit in blog.search("oolong").evidence] == ["dark"]
    assert [hit.anchor for hit in blog.search("oolong", page_index=True).evidence] == ["dark", "then"]
