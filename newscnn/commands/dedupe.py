"""`dedupe`."""

import re
from collections.abc import Sequence
from typing import Annotated

from newscnn.commands.options import Data, Out, Shared, option
from newscnn.corpus.reading.documents import SUFFIXES, Document, ReadOptions, as_text, take_head
from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.files import StrPath, open_output, plain_suffix


def dedupe(
    data: Data,
    out: Out,
    shared: Shared,
    threshold: Annotated[float, option("T", "Sift4 distance over length; 0 for exact.")] = 0.2,
) -> None:
    """Write the documents without their duplicates, and list the ones removed."""
    from newscnn.corpus.dedupe import find_duplicates
    from newscnn.corpus.reading import read_texts

    shared.check_table(out, data)
    documents = list(read_texts(data, shared.reading))
    repeats = find_duplicates([document.text for document in documents], threshold)
    write_documents(out, [d for d, first in zip(documents, repeats, strict=True) if first < 0])
    for document, first in zip(documents, repeats, strict=True):
        if first >= 0:
            kept = documents[first]
            kind = "exact" if document.text == kept.text else "near"
            both = f", labelled {document.label} and {kept.label}" * (document.label != kept.label)
            print(f"{document.source}\t{kind} duplicate of {kept.source}{both}")
    log.info(f"kept {(repeats < 0).sum():,} of {len(documents):,} documents in {out}")


def write_documents(path: StrPath, documents: Sequence[Document]) -> None:
    """Write a file from which the same texts and labels are read, with no options."""
    from newscnn.corpus.reading.columns import BODIES, LABELS, TITLES, fold
    from newscnn.corpus.reading.writing import table_writer

    labelled, kind = any(d.label for d in documents), SUFFIXES.get(plain_suffix(path), "")
    others = {
        name
        for d in documents
        for name, value in d.columns
        if as_text(value).strip() not in (d.label or "", d.text.strip())
    }
    lines = [f"{d.label or ''}\t{d.text}" if labelled else d.text for d in documents]
    if kind in ("", "tsv") and not others and _reads_back(lines, kind, documents):
        with open_output(path) as file:
            file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
        return
    taken = {*LABELS, *BODIES, *TITLES}
    with table_writer(path, exact=True) as write:
        for text, label, source, columns in documents:
            lost = re.search("\r\n|\n\ufeff", text) or not (label or text.strip())
            lost = lost or kind in ("", "tsv") and "\n" in text and "\t" in text
            if kind != "jsonl" and lost or not (kind or labelled):
                raise UserError(f"{source}: only a .jsonl file can keep this text as it is")
            own = [("label", list(label) if isinstance(label, tuple) else label)] * labelled
            rest = [
                (f"original_{n}" if fold(n) in taken else n, v) for n, v in columns if n in others
            ]
            write([*own, ("text", text), *rest])


def _reads_back(lines: list[str], kind: str, documents: Sequence[Document]) -> bool:
    """Whether one line a document, with no header or quotes, would be read as it was meant."""
    from newscnn.corpus.reading import JSON_START
    from newscnn.corpus.reading.tables import read_text

    if any(re.search("[\r\n]|^\ufeff", line) or JSON_START.match(line) for line in lines):
        return False
    rest = iter(lines)
    try:
        read = read_text("", kind, take_head(rest), rest, ReadOptions(), labelled=False)
        return [(d.text, d.label or None) for d in read] == [d[:2] for d in documents]
    except UserError:
        return False
