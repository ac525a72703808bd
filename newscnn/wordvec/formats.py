"""Vector files.

    word2vec text     a line "rows size", then a line "word 0.1 0.2 ..." for each word
    GloVe text        the same without the first line
    word2vec binary   "rows size\\n", then for each: "word ", little-endian float32s, maybe "\\n"

Memory is taken as rows arrive, never on a header's promise.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import batched, chain
from typing import IO

import numpy as np

from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.files import StrPath, check_encoding, open_input, open_output, plain_suffix

MAX_SIZE = 2**16  # numbers in a row
MAX_LINE = 2**21  # bytes
BLOCK = 1024  # rows
HEADER = re.compile(rb"\s*(\d{1,18})\s+(\d{1,18})\s*")
OTHER_KINDS = {  # by their first bytes
    b"\xba\x16\x4f\x2f": "a fastText model; use the .vec file that comes with it",
    b"\x80": "a pickle, as from gensim's `save`; write it with `save_word2vec_format`",
    b"PK\3\4": "a zip archive; give its name the ending .zip",
}
Block = tuple[list[bytes], np.ndarray]


def write(path: StrPath, words: list[str], vectors: np.ndarray, binary: bool | None) -> None:
    for word in words:
        if not word or not set(word).isdisjoint(" \t\r\n\v\f"):
            raise UserError(f"the word {word!r} cannot be saved: it is empty or holds a space")
    binary = plain_suffix(path) == ".bin" if binary is None else binary
    numbers = b" %.9g" * vectors.shape[1]  # nine digits bring a float32 back exactly
    with open_output(path) as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, row in zip(words, np.asarray(vectors, "<f4"), strict=True):
            values = b" " + row.tobytes() if binary else numbers % tuple(row.tolist())
            file.write(word.encode() + values + b"\n")


def read(
    path: StrPath,
    binary: bool | None,
    limit: int | None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> tuple[list[str], np.ndarray]:
    check_encoding(encoding, "replace" if errors == "ignore" else errors)
    words: list[str] = []
    numbers = bytearray()
    with open_input(path) as (file, suffix):
        binary = suffix == ".bin" if binary is None else binary
        if kind := OTHER_KINDS.get(file.peek(4)[:4]) or OTHER_KINDS.get(file.peek(1)[:1]):  # type: ignore[attr-defined]
            raise UserError(f"{path}: this is {kind}")
        try:
            first = file.readline(MAX_LINE).removeprefix(codecs.BOM_UTF8)
            header = HEADER.fullmatch(first)
            rows, size = map(int, header.groups()) if header else (None, _count_numbers(first))
            if b"\r" in first.strip():
                raise ValueError("its lines end in CR alone; save it with LF or CRLF")
            if not 0 < size <= MAX_SIZE or (binary and not header):
                raise ValueError(f"line 1 is not a header or a row of 1 to {MAX_SIZE:,} numbers")
            lines = chain([b"" if header else first], iter(lambda: file.readline(MAX_LINE), b""))
            for names, block in _binary_rows(file, size) if binary else _text_rows(lines, size):
                words += (name.decode(encoding, errors) for name in names)
                numbers += block.tobytes()
                if limit is not None and len(words) >= limit:
                    break
            else:
                if rows not in (None, len(words)) or not words:
                    raise ValueError(f"it holds {len(words):,} rows, and its header says {rows}")
        except UnicodeError:
            raise UserError(
                f"{path}: word {len(words) + 1} is not {encoding} text. Name its encoding with "
                "--list-encoding, or for a few broken words add --encoding-errors replace"
            ) from None
        except ValueError as error:
            kind = "binary" if binary else "text (a binary file's name ends in .bin)"
            raise UserError(
                f"{path}: not a whole file of word vectors as {kind}: {error}"
            ) from None
    words, vectors = words[:limit], np.frombuffer(numbers, "<f4").reshape(-1, size)[:limit]
    if not np.isfinite(vectors).all():
        raise UserError(f"{path}: some of its numbers are NaN or infinite")
    if len(set(words)) < len(words):
        log.warning("%s: a word stands more than once; its first vector is kept", path)
        firsts = sorted({word: row for row, word in reversed(list(enumerate(words)))}.values())
        return [words[row] for row in firsts], vectors[firsts]
    return words, vectors


def _count_numbers(line: bytes) -> int:
    """How many numbers end this line, after a word that may hold spaces."""
    fields = line.split()[:0:-1]
    others = (
        n for n, field in enumerate(fields) if not re.fullmatch(rb"[-+.eE]*\d[-+.\deE]*", field)
    )
    return next(others, len(fields))


def _text_rows(lines: Iterator[bytes], size: int) -> Iterator[Block]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for block in batched(filled, BLOCK, strict=False):
        words, values = [], np.empty((len(block), size), "<f4")
        for row, (number, line) in enumerate(block):
            word, *fields = line.strip().rsplit(None, size)  # the word may hold spaces
            try:
                with np.errstate(over="ignore"):
                    values[row] = np.fromiter(map(float, fields), float, size)
            except ValueError:
                raise ValueError(f"line {number} is not a word and {size} numbers") from None
            words.append(word)
        yield words, values


def _binary_rows(file: IO[bytes], size: int) -> Iterator[Block]:
    rest = b""
    while chunk := file.read(MAX_LINE):
        data, start, words, values = rest + chunk, 0, [], []
        while 0 <= (space := data.find(b" ", start)) < len(data) - 4 * size:
            words.append(data[start:space].lstrip(b"\n"))
            start = space + 1 + 4 * size
            values.append(data[space + 1 : start])
        yield words, np.frombuffer(b"".join(values), "<f4")
        rest = data[start:]
        if len(rest) > MAX_LINE:
            break
    if rest.strip():
        raise ValueError("it ends in the middle of a row")
