"""Keeps other sites out. Loopback alone does not, since any page in a browser can reach it."""

import re
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from handloop_types import BadInputError

EVENTS_PATH, PAGE_SOCKET_PATH = "/events", "/socket"

# Any other name may be a stranger's, pointed at this machine.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1)(:[0-9]+)?")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(\[[0-9a-f:.]+\]|[\w.-]+)(:[0-9]+)?")
_POLICY = (  # a model's parts are blobs, and Draco's decoder is WebAssembly in a worker
    "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' data: blob:; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def parse_origin(text: str) -> str:
    """As a browser writes it. `null` is refused, since any site can send that."""
    origin = text.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise BadInputError(f"an origin must look like http://localhost:3000, not {text!r}")
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def guard(app_origins: Collection[str]) -> Middleware:
    """All but the page's own files goes by POST or WebSocket, where browsers name the origin."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _OWN_HOST.fullmatch(request.host):
            raise web.HTTPForbidden(text="the kiosk answers only as localhost or 127.0.0.1")
        origin, own = request.headers.get("Origin"), f"http://{request.host}"
        if request.path == EVENTS_PATH:
            if origin not in (None, own, *app_origins):  # None is a program, not a page
                raise web.HTTPForbidden(text="name this origin with --allow-origin")
        elif (request.method == "POST" or request.path == PAGE_SOCKET_PATH) and origin != own:
            raise web.HTTPForbidden(text="this is for the kiosk's own page")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return check
