"""The page's files, which a browser fetches once and then keeps.

The page's version is a digest of all its files. `index.html` names the others as
`static/VERSION/NAME`, and they import each other by relative paths, so any change gives them all
new addresses with no build step. A browser may therefore keep them for good, and asks only whether
`index.html` has changed. The version covers the page's messages too, since `types.js` lists them.

A browser can still hold an `index.html` whose files are gone, as when it restores a tab after an
upgrade. It is sent today's files instead, which it may not keep under those addresses. They find
that their address has the wrong version, and reload the page: see `static/reload.js`.
"""

import gzip
import hashlib
import html
import re
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from nlk_client.web.words import needs_newer_browser, no_greeting

STATIC = Path(__file__).with_name("static")
_INDEX = "index.html"
# The types are listed here because on Windows `mimetypes` reads the registry, where .js is often
# wrong.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FOR_GOOD = "public, max-age=31536000, immutable"
_NO_WEIGHT = re.compile(r"q=0(\.0*)?")


@dataclass(frozen=True)
class _File:
    media_type: str
    plain: bytes
    gzipped: bytes


class PageFiles:
    """The files are read and compressed once, so a later change on disk cannot mix two versions."""

    def __init__(self) -> None:
        paths = sorted(path for path in STATIC.iterdir() if path.suffix in _TYPES)
        contents = {path.name: path.read_bytes() for path in paths}
        self.version = _digest(contents)
        folder = f"static/{self.version}/".encode()
        contents[_INDEX] = contents[_INDEX].replace(b"static/VERSION/", folder)
        contents[_INDEX] = contents[_INDEX].replace(
            b"<!-- TOO OLD -->", _paragraphs(needs_newer_browser())
        )
        contents[_INDEX] = contents[_INDEX].replace(
            b"<!-- NO GREETING -->", _paragraphs(no_greeting())
        )
        self._files = {
            name: _File(_TYPES[Path(name).suffix], content, gzip.compress(content, mtime=0))
            for name, content in contents.items()
        }

    def respond(self, request: Request) -> Response:
        """Answer for the path's `name` and `version`. With no name, the file is `index.html`."""
        file = self._files.get(request.path_params.get("name", _INDEX))
        if file is None:
            return PlainTextResponse("Not found", 404)
        is_current = request.path_params.get("version") == self.version
        tag = f'"{self.version}"'
        headers = {
            "Cache-Control": _FOR_GOOD if is_current else "no-cache",
            "ETag": f"W/{tag}",  # It is weak because both encodings share it.
            "Vary": "Accept-Encoding",
        }
        if tag in request.headers.get("if-none-match", ""):
            return Response(None, 304, headers)
        if _accepts_gzip(request):
            headers["Content-Encoding"] = "gzip"
            return Response(file.gzipped, 200, headers, file.media_type)
        return Response(file.plain, 200, headers, file.media_type)


def _paragraphs(by_language: dict[str, str]) -> bytes:
    paragraphs = [
        f'<p lang="{language}">{html.escape(text)}</p>' for language, text in by_language.items()
    ]
    return "".join(paragraphs).encode()


def _digest(contents: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in contents.items():
        digest.update(f"{name} {len(content)}\n".encode())
        digest.update(content)
    return digest.hexdigest()[:16]


def _accepts_gzip(request: Request) -> bool:
    for offer in request.headers.get("accept-encoding", "").lower().split(","):
        encoding, _, weight = offer.partition(";")
        if encoding.strip() == "gzip":
            return not _NO_WEIGHT.fullmatch(weight.strip())
    return False
