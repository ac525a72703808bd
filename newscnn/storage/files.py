"""Opening compressed files, and writing files so that nothing is ever lost."""

import bz2
import gzip
import lzma
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from newscnn.errors import UserError

StrPath = str | os.PathLike[str]

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def opener(path: StrPath) -> Callable[..., Any]:
    """The `open` that suits this file name: gzip's, bz2's, lzma's or the plain one."""
    return COMPRESSED.get(Path(path).suffix.lower(), open)


def plain_suffix(path: StrPath) -> str:
    """The suffix under any compression: ".csv" for "News.CSV.gz"."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSED else name.suffix


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any work is done, an output that is unwritable or would spoil an input."""
    target = Path(path).resolve()
    for source in (Path(name) for name in inputs if name is not None):
        if source.exists() and target.exists() and source.samefile(target):
            raise UserError(f"{path}: this is also an input; choose another output")
        if source.is_dir() and target.is_relative_to(source.resolve()):
            raise UserError(f"{path}: this is inside the input folder; choose another output")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise UserError(f"{path}: cannot be written: it is a folder, a device or read-only")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise UserError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def atomic_write(path: StrPath) -> Iterator[IO[bytes]]:
    """A binary file that replaces `path` only once it is whole and on the disk."""
    check_output(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
