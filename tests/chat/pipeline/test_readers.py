"""Questions as readers type them, through the endpoint, with no model."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from chat.corpus.documents import Chunk
from chat.corpus.ingest import profiling
from chat.corpus.queries import SearchRequest
from chat.corpus.search import hybrid
from chat.models import CacheEntry, ChatLog
from chat.runtime import loop
from chat.text.terms import terms
from observability.replay.turns import Changes, Verdict, replay
from tests.support.chat import SITE, Site

PLANS = "| Plan | Seats | Price |\n|---|---|---|\n" + "\n".join(
    f"| {name} | {seats} | {3 * seats} euros a month, billed yearly, with help by email on working days |"
    for seats, name in enumerate(["Ant", "Bee", "Cat", "Dog", "Eel", "Fox", "Gnu", "Hen", "Ibis", "Jay"], 1)
)
READERS = [("Inkwell", 900, "MIT"), ("Vellum", 4000, "AGPL"), *((f"Other{n}", n, "BSD") for n in range(12))]
PAGES = {
    "kiln": (
        "Kilnly: a build runner",
        ("", "Kilnly is a build runner that keeps its state in SQLite."),
        ("Retries", "Set `attempts=3` and a failed build runs again."),
        ("Price", "The hosted service costs 12 euros a month."),
        ("References", "- Kilnly manual\n- Kilnly forum\n- Kilnly blog"),
    ),
    "loom": (
        "Loomer",
        ("", "Loomer is a scheduler for nightly reports."),
        ("Retries", "Loomer gives up on a report after one failure."),
        ("Price", "Loomer costs nothing."),
    ),
    "faq": (
        "Questions",
        ("Does it run on Java 8?", "No! Support for Java 8 ended in release 5."),
        ("HTTP hooks", "A hook calls an HTTP address when a build ends."),
        ("E2041", "E2041 means that the disk is full."),
        ("Hosting", "The chart needs Kubernetes and Elasticsearch."),
    ),
    "plans": ("Plans", ("Seats and prices", PLANS)),
    "tea": (
        "烏龍茶",
        ("", "烏龍茶是一種半發酵的茶。"),
        ("水溫", "水溫要到九十五度。"),
        ("保存", "放在陰涼的地方。"),
    ),
}


@pytest.fixture(autouse=True)
def site(configure):
    site = Site()
    pages = [
        replace(
            site.document(slug, title, sections[0][1], authors=("Ada Quill",)),
            chunks=tuple(
                Chunk((name,) if name else (), name.split()[0].lower() if name else "", text)
                for name, text in sections
            ),
        )
        for slug, (title, *sections) in PAGES.items()
    ]
    posts = [
        site.document(
            f"post-{month}",
            f"Glazing, part {month}",
            f"Glaze number {month} is fired twice.",
            tags=("glazes",) if month > 3 else ("glazes", "clay"),
            series="First pots" if month <= 3 else "",
            published_at=datetime(2026, month, 15, tzinfo=UTC),
        )
        for month in range(1, 13)
    ]
    site.store(*pages, *posts)
    profiling.refresh()
    configure(site_name="Pots and Code")
    return site


def last(visitor, *questions, **fields):
    return [visitor.ask(question, "t", **fields) for question in questions][-1]


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("hi", "Hello! Ask me anything about Pots and Code."),
        ("Good morning!! 👋", "Hello!"),
        ("thanks a lot, that helped", "welcome"),
        ("thanks for the zebra facts", "welcome"),
        ("what can you do?", "automated assistant for Pots and Code"),
        ("謝謝", "不客氣"),
        ("你是谁", "自动问答助理"),
    ],
)
def test_small_talk_gets_a_fitting_reply_and_no_sources(visitor, message, reply):
    got = visitor.ask(message)

    assert (got.outcome, got.slugs) == ("small_talk", [])
    assert reply in got.text


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("who writes this blog", "Ada Quill"),
        ("作者是誰", "Ada Quill"),
        ("What topics do you cover?", "glazes"),
    ],
)
def test_the_profile_answers_questions_about_the_site(visitor, question, fact):
    assert fact in visitor.ask(question).text


def test_the_page_is_the_subject_only_when_the_question_leans_on_it(visitor):
    def on(slug, question):
        return visitor.ask(question, page_url=f"{SITE}/{slug}/")

    summary = on("kiln", "summarise this page")
    assert "Kilnly is a build runner" in summary.text
    assert f"[Price]({SITE}/kiln/#price)" in summary.text
    assert "References" not in summary.text
    assert [on(slug, "how much does it cost?").slugs for slug in ("kiln", "loom")] == [["kiln"], ["loom"]]
    assert on("tea", "這篇在講什麼").slugs == ["tea"]
    assert on("kiln", "What is Loomer?").slugs == ["loom"]


def test_after_moving_to_another_page_this_means_that_page(visitor):
    visitor.ask("What is Kilnly?", "t", page_url=f"{SITE}/faq/")

    assert visitor.ask("retries?", "t", page_url=f"{SITE}/faq/").slugs == ["kiln"]
    assert visitor.ask("how much does this cost", "t", page_url=f"{SITE}/loom/").slugs == ["loom"]


def test_lists_are_ordered_dated_and_continued(visitor):
    first, more, end = (visitor.ask(question, "t") for question in ("latest posts on glazes", "more", "more"))

    assert first.slugs == [f"post-{month}" for month in range(12, 2, -1)]
    assert "I found 12 pages. Here are the newest 10:" in first.text
    assert "(2026-12-15)" in first.text
    assert (more.slugs, end.text) == (["post-2", "post-1"], "That was the whole list.")


@pytest.mark.parametrize(
    ("question", "months"),
    [
        ("what did you publish in April 2026?", [4]),
        ("2026年3月的文章", [3]),
        ("posts on glazes since november 2026", [12, 11]),
        ("your 2 oldest posts", [1, 2]),
        ("any posts from 2019", []),
    ],
)
def test_lists_are_filtered_by_date_and_then_not_cached(visitor, question, months):
    assert visitor.ask(question).slugs == [f"post-{month}" for month in months]
    assert CacheEntry.objects.exists() == ("oldest" in question)


def test_a_count_includes_the_parts_of_a_collapsed_series_which_says_so(visitor):
    reply = visitor.ask("how many on glazes?")

    assert (reply.text.splitlines()[0], len(reply.slugs)) == ("I found 12 pages:", 10)
    assert "one of 3 matching pages in the series “First pots”" in reply.text


@pytest.mark.parametrize(
    ("thread", "slug", "words"),
    [
        (["latest posts", "the second one"], "post-11", "Glaze number 11"),
        (["最新文章", "第三篇", "the first one"], "post-12", "Glaze number 12"),
        (["what is kilnly", "retries?"], "kiln", "attempts=3"),
        (["what is loomer", "retries?"], "loom", "gives up"),
        (["what is kilnly", "retries?", "how much?"], "kiln", "12 euros"),
        (["what is kilnly", "yes"], "kiln", "attempts=3"),
        (
            ["what is kilnly", "thanks!", "Who painted the Sistine Chapel?", "tell me more"],
            "kiln",
            "attempts=3",
        ),
        (["what is kilnly", "retries?", "and for Loomer?"], "loom", "gives up"),
        (["what is kilnly", "what is loomer", "price?"], "loom", "nothing"),
        (["烏龍茶是什麼", "好的", "水溫呢"], "tea", "九十五度"),
    ],
)
def test_a_follow_up_stays_on_the_subject(visitor, thread, slug, words):
    reply = last(visitor, *thread)

    assert reply.slugs[0] == slug
    assert words in reply.text


def test_the_subject_outlasts_a_cache_hit_and_a_checkpoint(visitor, configure):
    configure(checkpoint_threshold_ratio=0.001)
    visitor.ask("what is loomer")

    assert visitor.ask("what is loomer", "t").cached
    assert last(visitor, "ok", "retries?").slugs == ["loom"]


def test_a_new_subject_is_noticed_however_plain_its_name(visitor):
    assert last(visitor, "what is kilnly", "What is Go?").outcome == "declined"


def test_shorter_keeps_the_point(visitor, site):
    filler = "It has been made for a long time, in many places, and by many hands. " * 5
    site.write("raku", "Raku", f"Raku is a way of firing pots fast. {filler}")

    long, short = (visitor.ask(question, "t") for question in ("what is raku", "shorter please"))

    assert "Raku is a way of firing pots fast." in short.text
    assert len(short.text) < len(long.text) - 150


@pytest.mark.parametrize("question", ["Kilnly vs Loomer", "kilnly 跟 loomer 差在哪"])
def test_a_comparison_has_a_search_and_a_quote_for_each_side(visitor, question):
    reply = visitor.ask(question)

    assert reply.slugs == ["kiln", "loom"]
    assert [call.request.question.lower() for call in reply.log.recording.load().searches][1:] == [
        "kilnly",
        "loomer",
    ]


def test_a_comparison_says_which_side_the_site_lacks(visitor):
    assert "I found nothing on “Jenkins”" in visitor.ask("Kilnly vs Jenkins").text


@pytest.mark.parametrize(("slip", "word"), [("kuberentes", "kubernetes"), ("elasticsear", "elasticsearch")])
def test_a_slip_is_corrected_from_the_sites_words_and_said_so(visitor, slip, word):
    reply = visitor.ask(slip)

    assert reply.slugs == ["faq"]
    assert reply.text.startswith(f"I took “{slip}” to mean “{word}”.")


def test_a_word_of_a_removed_page_is_never_suggested(visitor, site):
    site.delete("faq")

    assert "kubernetes" not in visitor.ask("kuberentes").text


@pytest.mark.parametrize(
    "question",
    ["What does E2042 mean?", "does a hook support HTTP/2", "Does it run on Java 8 with max_heap?"],
)
def test_an_identifier_is_never_bent_and_the_decline_offers_the_closest_page(visitor, question):
    reply = visitor.ask(question)

    assert (reply.outcome, reply.slugs) == ("declined", [])
    assert reply.all("related")[0][0]["slug"] == "faq"


@pytest.mark.parametrize("question", ["what is kilnly", "kilnly", "Kilnly 是什麼"])
def test_a_name_gets_its_definition_and_lists_of_links_are_no_evidence(visitor, question):
    reply = visitor.ask(question)

    assert "Kilnly is a build runner" in reply.text
    assert not [hit for hit in reply.log.recording.load().result.evidence if "manual" in hit.text]


def test_a_passage_on_the_opposite_is_offered_and_not_quoted(visitor, site):
    site.write("big", "Big uploads", "To send a large file without loading it in memory, pass an open file.")
    asked = "how to {} a large file without loading it in memory"

    assert visitor.ask(asked.format("upload")).slugs == ["big"]
    assert visitor.ask(asked.format("download")).outcome == "declined"


def test_a_soft_hyphen_does_not_cut_a_word(visitor, site):
    site.write("keys", "Office", "The data&shy;base adminis\xadtrator holds the spare key.")

    assert visitor.ask("Who is the database administrator?").slugs == ["keys"]


def write_sections(site, slug, title, *sections):
    chunks = tuple(Chunk((name,) if name else (), name.lower(), text) for name, text in sections)
    site.store(replace(site.document(slug, title, sections[0][1]), chunks=chunks))


def test_the_row_that_a_question_names_beats_prose_that_has_its_words(visitor, site):
    rows = "\n".join(f"| {name} | {stars} | {terms} |" for name, stars, terms in READERS)
    prose = "Inkwell and Vellum both read scans. Mind the licence of Vellum, as that licence is strict."
    table = f"| Tool | Stars | Licence |\n|---|---|---|\n{rows}"
    write_sections(site, "tools", "Scan readers", ("", prose), ("Choosing", table))

    first = visitor.ask("what licence is inkwell under").text.split("\n\n")[1]

    assert "| Inkwell | 900 | MIT |" in first
    assert "AGPL" not in first


def test_a_pages_summary_has_its_own_conclusion(visitor, site):
    steps = [(f"Step {n}", "Sand the board once more. " * 30) for n in range(12)]
    ending = ("Conclusion", "Oil lasts longer than wax.")
    write_sections(site, "oak", "Finishing oak", ("", "I tried two finishes."), *steps, ending)

    text = visitor.ask("tldr", page_url=f"{SITE}/oak/").text

    assert text.index("I tried two finishes.") < text.index("Oil lasts longer than wax.")
    assert "Sand the board" not in text


def test_a_question_that_names_nothing_stays_on_the_page_that_answers_it(visitor, site):
    site.write(
        "ci", "Green pipelines", "When a build failed, press the red button to run a failed build again."
    )
    question = "how do i run a failed build again"

    assert visitor.ask(question).slugs[0] == "ci"
    assert last(visitor, "what is kilnly", question).slugs[0] == "kiln"


def test_a_name_is_explained_by_its_first_mention_and_not_by_how_to_install_it(visitor, site):
    opening = ("", "Here we store rows. Tablet builds on SQLite, and gives each row a type.")
    write_sections(
        site, "rows", "Databases", opening, ("Install Tablet", "Add Tablet with `pip install tablet`.")
    )

    assert "Tablet builds on SQLite" in visitor.ask("what does tablet do").text


def test_who_made_this_is_about_the_pages_subject_and_who_writes_here_is_not(visitor, site):
    site.write("tool", "Inkwell", "Inkwell reads scans.", "Inkwell was made by the Harbour Library.")

    assert "Harbour Library" in visitor.ask("who made this", page_url=f"{SITE}/tool/").text
    assert "This site is written by" in visitor.ask("who made this blog", page_url=f"{SITE}/tool/").text


def test_a_quote_does_not_end_on_a_question(visitor, site):
    site.write("show", "Light shows", "No drone in a show sees another. So how do drones avoid collisions?")

    assert "?" not in visitor.ask("how do drones in a show avoid collisions").text


def test_a_word_that_a_prefix_makes_is_no_slip(visitor, site):
    site.write("forms", "Forms", "Each field is prefixed with its form's name.")

    assert "I took" not in visitor.ask("is each field prefilled with its form's name").text


def test_a_raised_number_is_no_part_of_the_one_before_it():
    assert terms("10⁶ at $20¹") == terms("10^6 at $20 1")


def test_a_name_that_is_cut_short_is_completed_and_said_so(visitor, site):
    site.write("db", "Storage", "Everything is kept in PostgreSQL, behind two middlewares.")

    assert visitor.ask("postgres").text.startswith("I took “postgres” to mean “PostgreSQL”.")
    assert "I took" not in visitor.ask("middleware").text


@pytest.mark.parametrize(("written", "asked"), [("快取", "缓存"), ("内存", "記憶體"), ("伺服器", "服务器")])
def test_a_word_of_taiwan_and_the_mainlands_word_find_each_other(site, written, asked):
    site.write("word", "筆記", f"這是{written}。")

    best = loop.wait(hybrid.search(SearchRequest(asked, "zh-Hans"))).candidates[0]

    assert best.page.slug == "word"
    assert best.scores["keyword"] > 0.8


def test_a_row_comes_with_its_header_and_without_the_other_rows(visitor):
    text = visitor.ask("how many seats does the Hen plan have").text

    assert "> | Plan | Seats | Price |\n> |---|---|---|\n> | Hen | 8 |" in text
    assert "Gnu" not in text


def test_a_bare_no_stays_under_its_own_question(visitor):
    assert "> **Does it run on Java 8?**\n> \n> No! Support" in visitor.ask("java 8 support").text


def test_every_kind_of_turn_replays_exactly(visitor):
    thread = (
        "hi",
        "posts from last year",
        "more",
        "the last one",
        "kuberentes",
        "shorter",
        "Kilnly vs Loomer",
        "sum this page up",
    )
    last(visitor, *thread, page_url=f"{SITE}/tea/")

    assert [replay(log, Changes()).verdict for log in ChatLog.objects.all()] == [Verdict.IDENTICAL] * len(
        thread
    )
