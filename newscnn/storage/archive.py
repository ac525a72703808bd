"""The model file: a zip of named parts, with no pickle in it. See docs/model-file.md."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from newscnn.errors import UserError
from newscnn.storage.files import StrPath, atomic_write
from newscnn.storage.rounding import as_bytes, from_bytes

VERSION = 2
MAX_BYTES = 4 * 2**30  # all members, decompressed
MAX_JSON_BYTES = 2**28
EXPONENTS = ".exponents"

# A part's values are arrays (stored as .npy), bytes (as they are) or anything that JSON holds.
Part = dict[str, Any]


def save_parts(path: StrPath, parts: dict[str, Part]) -> None:
    settings = {
        name: {
            key: value for key, value in part.items() if not isinstance(value, np.ndarray | bytes)
        }
        for name, part in parts.items()
    }
    manifest = {"format": "newscnn", "version": VERSION, "parts": settings}
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        # Members are dated 1980, so that equal models are equal files.
        text = json.dumps(manifest, ensure_ascii=False, default=np.generic.item)
        archive.writestr(zipfile.ZipInfo("manifest.json"), text, zipfile.ZIP_DEFLATED, 1)
        for name, part in parts.items():
            for key, value in part.items():
                if isinstance(value, bytes):
                    archive.writestr(zipfile.ZipInfo(f"{name}/{key}"), value)
                elif isinstance(value, np.ndarray):
                    _write_array(archive, f"{name}/{key}", value)
        check_size(archive)  # never write what could not be opened again


def _write_array(archive: zipfile.ZipFile, name: str, array: np.ndarray) -> None:
    """A table that `rounding.py` has rounded takes a byte a number."""
    if array.dtype == np.float32 and array.ndim == 2:
        numbers, exponents = as_bytes(array)
        if np.array_equal(from_bytes(numbers, exponents), array):
            _write_array(archive, name + EXPONENTS, exponents)
            array = numbers
    np.save(data := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
    # Inflating takes time at every load, so it has to pay: try it on a sample.
    sample = data.getbuffer()[data.tell() // 2 :][: 2**16]
    pays = len(zlib.compress(sample, 1)) < 0.7 * len(sample)
    method = zipfile.ZIP_DEFLATED if pays else zipfile.ZIP_STORED
    archive.writestr(zipfile.ZipInfo(f"{name}.npy"), data.getbuffer(), method, 1)


@contextmanager
def open_parts(path: StrPath, wanted: Collection[str] | None = None) -> Iterator[dict[str, Part]]:
    """Gives the parts. Whatever goes wrong in building from them is reported as a bad file."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                check_size(archive)
                parts = _read(archive, wanted)
            yield parts
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        except zipfile.BadZipFile as error:
            expected = "expected a whole model file from `newscnn train` or `newscnn topics train`"
            raise UserError(f"{path}: {expected} ({error})") from None
        except (
            *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
            *(RuntimeError, OSError, EOFError, zlib.error),
        ) as error:
            raise UserError(f"{path}: the model file is damaged ({error!r:.300})") from None


def is_model(path: StrPath) -> bool:
    if not (os.path.isfile(path) and zipfile.is_zipfile(path)):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "manifest.json" in archive.namelist()
    return False


def check_size(archive: zipfile.ZipFile) -> None:
    """zipfile reads no more of a member than its stated size, so this bounds the memory."""
    members = archive.infolist()
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise zipfile.BadZipFile("another kind of compression")
    json_size = sum(m.file_size for m in members if m.filename.endswith(".json"))
    if sum(m.file_size for m in members) > MAX_BYTES or json_size > MAX_JSON_BYTES:
        limits = f"{MAX_BYTES >> 20:,} MiB, or {MAX_JSON_BYTES >> 20} MiB of settings and words"
        raise UserError(f"the model is larger than the limit of {limits}")


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _read(archive: zipfile.ZipFile, wanted: Collection[str] | None) -> dict[str, Part]:
    has_manifest = "manifest.json" in archive.namelist()
    manifest = json.loads(read_member(archive, "manifest.json")) if has_manifest else {}
    if manifest.get("format") != "newscnn":
        raise zipfile.BadZipFile("a zip file of another kind")
    if manifest["version"] > VERSION:
        raise UserError(
            f"written by a newer newscnn, in format {manifest['version']}; "
            f"this one reads up to format {VERSION}, so upgrade it"
        )
    parts = {name: part for name, part in manifest["parts"].items() if not wanted or name in wanted}
    for member in archive.namelist():
        name, _, key = member.partition("/")
        if name in parts and key:
            data = read_member(archive, member)
            parts[name][key.removesuffix(".npy")] = _array(data) if key.endswith(".npy") else data
    for part in parts.values():
        for key in [key.removesuffix(EXPONENTS) for key in part if key.endswith(EXPONENTS)]:
            exponents = array_in(part, key + EXPONENTS, np.int8, len(part[key]), 1)
            part[key] = from_bytes(array_in(part, key, np.int8, None, None), exponents)
            del part[key + EXPONENTS]
    return parts | {"format": {"version": manifest["version"]}}


def _array(data: bytes) -> np.ndarray:
    """Unlike np.load, this takes no memory on the word of the header."""
    header = io.BytesIO(data)
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(data, dtype, math.prod(shape), header.tell()).reshape(shape)


def array_in(part: Part, key: str, dtype: type, *shape: int | None) -> np.ndarray:
    """A part's array, checked, because kernels trust their arrays. None stands for any size."""
    array = part[key]
    fits = array.ndim == len(shape) and all(
        n in (None, m) for n, m in zip(shape, array.shape, strict=False)
    )
    if (
        array.dtype != dtype
        or not fits
        or (array.dtype.kind == "f" and not np.isfinite(array).all())
    ):
        raise ValueError(
            f"{key} is {array.dtype}{array.shape}, not finite {np.dtype(dtype)}{shape}"
        )
    return array


def words_in(part: Part, key: str = "words") -> list[str]:
    words = part[key]
    if not isinstance(words, list) or set(map(type, words)) - {str}:
        raise ValueError(f"{key} is not a list of strings")
    return words
