"""Which web pages may call the server.

Any page that a user has open can make the browser send requests to a server on their machine. Such a request
shows itself by its `Origin`, or, if the page's own name was pointed at this machine (DNS rebinding), by its
`Host`. Programs send no `Origin`, and add-ons and desktop apps send one that no web page can have.
"""

import ipaddress
import re
import socket
from urllib.parse import urlsplit

from fastapi import Response
from fastapi.middleware.cors import CORSMiddleware
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from zhupi.serve.refusals import refusal
from zhupi.serve.settings import ServerSettings

_APP_ORIGIN = r"(?!(?:https?|ftp|ipfs|ipns)://)[a-z][a-z0-9+.-]*://.*"
"""Such as chrome-extension://ID, moz-extension://ID or app://obsidian.md."""
_PRIVATE_DOMAINS = (".localhost", ".localdomain", ".internal")
"""Nobody can register a name in these."""
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_HTTP_PORT = 80


class OriginCheck:
    """Middleware that refuses the requests of other sites' pages, and adds CORS headers for allowed origins.

    With `checks_host`, it also refuses a `Host` that could be another site's. That is for a server whose only
    protection is that it listens on loopback.
    """

    def __init__(self, app: ASGIApp, settings: ServerSettings, checks_host: bool) -> None:
        self._cors = CORSMiddleware(
            app,
            allow_origins=settings.cors_origins,
            allow_origin_regex=_APP_ORIGIN,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
        self._checks_host = checks_host and "*" not in settings.allowed_hosts
        named = [socket.gethostname(), *settings.allowed_hosts, *settings.cors_origins]
        self._known_hosts = {_split(name)[0] for name in named}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a foreign request with 403, and pass on any other."""
        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._cors)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        _, own_port = scope.get("server") or (None, None)
        if self._checks_host and not self._is_own_host(headers, own_port):
            detail = f"this server does not answer to the name {headers['host']}; add it to allowed_hosts"
            return refusal(403, "foreign_host", detail)
        origin = headers.get("origin")
        if origin and not (self._cors.is_allowed_origin(origin) or _is_same_origin(origin, headers)):
            detail = f"pages of {origin} may not call this server; add that origin to cors_origins"
            return refusal(403, "foreign_origin", detail)
        return None

    def _is_own_host(self, headers: Headers, own_port: int | None) -> bool:
        name, port = _split(headers.get("host", ""))
        # A name without a dot is a local alias, or a proxy's name for this server.
        if name in self._known_hosts or "." not in name or name.endswith(_PRIVATE_DOMAINS) or _address(name):
            return True
        # A rebinding page can add a proxy's headers, but its Host always has this server's own port.
        return any(header in headers for header in _PROXY_HEADERS) and (port or _HTTP_PORT) != own_port


def is_loopback(host: str) -> bool:
    """Return whether a server that listens on `host` can be reached from this machine alone."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _is_same_origin(origin: str, headers: Headers) -> bool:
    # Browsers say so themselves, whatever a proxy does to Host, but only over HTTPS or to loopback.
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    # zhupi's page sends this. Another site's page could only do so after a preflight, which is refused.
    if headers.get("x-requested-with") == "zhupi":
        return True
    name, port = _split(origin)
    hosts = [headers.get("host", ""), headers.get("x-forwarded-host", "").partition(",")[0]]
    # nginx's $host drops the port.
    return any(_split(host) in ((name, port), (name, None)) for host in hosts if host)


def _split(host_or_origin: str) -> tuple[str, int | None]:
    """Return the name in lower case, and the port if one is given. A malformed value is its own name."""
    try:
        parts = urlsplit("//" + re.sub(r"^\w+://", "", host_or_origin.strip()))
        return (parts.hostname or host_or_origin), parts.port
    except ValueError:
        return host_or_origin, None


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
