"""What every reader shares: its options, its result, and the one place where bytes become lines."""

import codecs
import io
import logging
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from newscnn.errors import UserError
from newscnn.storage.files import COMPRESSED, StrPath, atomic_write, opener, plain_suffix

MAX_DOCUMENT = 20_000_000  # characters
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
UTF_16 = re.compile("(?:[^\0]\0){4}")  # English in UTF-16 is valid UTF-8, with NULs between letters

log = logging.getLogger("newscnn")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Columns are given by name, or by number from 1."""

    encoding: str = "utf-8"
    encoding_errors: str = "strict"
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    label_names: StrPath | None = None
    format: str | None = None


class Document(NamedTuple):
    text: str
    label: str | None
    source: str  # "file:line", a file or an address
    columns: tuple[tuple[str, object], ...] = ()  # the original (name, value) cells, in order


def display_name(path: StrPath) -> str:
    return "stdin" if path == "-" else str(path)


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def too_long(source: str) -> UserError:
    return UserError(f"{source}: longer than the limit of {MAX_DOCUMENT:,} characters a document")


def wrong_encoding(source: str, encoding: str) -> UserError:
    return UserError(
        f"{source}: not {encoding} text. Name its encoding with --encoding, such as gb18030, "
        "shift_jis, cp949, cp1252 or utf-16; for a few broken bytes, add --encoding-errors replace"
    )


@contextmanager
def open_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """The file, decompressed, or stdin for "-". A failure to open or read it is a UserError."""
    if plain_suffix(path) in WORKBOOKS:
        raise UserError(f"{path}: this is a workbook; save it as CSV UTF-8 and name that file")
    try:
        if path == "-":
            yield sys.stdin.buffer
        else:
            with opener(path)(path, "rb") as file:
                yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"the archive is cut off or damaged ({error})"
        raise UserError(f"{display_name(path)}: cannot be read: {reason}") from None


def check_encoding(options: ReadOptions) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), options.encoding)
        codecs.lookup_error(options.encoding_errors)
    except LookupError as error:
        raise UserError(f"--encoding or --encoding-errors: {error}") from None


def read_lines(path: StrPath, options: ReadOptions) -> Iterator[str]:
    """Each line as soon as it arrives, without its ending or a byte-order mark.

    Lines end in LF or CRLF. A lone CR ends lines only if it ends the first; else it is text.
    """
    name, number, line, breaks = display_name(path), 1, "", "\r\n"
    with open_bytes(path) as binary:
        file = io.TextIOWrapper(binary, options.encoding, options.encoding_errors, newline="")
        try:
            while piece := file.readline(MAX_DOCUMENT + 2):
                line += piece
                if len(line) > MAX_DOCUMENT and line[MAX_DOCUMENT:] not in ("\n", "\r", "\r\n"):
                    raise too_long(f"{name}:{number}")
                if number <= 3 and "\0" in line and UTF_16.search(line, 0, 100):
                    raise wrong_encoding(name, options.encoding)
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
            raise wrong_encoding(f"{name}:{number}", options.encoding) from None
        finally:
            if not file.closed:
                file.detach()  # or the wrapper would close stdin


def take_head(lines: Iterator[str]) -> list[str]:
    """The first lines, from which the layout is judged: fewer if they are long."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == 1000 or size > 300_000:
            break
    return head


@contextmanager
def write_text(path: StrPath, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """A text file, compressed as its name says, that replaces `path` only once it is whole."""
    if plain_suffix(path) in WORKBOOKS:
        raise UserError(f"{path}: workbooks cannot be written; name a .csv file, which Excel opens")
    compress = COMPRESSED.get(Path(path).suffix.lower())
    with atomic_write(path) as draft:
        binary = compress(draft, "wb") if compress else draft
        file = io.TextIOWrapper(binary, encoding, "backslashreplace", newline="")
        try:
            yield file
        finally:
            file.detach()  # flushes, and leaves the draft open for atomic_write to sync
            if compress:
                binary.close()
