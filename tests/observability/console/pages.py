"""Reading admin pages."""

from urllib.parse import urljoin, urlsplit

from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser


def url_of(row, view="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{view}", args=[row.pk])


class Page:
    def __init__(self, client, where, **query):
        response = client.get(where if isinstance(where, str) else url_of(where), query or None, follow=True)
        assert response.status_code == 200
        self.html = LexborHTMLParser(response.text)

    def all(self, selector):
        return [" ".join(node.text().split()) for node in self.html.css(selector)]

    def text(self, selector="body"):
        return " ".join(self.all(selector))

    def links(self, selector):
        return [node.attributes["href"] for node in self.html.css(f"{selector} a")]


def crawl(client):
    """Each page that links lead to, with its response. A list is read once, whatever its filters."""
    found, waiting = {}, ["/admin/"]
    while waiting:
        if (path := urlsplit(url := waiting.pop()).path) not in found:
            found[path] = response = client.get(url, follow=True)
            links = LexborHTMLParser(response.text).css("a[href]")
            targets = (urljoin(path, link.attributes["href"] or "") for link in links)
            waiting += [target for target in targets if target.startswith(("/admin/", "/api/runs"))]
    return found
