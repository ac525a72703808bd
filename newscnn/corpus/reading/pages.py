"""Web pages, saved or fetched, reduced to their main text by trafilatura."""

import threading
import urllib.request
import warnings
from concurrent.futures import Future
from http.client import HTTPException, IncompleteRead
from string import punctuation
from urllib.parse import quote

from newscnn.corpus.reading.documents import ReadOptions
from newscnn.corpus.reading.lines import wrong_encoding
from newscnn.errors import UserError, import_extra
from newscnn.storage.files import StrPath, check_encoding, open_input

PAGES = (".html", ".htm", ".xhtml")
MAX_PAGE = 10_000_000  # bytes
TIME_OUT = 30.0  # seconds, for the whole request


def is_address(path: StrPath) -> bool:
    return isinstance(path, str) and path.lower().startswith(("http://", "https://"))


class Redirects(urllib.request.HTTPRedirectHandler):
    """Follows redirects to http(s) only, and without reading their bodies, which have no limit."""

    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        fp.close()
        if not is_address(newurl):
            raise ValueError(f"it redirects to {newurl}, which is not an http(s) address")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def download(address: str, answer: Future[tuple[bytes, str]]) -> None:
    """Put the page's bytes and type, or the failure, in `answer`."""
    try:
        request = urllib.request.Request(address, headers={"User-Agent": "newscnn"})
        request.selector = quote(request.selector, safe=punctuation)
        with urllib.request.build_opener(Redirects).open(request, timeout=TIME_OUT) as response:
            kind = response.headers.get("Content-Type", "text/html")
            if "html" not in kind.lower():
                raise ValueError(f"it is {kind}, not a web page")
            page = bytearray()
            while len(page) <= MAX_PAGE and not answer.cancelled():
                if not (block := response.read1(65_536)):
                    if response.length:
                        raise IncompleteRead(bytes(page), response.length)
                    break
                page += block
        if answer.set_running_or_notify_cancel():
            answer.set_result((bytes(page), kind))
    except (OSError, ValueError, HTTPException) as error:
        if answer.set_running_or_notify_cancel():
            answer.set_exception(error)


def fetch(address: str) -> tuple[bytes, str]:
    # A socket's time-out starts again with every byte, so the clock is kept from another thread.
    answer: Future[tuple[bytes, str]] = Future()
    threading.Thread(target=download, args=(address, answer), daemon=True).start()
    try:
        return answer.result(TIME_OUT)
    except TimeoutError:
        raise UserError(f"{address}: no whole page within {TIME_OUT:g} seconds") from None
    except (OSError, ValueError, HTTPException) as error:
        raise UserError(f"{address}: cannot be fetched: {error}") from None
    finally:
        answer.cancel()


def read_page(path: StrPath, options: ReadOptions) -> str:
    """The main text of a saved page or of an http(s) address."""
    with warnings.catch_warnings(action="ignore"):  # it warns of a proxy library we do not need
        trafilatura = import_extra("trafilatura", "web")
    if is_address(path):
        page, kind = fetch(str(path))
    else:
        with open_input(path) as (file, _):
            page, kind = file.read(MAX_PAGE + 1), ""
    if len(page) > MAX_PAGE:
        raise UserError(f"{path}: larger than the limit of {MAX_PAGE:,} bytes a page")
    charsets = import_extra("w3lib.encoding", "web")
    declared = charsets.http_content_type_encoding(kind) or charsets.html_body_declared_encoding(
        page
    )
    html: bytes | str = page  # trafilatura decodes it, if nothing says how
    if declared and page.decode(errors="ignore").encode() != page:  # a UTF-8 copy keeps its old one
        html = charsets.html_to_unicode(kind, page)[1]
    if options.encoding != ReadOptions.encoding:
        check_encoding(options.encoding, options.encoding_errors)
        try:
            html = page.decode(options.encoding, options.encoding_errors)
        except UnicodeError:
            raise wrong_encoding(str(path), options.encoding) from None
    text = trafilatura.extract(html, include_comments=False)
    if not text:
        raise UserError(f"{path}: no main text was found in this page")
    return str(text)
