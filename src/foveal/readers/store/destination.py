"""Whether a store may be written at a path, and will fit there."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from foveal.errors import InputError, listed
from foveal.readers.opening import GZIP_MARK, ending, existing
from foveal.readers.store.arrays import map_features
from foveal.readers.store.manifest import CHECKED, MANIFEST, is_store, parts_in
from foveal.readers.tables.parquet import scan_parquet
from foveal.readers.tables.sources import PARQUET, files_of, is_delimited

# The least that a row takes: an edge's listing and link, or a node's id and offsets.
_ROW_BYTES = 12
_CELL_BYTES = 4
_SAMPLED_BYTES = 2**20


def check_replaceable(path: Path, sources: Iterable[Any], *, force: bool) -> None:
    if not path.exists():
        return
    # The store is made beside the folder, and then takes its place.
    if os.path.ismount(path.resolve()) or path.samefile(os.curdir):
        raise InputError(
            f"{path}: is the current folder or a mount point, which a store cannot replace; "
            "give --out a new folder inside it"
        )
    if path.is_dir() and not any(path.iterdir()):
        return
    for source in sources:
        is_path = isinstance(source, str | os.PathLike) and Path(source).expanduser().exists()
        if is_path and Path(source).expanduser().resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path}: is or holds {source}, which is read; choose another --out")
    if not (is_store(path) and (parts := parts_in(path))):
        raise InputError(f"{path}: exists and is not a store; choose another --out")
    own = {MANIFEST, CHECKED, ".DS_Store", *(part.name for part in parts)}
    if others := sorted({entry.name for entry in path.iterdir()} - own):
        raise InputError(
            f"{path}: holds {listed(others)} besides a store; move that away, or choose another "
            "--out"
        )
    if not force:
        raise InputError(f"{path}: is a store already; pass --force to replace it")


def check_disk(folder: Path, tables: Iterable[tuple[Any, int]], features: Any) -> None:
    """`tables` are sources, each with its number of columns to keep. The estimate is a low one."""
    needed = sum(_rows_in(source) * (_ROW_BYTES + _CELL_BYTES * width) for source, width in tables)
    if isinstance(features, str | os.PathLike):
        path = existing(os.fspath(features))
        needed += _CELL_BYTES * map_features(path).size if ending(path) == ".npy" else 0
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"the store needs more than {needed / 1e9:,.1f} GB, and its disk has "
            f"{free / 1e9:,.1f} GB free; make room, or choose an --out on another disk"
        )


def _rows_in(source: Any) -> int:
    """Roughly, or 0 where that is not known without reading it all."""
    if not isinstance(source, str | os.PathLike):
        return 0
    path, parts = files_of(source, "table")
    if ending(parts[0]) in PARQUET:
        return scan_parquet(path, parts)[1]
    with suppress(OSError), parts[0].open("rb") as file:
        head = file.read(_SAMPLED_BYTES)
        if head and is_delimited(ending(parts[0])) and not head.startswith(GZIP_MARK):
            return sum(part.stat().st_size for part in parts) * head.count(b"\n") // len(head)
    return 0
