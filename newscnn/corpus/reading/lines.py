"""The one place where bytes become lines."""

import io
import queue
import re
import threading
from collections.abc import Iterator
from itertools import chain
from typing import IO

from newscnn.corpus.reading.documents import MAX_DOCUMENT, take_head, too_long
from newscnn.errors import UserError
from newscnn.storage.files import check_encoding

UTF_16 = re.compile("(?:[^\0]\0){4}")  # English in UTF-16 is valid UTF-8, with NULs between letters
PAUSE = 0.3  # seconds


def wrong_encoding(source: str, encoding: str, option: str = "--encoding") -> UserError:
    return UserError(
        f"{source}: not {encoding} text. Name its encoding with {option}, such as gb18030, "
        "cp932, cp949, cp1252 or utf-16; for a few broken bytes, add --encoding-errors replace"
    )


def read_lines(
    name: str, binary: IO[bytes], encoding: str, errors: str, option: str = "--encoding"
) -> Iterator[str]:
    """Each line as soon as it arrives, without its ending or a byte-order mark.

    Lines end in LF or CRLF. A lone CR ends lines only if it ends the first; else it is text.
    """
    check_encoding(encoding, errors)
    number, line, breaks = 1, "", "\r\n"
    file = io.TextIOWrapper(binary, encoding, errors, newline="")
    try:
        while piece := file.readline(MAX_DOCUMENT + 2):
            line += piece
            if len(line) > MAX_DOCUMENT and line[MAX_DOCUMENT:] not in ("\n", "\r", "\r\n"):
                raise too_long(f"{name}:{number}")
            if number <= 3 and "\0" in line and UTF_16.search(line, 0, 100):
                raise wrong_encoding(name, encoding, option)
            if line[-1] in breaks:
                if number == 1 and line[-1] == "\n":
                    breaks = "\n"
                yield line.rstrip("\r\n").removeprefix("\ufeff")
                number, line = number + 1, ""
        if line := line.removeprefix("\ufeff"):
            yield line.rstrip("\r")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # it came from a block of several lines
            number += error.object.count(b"\n", 0, error.start)
        raise wrong_encoding(f"{name}:{number}", encoding, option) from None
    finally:
        if not file.closed:
            file.detach()  # or the wrapper would close stdin


def head_before_pause(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """`take_head` and the rest, for a writer who may wait for an answer before writing more."""
    arrived: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
    head: list[str] = []

    def read() -> None:
        try:
            take_head(arrived.put(line) or line for line in lines)  # type: ignore[func-returns-value]
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    def received(patience: float | None) -> Iterator[str]:
        while (item := arrived.get(timeout=patience if head else None)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item

    threading.Thread(target=read, name="reader", daemon=True).start()
    try:
        for line in received(PAUSE):
            head.append(line)
    except queue.Empty:
        return head, chain(received(None), lines)
    return head, lines
