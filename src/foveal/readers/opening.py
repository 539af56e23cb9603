"""Getting at a file's contents, and turning a parser's failure into an `InputError`."""

import codecs
import gzip
import json
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from foveal.errors import InputError
from foveal.readers import limits

GZIP_MARK = b"\x1f\x8b"
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@contextmanager
def parsing(name: object, form: str) -> Iterator[None]:
    """Blame the file for whatever a library's parser raises: none of them lists its errors."""
    try:
        yield
    except InputError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: cannot be read ({error.strerror})") from error
        raise InputError(
            f"{name}: cannot be read as {form} ({cause_of(error)}); check its ending, or export "
            "it again"
        ) from error


def cause_of(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def existing(source: str | Path) -> Path:
    with parsing(source, "a path"):
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"{source}: no such file; check the path")
    return path


def ending(path: Path) -> str:
    """The file's ending in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    """The file's bytes, unpacked if it is gzipped."""
    with parsing(path, "gzip"):
        content = path.read_bytes()
        if not content.startswith(GZIP_MARK):
            return content
        chunks, size = [], 0
        with gzip.open(path) as file:
            while chunk := file.read(2**24):
                size += len(chunk)
                limits.check_unpacked(str(path), len(content), size)
                chunks.append(chunk)
        return b"".join(chunks)


def read_utf8(path: Path) -> bytes:
    """A text file as UTF-8 with `\\n` for every line end, and no marks: joined files have many."""
    return plain_text(path, read_bytes(path), _decoded)


def plain_text(path: Path, content: bytes, decode: Callable[[bytes], str], lines: int = 0) -> bytes:
    """What `read_utf8` makes of a part of the file that has so many `lines` above it."""
    if not content.isascii():
        with parsing(path, "UTF-8, UTF-16 or Windows-1252 text"):
            content = decode(content).replace("\ufeff", "").encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (place := content.find(b"\0")) >= 0:
        line = lines + content.count(b"\n", 0, place) + 1
        raise InputError(
            f"{path}, line {line}: holds a NUL byte; remove it, or if the file is UTF-16 or not "
            "text at all, save it as UTF-8"
        )
    return content


def _decoded(content: bytes) -> str:
    if content.startswith(UTF16_MARKS):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        return content.decode("cp1252")


def read_json(path: Path) -> Any:
    with parsing(path, "JSON"):
        return json.loads(read_utf8(path), object_pairs_hook=distinct_keys)


def distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object, refused where the parser would keep only a repeated key's last value."""
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r} appears twice in one object")
    return record


def check_archive(path: Path) -> None:
    """Refuse a zip file (xlsx and npz are such) that unpacks to too much."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(str(path), path.stat().st_size, unpacked)
