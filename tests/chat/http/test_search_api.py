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
