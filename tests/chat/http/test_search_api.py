from django.urls import reverse

from chat.http import search_api


def test_results_are_passages_best_first(site, visitor):
    results = visitor.http.get("/api/search", params={"q": "expense ratio"}).json()["results"]
    assert results[0].keys() == {"title", "url", "text", "score"}
    assert results[0]["url"] == "https://blog.example/etf/#part-1"
    assert [r["score"] for r in results] == sorted((r["score"] for r in results), reverse=True)


def test_only_staff_see_the_ranking_of_a_question_with_no_match(site, visitor, staff):
    assert visitor.http.get("/api/search", params={"q": "volcano"}).json() == {"results": []}
    assert staff.http.get("/api/search", params={"q": "volcano"}).json()["results"]


def test_bad_queries_are_refused_by_name(site, visitor):
    for query in [{}, {"q": " "}, {"q": "a\0"}, {"q": "a" * 4001}]:
        response = visitor.http.get("/api/search", params=query)
        assert (response.status_code, response.json()["error"]) == (400, "invalid_request")
        assert response.json()["message"].startswith("q: ")


def test_the_public_are_rate_limited(visitor):
    # Twice the limit, as the minute may turn on the way.
    statuses = (visitor.http.get("/api/search").status_code for _ in range(2 * search_api.PER_MINUTE + 1))
    assert 429 in statuses


def test_the_playground_shows_staff_the_scores_the_quotes_and_a_decline(site, client, admin_client):
    url = reverse("admin:chat_playground_changelist")
    site.write("html", "Scripts <b>", "A <script>alert(1)</script> element runs code.")
    page = admin_client.get(url, {"q": "script element"}).text
    assert "would quote" in page
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert(1)" not in page
    assert "would be declined" in admin_client.get(url, {"q": "volcano"}).text
    assert "A catalogue question" in admin_client.get(url, {"q": "What ETF articles do you have?"}).text
    assert client.get(url).status_code == 302
