"""Addresses on the web, and how clients that carry a login reach them."""

import ipaddress
import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import pyoxigraph as ox

if TYPE_CHECKING:
    import httpx


def is_web_address(url: str) -> bool:
    try:
        _ = urlsplit(url).port  # raises for one too large, which would wrap round
        return bool(re.match("https?://[^/]", ox.NamedNode(url).value))
    except ValueError:
        return False


def transport_to(url: str, limits: "httpx.Limits") -> "httpx.HTTPTransport | None":
    """A direct one for loopback, or `http_proxy` would carry the login, in clear, off this machine.

    None leaves the choice to the environment.
    """
    import httpx

    host = urlsplit(url).hostname or ""
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = host == "localhost"
    return httpx.HTTPTransport(limits=limits) if is_loopback else None
