"""The one reader behind every command: a path in, a stream of documents out.

docs/formats.md describes the formats and how they are told apart.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from newscnn.corpus.reading.folders import read_folder
from newscnn.corpus.reading.layouts import read_layout
from newscnn.corpus.reading.lines import (
    Document,
    ReadOptions,
    check_encoding,
    display_name,
    excerpt,
    log,
    read_lines,
    take_head,
)
from newscnn.corpus.reading.pages import PAGES, is_address, read_page
from newscnn.errors import UserError, check_choice
from newscnn.storage.files import StrPath, plain_suffix

__all__ = ["FORMATS", "Document", "ReadOptions", "read_labelled", "read_texts"]

FORMATS = (
    *("lines", "label-text", "text-label", "fasttext"),
    *("csv", "tsv", "plain-tsv", "jsonl", "html", "folders"),
)
DEFAULTS = ReadOptions()
MAX_LABEL = 200  # characters
CLASS_NUMBER = re.compile("0|[1-9][0-9]*")  # "007" is a name


def read_labelled(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of a labelled file or folder. Every one has a label."""
    seen: set[str] = set()
    spellings: dict[str, tuple[str, str]] = {}  # a label without case or width: its first use
    for document in read(path, options, labelled=True):
        text, label, source, _ = document
        if not label:
            raise UserError(
                f"{source}: no label for {excerpt(text)}. Expected label<TAB>text, text<TAB>label, "
                "CSV, JSON Lines, fastText lines or a folder for each class (see --format)"
            )
        if label not in seen:
            seen.add(label)
            if len(label) > MAX_LABEL or re.search("[\t\r\n]", label):
                raise UserError(
                    f"{source}: {excerpt(label)} cannot be a label: it holds a tab or a line "
                    f"break, or over {MAX_LABEL} characters (see --format and --label-column)"
                )
            folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
            other, where = spellings.setdefault(folded, (label, source))
            if other != label:
                raise UserError(
                    f"{source}: the label {label!r} differs from {other!r} ({where}) only in "
                    "case, width or spacing; spell them alike, or give them distinct names"
                )
        yield document
    if not seen:
        raise UserError(f"{display_name(path)}: there are no documents in it")


def read_texts(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of a file, folder, page or stdin ("-"), with their labels if they have any."""
    return read(path, options, labelled=False)


def read(path: StrPath, options: ReadOptions, labelled: bool) -> Iterator[Document]:
    check_encoding(options)
    if options.format is not None:
        check_choice("--format", options.format, FORMATS)
    names = None
    for document in read_any(path, options, labelled):
        label = (document.label or "").strip() or None
        if label and (options.label_names or CLASS_NUMBER.fullmatch(label)):
            if names is None:
                names_file, names = find_names(path, options)
            if labelled and names and label not in names and label not in names.values():
                raise UserError(
                    f"{document.source}: {names_file} has no name for the label {excerpt(label)}; "
                    f"it names {len(names)} classes, numbered from {min(names, key=int)}"
                )
            label = names.get(label, label)
        yield document if label == document.label else document._replace(label=label)


def read_any(path: StrPath, options: ReadOptions, labelled: bool) -> Iterator[Document]:
    name, suffix = display_name(path), plain_suffix(path)
    if name == "":
        raise UserError("the name of the input is empty")
    if path != "-" and not is_address(path) and os.path.isdir(path):
        return read_folder(Path(path), options, labelled)
    if is_address(path) or options.format == "html" or suffix in PAGES and not options.format:
        if labelled:
            raise UserError(f"{name}: a page has no label; save pages in a folder for each class")
        text = read_page(path, options)
        return iter([Document(text, None, name, (("page", name), ("text", text)))])
    if options.format == "folders":
        raise UserError(f"{name}: --format folders needs a folder")
    lines = read_lines(path, options)
    # Texts on stdin are answered as they come, so their first line alone decides the layout.
    head = take_head(islice(lines, 1) if path == "-" and not labelled else lines)
    return read_layout(name, suffix, head, lines, options, labelled)


def find_names(path: StrPath, options: ReadOptions) -> tuple[StrPath, dict[str, str]]:
    """The file that names the class numbers, and the name of each."""
    file = options.label_names or Path(path).parent / "class.txt"
    if not options.label_names and not (os.path.isfile(path) and os.path.isfile(file)):
        return file, {}
    lines = [line.strip() for line in read_lines(file, options)]
    while lines and not lines[-1]:
        lines.pop()
    if not lines or not all(lines):
        raise UserError(f"{file}: expected one class name on each line, and no blank lines")
    log.info(f"{display_name(path)}: the class names are from {file}")
    # Some lists give the numbers too, before or after the names, perhaps under a header.
    for pattern in (r"(?P<n>\d+)\s*[,\t]\s*(?P<name>.+)", r"(?P<name>.+?)\s*[,\t]\s*(?P<n>\d+)"):
        pairs = [re.fullmatch(pattern, line) for line in lines]
        if len(pairs) > 1 and all(pairs[1:]):
            return file, {pair["n"]: pair["name"] for pair in pairs if pair}
    return file, {str(number): line for number, line in enumerate(lines)}
