"""Reading the explorer's pages without a browser."""

import re
import time
from html import unescape
from urllib.parse import parse_qs, urlsplit

from tests.service.server import PATIENCE_S, eventually


def settled(server, patience_s=PATIENCE_S):
    """The overview, once all on it is of the newest data."""

    def ready():
        response = server.http.get("/")
        assert response.status_code in (200, 202), response.text
        waits = response.status_code == 202 or re.search("aria-busy|just changed", response.text)
        time.sleep(0.1 * bool(waits))  # asking takes time from the counting
        return not waits and response.text

    return eventually(ready, patience_s)


def listed(server, address):
    """The ids on every page of a list."""
    html = server.http.get(address).text
    links = re.findall(r'class="name" href="([^"]*)"', html)
    ids = [parse_qs(urlsplit(unescape(link)).query)["id"][0] for link in links]
    following = re.search(r'href="([^"]*)">Next<', html)
    return ids + (listed(server, unescape(following[1])) if following else [])


def by_sparql(server, address):
    """The clips that the list's "Show as SPARQL" gives, as IRIs."""
    link = re.search(r'href="([^"]*)">Show as SPARQL', server.http.get(address).text)[1]
    editor = server.http.get(unescape(link)).text
    query = unescape(re.search(r"<textarea[^>]*>(.*?)</textarea>", editor, re.S)[1])
    return [row["clip"] for row in server.select(query)]
