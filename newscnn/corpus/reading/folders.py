"""Folders: one document a file, labelled by the sub-folder that holds it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from newscnn.corpus.reading.documents import MAX_DOCUMENT, SUFFIXES, Document, ReadOptions, too_long
from newscnn.corpus.reading.lines import read_lines
from newscnn.corpus.reading.pages import PAGES, read_page
from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.files import open_input, plain_suffix

NOT_A_DOCUMENT = re.compile(
    r"\..*|__MACOSX|(README|LICEN[CS]E)[-_.].*|(?i:thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e|copying|changes|changelog)(\.(txt|md|rst|html))?)"
)


def is_document(path: Path) -> bool:
    if path.is_dir():
        # Browsers save the pictures and scripts of "story.html" in "story_files".
        page = path.name.removesuffix("_files")
        assets = page != path.name and any(path.with_name(page + s).exists() for s in PAGES)
        loop = path.is_symlink() and any(map(path.samefile, path.absolute().parents))
        return not (assets or loop or path.name.startswith((".", "__MACOSX")))
    return path.is_file() and not NOT_A_DOCUMENT.fullmatch(path.name)


def list_files(folder: Path, passed_over: list[Path]) -> Iterator[Path]:
    """The documents at any depth, in the order of their names."""
    try:
        for path in sorted(folder.iterdir()):
            if not is_document(path):
                passed_over.append(path)
            elif path.is_dir():
                yield from list_files(path, passed_over)
            else:
                yield path
    except OSError as error:
        raise UserError(f"{error.filename}: cannot be read: {error.strerror}") from None


def read_file(path: Path, options: ReadOptions) -> str:
    if plain_suffix(path) in PAGES:
        return read_page(path, options)
    lines, size = [], 0
    with open_input(path) as (file, _):
        for line in read_lines(str(path), file, options.encoding, options.encoding_errors):
            lines.append(line)
            size += len(line) + 1
            if size > MAX_DOCUMENT + 1:
                raise too_long(str(path))
    return "\n".join(lines)


def some(paths: list[Path]) -> str:
    more = f" and {len(paths) - 3:,} more" if len(paths) > 3 else ""
    return ", ".join(map(str, paths[:3])) + more


def check_classes(folder: Path, files: list[Path], options: ReadOptions) -> None:
    """Refuse a folder that is a level too low or too high, and name classes with no document."""
    classes = {folder / path.relative_to(folder).parts[0] for path in files}
    if not classes:
        raise UserError(f"{folder}: expected a folder for each class, with a file a document")
    if classes.isdisjoint(path.parent for path in files) and options.format != "folders":
        raise UserError(
            f"{folder}: its folders ({some(sorted(classes))}) hold only more folders. "
            "Name one of them, or add --format folders if they are the classes"
        )
    folders = [path for path in sorted(folder.iterdir()) if path.is_dir() and is_document(path)]
    if empty := [path for path in folders if path not in classes]:
        log.warning(f"no documents in {some(empty)}")


def read_folder(folder: Path, options: ReadOptions, labelled: bool) -> Iterator[Document]:
    passed_over: list[Path] = []
    files = list(list_files(folder, passed_over))
    tables = [path for path in files if plain_suffix(path) in SUFFIXES]
    if tables and options.format != "folders":
        files = [path for path in files if plain_suffix(path) not in SUFFIXES]
        log.warning(
            f"passed over {some(tables)}: in a folder each file is one document. "
            "Name a table by itself, or add --format folders to take it as one document"
        )
    if labelled:
        loose = [path for path in files if path.parent == folder]
        files = [path for path in files if path.parent != folder]
        check_classes(folder, files, options)
        if loose:
            log.warning(f"passed over {some(loose)}: not in a class's folder")
    elif not files:
        raise UserError(f"{folder}: there are no documents in this folder")
    if passed_over:
        log.info(f"passed over {some(passed_over)}: hidden, or not a document")
    for path in files:
        text = read_file(path, options)
        top = os.fsencode(path.relative_to(folder).parts[0])  # UTF-8, whatever the locale says
        label = None if path.parent == folder else top.decode(errors="backslashreplace")
        cells = (("file", str(path)), ("label", label), ("text", text))
        yield Document(text, label, str(path), tuple(c for c in cells if c[1] is not None))
