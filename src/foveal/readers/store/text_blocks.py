"""A text file's bytes in blocks, cleaned as `read_utf8` cleans the whole."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from foveal.kernels.text_rows import whole_rows
from foveal.readers import limits
from foveal.readers.opening import GZIP_MARK, UTF16_MARKS, parsing, plain_text

BLOCK_BYTES = 2**25
_LONGEST_ROW = 4 * limits.FIELD_BYTES


def is_utf16(path: Path) -> bool:
    return next(_raw_blocks(path, 2), b"").startswith(UTF16_MARKS)


def text_blocks(parts: Sequence[Path]) -> Iterator[bytes]:
    """The files end to end, mostly cut between lines."""
    for number, path in enumerate(parts):
        if number:
            yield b"\n"
        yield from _blocks_of(path)


def _blocks_of(path: Path) -> Iterator[bytes]:
    # One byte that is no UTF-8, however late, decides how all are read.
    encoding, lines = cache(partial(_encoding, path)), 0
    for raw in _raw_blocks(path, BLOCK_BYTES):
        block = plain_text(path, raw, lambda text: text.decode(encoding()), lines)
        lines += block.count(b"\n")
        yield block


def row_blocks(blocks: Iterable[bytes], separator: str | None) -> Iterator[tuple[bytes, int]]:
    """Blocks cut between rows, each with its number of them. With no separator, a line is a row."""
    rest = b""
    for block in blocks:
        text = rest + block
        if separator and b'"' in text:
            end, rows = whole_rows(np.frombuffer(text, np.uint8), ord(separator))
        else:
            end, rows = text.rfind(b"\n") + 1, text.count(b"\n")
        if len(text) - end > _LONGEST_ROW:  # A quote is never closed, as the parser will say.
            end = len(text)
        if end:
            yield text[:end], rows
        rest = text[end:]
    if rest:
        yield rest, 1


def _raw_blocks(path: Path, size: int) -> Iterator[bytes]:
    with parsing(path, "gzip"), path.open("rb") as raw:
        is_packed, unpacked = raw.peek(2).startswith(GZIP_MARK), 0
        file = gzip.GzipFile(fileobj=raw) if is_packed else raw
        while block := file.read(size) + file.readline(_LONGEST_ROW):
            # A line may end in a return alone, and be cut short here. Letters must stay whole.
            while (block[-1] >= 0x80 or block.endswith(b"\r")) and (more := file.read(2**10)):
                block += more
                if len(block) > size + 2 * _LONGEST_ROW:
                    break
            if is_packed:
                unpacked += len(block)
                limits.check_unpacked(str(path), path.stat().st_size, unpacked)
            yield block


def _encoding(path: Path) -> str:
    try:
        for block in _raw_blocks(path, BLOCK_BYTES):
            block.decode()
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
