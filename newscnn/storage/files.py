"""Opening compressed files, and writing files so that nothing is ever lost."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from newscnn.errors import UserError

StrPath = str | os.PathLike[str]

MAX_UNPACKED = 4 * 2**30
EXTRA = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)", re.IGNORECASE)  # not data
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def display_name(path: StrPath) -> str:
    return "stdin" if path == "-" else str(path)


@contextmanager
def open_input(path: StrPath) -> Iterator[tuple[IO[bytes], str]]:
    """The file, unpacked, or stdin for "-", and the suffix under any packing."""
    outer = Path(path).suffix.lower()
    try:
        if path == "-":
            yield sys.stdin.buffer, ""
        elif outer == ".zip":
            with zipfile.ZipFile(path) as archive, archive.open(_only_file(archive)) as file:
                yield file, plain_suffix(file.name)
        else:
            with COMPRESSED.get(outer, open)(path, "rb") as file:
                yield file, plain_suffix(path)
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or f"the archive is cut off or damaged ({error})"
        raise UserError(f"{display_name(path)}: cannot be read: {reason}") from None


def _only_file(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not m.is_dir() and not EXTRA.search(m.filename)]
    if len(members) != 1:
        found = ", ".join(member.filename for member in members[:5]) or "none"
        raise UserError(f"{archive.filename}: expected one data file, and found {found}; unpack it")
    (member,) = members
    if member.flag_bits & 1 or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise UserError(f"{archive.filename}: it has a password or a rare compression; unpack it")
    if member.file_size > MAX_UNPACKED:  # zipfile reads no more than the stated size
        raise UserError(
            f"{archive.filename}: it unpacks to over the limit of {MAX_UNPACKED >> 30} GiB"
        )
    return member


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """`atomic_write`, compressed as the name says."""
    compress = COMPRESSED.get(Path(path).suffix.lower())
    with (
        atomic_write(path) as draft,
        compress(draft, "wb") if compress else nullcontext(draft) as file,
    ):
        yield file


def check_encoding(encoding: str, errors: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
        codecs.lookup_error(errors)
    except LookupError as error:
        raise UserError(f"--encoding or --encoding-errors: {error}") from None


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
    try:  # not by tempfile, which on Windows tries for hours in a folder that denies writing
        (trial := _draft(target)).touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise UserError(f"{path}: cannot be written: {error.strerror}") from None


def _draft(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.part")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[IO[bytes]]:
    """A binary file that replaces `path` only once it is whole and on the disk."""
    check_output(path)
    target = Path(path).resolve()
    draft = _draft(target)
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
