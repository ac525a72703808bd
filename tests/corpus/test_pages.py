"""Saved pages, and pages from a server on loopback."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from newscnn.corpus.reading import ReadOptions, pages, read_labelled, read_texts
from newscnn.errors import UserError

pytest.importorskip("trafilatura")

STORY = "主队在加时赛中击败对手，时隔十年再次晋级决赛。教练赛后表示，全队已经做好准备。" * 8
PAGE = f"""<html><head><script>var tracker;</script></head><body>
<nav><a href="/">Home</a></nav><article><p>{STORY}</p></article><footer>Contact</footer>
</body></html>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        moves = {"/moved": "/story", "/loop": "/loop", "/ftp": f"ftp://{self.headers['Host']}/"}
        self.send_response(302 if self.path in moves else 404 if self.path == "/gone" else 200)
        self.send_header("Location", moves.get(self.path, ""))
        kinds = {"/picture": "image/png", "/gbk": "text/html; charset=gb2312"}
        self.send_header("Content-Type", kinds.get(self.path, "text/html"))
        if self.path == "/cut":
            self.send_header("Content-Length", "99999")
        self.end_headers()
        with suppress(OSError):
            while self.path == "/endless":
                self.wfile.write(bytes(65_536))
            while self.path == "/drip" and not self.server.stopping.wait(0.02):
                self.wfile.write(b" ")
            page = PAGE.encode("gbk") + b"\xff" if self.path == "/gbk" else PAGE.encode()
            self.wfile.write(b"<html></html>" if self.path == "/empty" else page)

    def log_message(self, *args):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stopping = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.stopping.set()
        server.shutdown()


@pytest.mark.parametrize("page", ["/story", "/moved", "/gbk", "/新闻 1?q=%20"])
def test_an_address_gives_its_main_text(site, page):
    assert [d[:3] for d in read_texts(site + page)] == [(STORY, None, site + page)]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("/gone", "404"),
        ("/loop", "302"),
        ("/ftp", "not an http"),
        ("/picture", "image/png"),
        ("/cut", "more expected"),
        ("/endless", "larger than the limit"),
        ("/empty", "no main text"),
    ],
)
def test_a_page_that_fails_is_named(site, page, message):
    with pytest.raises(UserError, match=f"{site}{page}: .*{message}"):
        list(read_texts(site + page))


def test_the_time_out_covers_the_whole_request(site, monkeypatch):
    monkeypatch.setattr(pages, "TIME_OUT", 0.3)
    with pytest.raises(UserError, match="/drip: no whole page within 0.3 seconds"):
        list(read_texts(site + "/drip"))


def test_addresses_inside_files_stay_text(site, tmp_path):
    (path := tmp_path / "news.txt").write_text(site + "/story\n")
    assert [d.text for d in read_texts(path)] == [site + "/story"]


def test_saved_pages_alone_and_in_class_folders(tmp_path):
    (tmp_path / "sport/a_files").mkdir(parents=True)
    (tmp_path / "sport/a_files/tracker.js").write_text("var tracker;")
    (path := tmp_path / "sport/a.htm").write_bytes(PAGE.encode("gb18030"))
    options = ReadOptions(encoding="gb18030")
    assert [d.text for d in read_texts(path, options)] == [STORY]
    assert [d[:2] for d in read_labelled(tmp_path, options)] == [(STORY, "sport")]
    with pytest.raises(UserError, match="a page has no label"):
        list(read_labelled(path))


@pytest.mark.parametrize(("encoding", "broken"), [("gbk", b"\x81 "), ("utf-8", b"")])
def test_a_declared_charset_is_used_unless_the_copy_is_utf_8(tmp_path, encoding, broken):
    page = PAGE.replace("<head>", '<head><meta charset="gbk">').encode(encoding)
    (tmp_path / "a.html").write_bytes(page.replace(b"Home", broken))
    assert next(read_texts(tmp_path / "a.html")).text == STORY
