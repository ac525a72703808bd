"""Sources whose rows bring their own names: JSON Lines, a JSON array, and Parquet."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from newscnn.corpus.reading.columns import choose
from newscnn.corpus.reading.documents import Document, ReadOptions, as_text
from newscnn.corpus.reading.tables import document
from newscnn.errors import UserError, import_extra
from newscnn.storage.files import MAX_UNPACKED

MAX_ARRAY = 2**28  # characters of a JSON array, which is read whole
MAX_ROW_GROUP = 2**30  # bytes of Parquet, unpacked

Record = tuple[int, dict[str, Any]]


def read_records(
    name: str, head: list[Record], rest: Iterator[Record], options: ReadOptions, labelled: bool
) -> Iterator[Document]:
    """The columns are chosen again whenever a record brings a new name."""
    names, columns = {key: None for _, record in head for key in record}, None
    for number, record in chain(head, rest):
        if not columns or not record.keys() <= names.keys():
            names |= dict.fromkeys(record)
            rows = [[as_text(r.get(key)).strip() for key in names] for _, r in [*head, (0, record)]]
            columns = choose(name, list(names), rows, options, labelled)
        keys = [columns.names[i] for i in columns.texts]
        if not any(key in record for key in keys):
            raise UserError(f"{name}:{number}: there is no {keys[-1]!r} in this record")
        found = document(f"{name}:{number}", list(map(record.get, names)), columns)
        yield found._replace(columns=tuple(record.items()))


def json_lines(name: str, lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
    for number, line in lines:
        if line.strip():
            try:
                record = json.loads(line, strict=False)
            except ValueError, RecursionError:
                record = None
            if not isinstance(record, dict):
                raise UserError(f"{name}:{number}: JSON Lines needs one whole object on each line")
            yield number, record


def json_array(name: str, lines: Iterable[str]) -> Iterator[Record]:
    """Objects, or bare texts."""
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line) + 1) > MAX_ARRAY:
            raise UserError(f"{name}: over the limit of {MAX_ARRAY:,} characters; use JSON Lines")
    try:
        items = json.loads("\n".join(kept), strict=False)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name}: not a whole JSON array ({error})") from None
    for number, item in enumerate(items, 1):
        yield number, item if isinstance(item, dict) else {"text": item}


def parquet(name: str, file: IO[bytes]) -> Iterator[Record]:
    arrow, unpacked = import_extra("pyarrow", "parquet"), 0
    try:
        table = import_extra("pyarrow.parquet", "parquet").ParquetFile(file)
        groups = [table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)]
        cells, largest = table.metadata.num_rows * table.metadata.num_columns, max([1, *groups])
        too_large = UserError(
            f"{name}: it unpacks to over the limit of {MAX_UNPACKED >> 30} GiB, or of "
            f"{MAX_ROW_GROUP >> 30} GiB a row group"
        )
        if largest > MAX_ROW_GROUP or max(sum(groups), 8 * cells) > MAX_UNPACKED:
            raise too_large
        # A value is stored once however often it stands, so each row may be as large as its group.
        number = 0
        for batch in table.iter_batches(max(1, min(1024, MAX_ROW_GROUP // 4 // largest))):
            if (unpacked := unpacked + batch.nbytes) > MAX_UNPACKED:
                raise too_large
            yield from enumerate(batch.to_pylist(), number + 1)
            number += len(batch)
    except arrow.ArrowException as error:
        raise UserError(f"{name}: not a whole Parquet file ({error})") from None
