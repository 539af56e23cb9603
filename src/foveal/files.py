"""Writing files and folders whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foveal.errors import InputError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and move the file or folder made there to `path` on success."""
    # Resolved, so that a link's target is replaced and the link stays.
    final = path.resolve()
    scratch = final.with_name(f".{final.name}.{secrets.token_hex(4)}.partial")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        for file in scratch.rglob("*") if scratch.is_dir() else [scratch]:
            _flush(file)
        _move(scratch, final)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from error
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        elif scratch.exists():
            scratch.unlink()


def _flush(file: Path) -> None:
    if file.is_file():
        with file.open("r+b") as handle:
            os.fsync(handle.fileno())


def _move(scratch: Path, final: Path) -> None:
    if not (scratch.is_dir() and final.is_dir()):
        scratch.replace(final)
        return
    # A folder cannot be renamed over another, so the old one steps aside until the new one is in.
    old = scratch.with_suffix(".old")
    final.rename(old)
    try:
        scratch.rename(final)
    except BaseException:
        old.rename(final)
        raise
    shutil.rmtree(old, ignore_errors=True)
