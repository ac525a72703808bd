"""Workbooks, read by python-calamine in a process of its own, under a cap on memory.

A small file can claim billions of cells, and the library would then take the machine's memory or
end the process. This file is that process's script too, so it imports nothing of ours at its top.
"""

import gc
import io
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import batched
from typing import IO, Any

MAX_UNPACKED, MAX_MEMORY, MAX_CELLS = 2**30, 2 * 2**30, 20_000_000
TOO_LARGE = "it is over the limit of 1 GiB unpacked, 20,000,000 cells or 2 GiB of memory"


def workbook_rows(name: str, file: IO[bytes], sheet: str | None) -> Iterator[list[Any]]:
    from newscnn.errors import UserError

    size = len(data := file.read(MAX_UNPACKED + 1))
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:  # .xls is none
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED:
        raise UserError(f"{name}: {TOO_LARGE}")
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-P", __file__, sheet or ""], **pipes) as child:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(data)
            child.stdin.close()
            while rows := pickle.load(child.stdout):  # from our own script, below
                if isinstance(rows, str):
                    raise UserError(f"{name}: {rows}")
                yield from rows
        except EOFError, BrokenPipeError, pickle.UnpicklingError:
            raise UserError(f"{name}: {TOO_LARGE}, or is damaged") from None


def _read(data: bytes, wanted: str) -> Iterator[list[list[Any]] | str]:
    """The sheet's rows, a thousand at a time, or what is wrong."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [n for n in book.sheet_names if n.casefold() == wanted.casefold()]
        names = names or (shown[int(wanted) - 1 : int(wanted)] if wanted.isdecimal() else [])
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [s for s in map(load, names if wanted else shown) if s.start]
    except CalamineError as error:
        yield TOO_LARGE if "limit" in str(error) else f"not a whole workbook, or locked ({error})"
        return
    if len(sheets) > 1 or wanted and not names:
        yield f"choose one of its sheets with --sheet: {', '.join(map(repr, shown))}"
    elif any((s.total_height + 1) * (s.total_width + 1) > MAX_CELLS for s in sheets):
        yield TOO_LARGE
    elif sheets and (start := sheets[0].start):
        rows: list[Any] = [[]] * start[0] + sheets[0].to_python()  # so each keeps its number
        for block in batched(rows, 1000, strict=False):
            yield [[_whole(c) if type(c) is float else c for c in row] for row in block]


def _whole(number: float) -> float:
    """A workbook holds 3 as 3.0."""
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    gc.disable()  # there is no garbage to find
    for part in _read(sys.stdin.buffer.read(), sys.argv[1]):
        pickle.dump(part, sys.stdout.buffer)
    pickle.dump([], sys.stdout.buffer)
