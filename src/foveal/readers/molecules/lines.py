"""A text file a line at a time, for files that need not fit in memory."""

import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from foveal.errors import InputError
from foveal.readers import limits
from foveal.readers.opening import GZIP_MARK, UTF16_MARKS, parsing

Item = TypeVar("Item")


def read_lines(path: Path) -> Iterator[str]:
    """What `read_utf8` gives, in lines that keep their ends."""
    with parsing(path, "UTF-8, UTF-16 or Windows-1252 text"), path.open("rb") as raw:
        packed, size, unpacked = raw.peek(2).startswith(GZIP_MARK), path.stat().st_size, 0
        file = gzip.GzipFile(fileobj=raw) if packed else raw
        wide = file.peek(2).startswith(UTF16_MARKS)
        with io.TextIOWrapper(file, "utf-16" if wide else "utf-8", "surrogateescape") as text:
            for number, line in enumerate(iter(lambda: text.readline(limits.FIELD_BYTES), ""), 1):
                if packed:
                    limits.check_unpacked(str(path), size, unpacked := unpacked + len(line))
                if len(line) == limits.FIELD_BYTES or "\0" in line:
                    raise InputError(
                        f"{path}, line {number}: holds a NUL byte or over "
                        f"{limits.FIELD_BYTES:,} characters; save the file as UTF-8 text"
                    )
                yield line if line.isascii() else _repaired(line)


def _repaired(line: str) -> str:
    written = line.encode(errors="surrogateescape")
    with suppress(UnicodeDecodeError):
        return written.decode().replace("\ufeff", "")
    return written.decode("cp1252")


def batches(items: Iterable[Item], size: int | None) -> Iterator[list[Item]]:
    """Lists of `size` items, or one of them all. There is always a first, though empty."""
    rest = iter(items)
    yield list(islice(rest, size))
    while batch := list(islice(rest, size)):
        yield batch
