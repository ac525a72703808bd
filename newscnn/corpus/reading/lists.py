"""The small files beside the data: word lists, and the names of numbered classes."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from newscnn.corpus.labels import spelled
from newscnn.corpus.reading.documents import Document, ReadOptions, excerpt
from newscnn.corpus.reading.lines import read_lines
from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.files import StrPath, open_input

NUMBER = re.compile("0|[1-9][0-9]*")  # "007" is a name
# What may follow a word: jieba's frequency and tag, or the other fields of a table.
AFTER_WORD = re.compile(
    r"\t.*|\s+\d+(\s+[a-z]+)?$|(?<=[^\0-\x7f])\s+[a-z]{1,4}$|\s+(n[rstz]?|eng)$|(?<=.),(?!\d{3}$).*"
)


def _lines(path: StrPath, options: ReadOptions) -> list[str]:
    with open_input(path) as (file, _):
        decoding = options.list_encoding, options.encoding_errors, "--list-encoding"
        return [line.strip() for line in read_lines(str(path), file, *decoding)]


def read_words(path: StrPath, options: ReadOptions) -> list[str]:
    """Each line's word, so that jieba's and MeCab's dictionaries work as they are."""
    words = []
    for number, line in enumerate(_lines(path, options), 1):
        word = AFTER_WORD.sub("", line[:1000], count=1)
        if len(word) > 100 or re.match(",.*,.", line):
            raise UserError(f"{path}:{number}: {excerpt(line)} has no word of 1 to 100 characters")
        words += [word[1:-1] if re.fullmatch('".+"', word) else word] if word else []
    return words


def with_class_names(
    documents: Iterable[Document], path: StrPath, options: ReadOptions
) -> Iterator[Document]:
    """Class numbers become the names in --label-names, or in a class.txt beside the data."""
    file = options.label_names or Path(path).parent / "class.txt"
    beside = options.label_names is None and Path(path).is_file() and Path(file).is_file()
    if not (options.label_names or beside):
        yield from documents
        return
    names: dict[str, str] = {}
    seen: dict[str, str] = {}  # where each number stands
    lines, numbered = [], {}
    for document in documents:
        numbers = [n for n in document.labels if options.label_names or NUMBER.fullmatch(n)]
        if numbers and not names:
            lines = "\n".join(_lines(file, options)).rstrip().split("\n")
            if not all(lines):
                raise UserError(f"{file}: expected one class name on each line, and no blank lines")
            numbered = _numbered(lines)
            names = numbered or {str(number): line for number, line in enumerate(lines)}
            log.info(f"{path}: the class names are from {file}")
        seen |= {n: document.source for n in numbers if n not in names.values() or n in names}
        named = [spelled(names.get(label)) or label for label in document.labels]
        yield document.with_labels(named) if numbers else document
    if len(lines) > 1 and not numbered and "0" not in seen and seen.keys() & {"1", str(len(lines))}:
        raise UserError(
            f"{path}: no document has class 0. Class 1 is {lines[1]!r} if {file} counts from 0, "
            f"and {lines[0]!r} if from 1. Settle it by writing its lines as number,name"
        )
    for label in seen.keys() - names.keys():
        raise UserError(f"{seen[label]}: {file} has no name for the label {excerpt(label)}")


def _numbered(lines: list[str]) -> dict[str, str]:
    """Some lists give the numbers too, before or after the names, perhaps under a header."""
    for pattern in (r"(?P<n>\d+)\s*[,\t]\s*(?P<name>.+)", r"(?P<name>.+?)\s*[,\t]\s*(?P<n>\d+)"):
        pairs = [re.fullmatch(pattern, line) for line in lines]
        if len(pairs) > 1 and all(pairs[1:]):
            return {pair["n"]: pair["name"] for pair in pairs if pair}
    return {}
